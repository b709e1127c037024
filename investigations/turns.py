"""Drawing leads one at a time.

Python runs one thread at a time in any case. Side by side, leads would all be ready no sooner, and a label that came
in meanwhile would get only its share of the processor.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A lead that is slow to draw, as when its files must first come from a bucket, holds up no other for longer.
# It must outlast a busy team's queue, or turns would end just when they are needed.
PATIENCE_SECONDS = 3

_turn = threading.Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    mine = _turn.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
    finally:
        if mine:
            _turn.release()
