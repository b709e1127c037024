"""Spreads array work over the processor's cores, with results that do not depend on how many there are."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from scoring.columns import Report

BLOCK = 16_384  # leads at a time: enough to hide Python's overhead, few enough to stay in the cache
MAX_THREADS = 8  # the work is bound by memory beyond this


def blocks(size: int, step: int = BLOCK) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], report: Report | None = None
) -> list[Result]:
    """Results in order. `report` hears the share done, on the calling thread, and may raise to stop the work."""
    pool = ThreadPoolExecutor(min(pa.cpu_count(), MAX_THREADS))
    results = []
    try:
        for result in pool.map(work, items) if len(items) > 1 else map(work, items):
            results.append(result)
            if report:
                report(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
