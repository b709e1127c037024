"""Compiles the linker's loops, and runs them on a pool of threads."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numba
import pyarrow as pa
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

MOST_THREADS = 8  # Beyond this the loops wait for memory, not for processors.
# Callers hand every loop its output arrays, so none needs numba's reference counting, which would double its time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


if TYPE_CHECKING:
    signed = int
else:
    signed = numba.int64  # numba's `int` leaves an unsigned number unsigned.


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all of its compiler, and SciPy: a third of a second that no cached kernel needs."""
        return self._load_overload(signature, context)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that Python calls."""
    # numba renews a cached kernel only when its own file changes, though it holds steps and constants from others.
    function.__qualname__ += f"_{_SOURCES:x}"
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel. It cannot be called from Python, which makes it quicker to compile."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """In a kernel, `prefetch(array, row)` starts to bring that row into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        content, word = context.make_array(array)(context, builder, arguments[0]), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(content.strides, 0))
        address = builder.gep(builder.bitcast(content.data, ir.IntType(8).as_pointer()), [offset])
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])

    return numba.void(array, numba.int64), generate


def thread_count(threads: int | None) -> int:
    return threads or min(int(pa.cpu_count()), MOST_THREADS)


def in_threads[Result](work: Callable[[Any], Result], items: Iterable[Any], threads: int) -> list[Result]:
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
