"""Our own thread pool, which stays safe under concurrent fits and after a fork, as Numba's do not."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

from separatrix.core import progress

Part = TypeVar("Part")
Result = TypeVar("Result")

# Handing work to a thread costs about as much as reading this many numbers.
_WORK_PER_THREAD = 200_000
# True while every core has a task of its own.
_works_alone = ContextVar("works_alone", default=False)


def thread_count() -> int:
    """Return SEPARATRIX_THREADS, else OMP_NUM_THREADS (which joblib sets), else the usable cores."""
    if _works_alone.get():
        return 1
    for name in ("SEPARATRIX_THREADS", "OMP_NUM_THREADS"):
        if (setting := os.environ.get(name, "")).isdecimal():
            return max(1, int(setting))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def split(length: int, work: float) -> list[slice]:
    """Cut range(length) into a slice per thread, or fewer if `work` (in numbers read) is small."""
    worthwhile = min(length, int(work // _WORK_PER_THREAD))
    if worthwhile < 2:
        return [slice(0, length)]
    count = min(worthwhile, thread_count())
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


def blocks(part: slice, size: int) -> Iterator[slice]:
    """Cut a slice into consecutive slices of at most `size`."""
    for start in range(part.start, part.stop, size):
        yield slice(start, min(start + size, part.stop))


def run_parts(task: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Run `task` on each part, side by side, and return the results in order."""
    if len(parts) == 1:
        return [task(parts[0])]
    # The context carries NumPy's error state and the progress listener.
    futures = [_pool().submit(copy_context().run, task, part) for part in parts[1:]]
    try:
        results = [task(parts[0])]
        for part, future in zip(parts[1:], futures, strict=True):
            # Taking back what no worker has begun means that nested calls cannot deadlock.
            results.append(task(part) if future.cancel() else future.result())
    finally:
        for future in futures:
            future.cancel()
    return results


def run_queue(task: Callable[[Part], Result], items: Sequence[Part], most_threads: int) -> list[Result]:
    """Run tasks of unequal length, each thread taking the next as it falls free; return results in order.

    Once one fails, or Ctrl-C comes, the others end at their next report of progress.
    """
    return _run_queue(task, items, min(most_threads, thread_count()))


def _run_queue(task: Callable[[Part], Result], items: Sequence[Part], n_threads: int) -> list[Result]:
    results: dict[int, Result] = {}
    waiting, failed = iter(range(len(items))), threading.Event()

    def work(_: int) -> None:
        try:
            with progress.abandoned_on(failed):
                for i in waiting:
                    results[i] = task(items[i])
        except BaseException:
            failed.set()
            raise

    try:
        run_parts(work, range(max(1, min(n_threads, len(items)))))
    finally:
        failed.set()
    return [results[i] for i in range(len(items))]


def run_alone(task: Callable[[Part], Result], item: Part) -> Result:
    """Run a task that must not call on further threads, as the other cores are busy."""
    context = copy_context()
    context.run(_works_alone.set, True)
    return context.run(task, item)


def run_each(task: Callable[[Part], Result], items: Sequence[Part]) -> list[Result]:
    """Give each long task one thread. Where they do not divide evenly, a spare thread leaves no core idle."""
    if len(items) == 1:
        return [task(items[0])]
    cores = thread_count()
    return _run_queue(partial(run_alone, task), items, cores + (len(items) % cores > 0))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="separatrix")


class _BlasLimit:
    """Counts the fits under way, so that the last to end restores BLAS's thread counts."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.original: list[int] = []

    def acquire(self) -> None:
        with self.lock:
            if self.holders == 0:
                self.original = [library.get_num_threads() for library in _blas_libraries()]
                for library in _blas_libraries():
                    _set_threads(library, 1)
            self.holders += 1

    def release(self) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                for library, count in zip(_blas_libraries(), self.original, strict=True):
                    _set_threads(library, count)


def _set_threads(library: Any, count: int) -> None:
    """threadpoolctl 3.8 obeys only the first thread that asks. But fits begin and end on any."""
    getattr(library, "_real_set_num_threads", library.set_num_threads)(count)


@cache
def _blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401 - SciPy has a BLAS of its own, which must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


_blas_limit = _BlasLimit()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread a call. Its idle workers spin, and would take the cores from ours."""
    limit = _blas_limit
    limit.acquire()
    try:
        yield
    finally:
        limit.release()


def _forget_threads() -> None:
    global _blas_limit
    _pool.cache_clear()
    _blas_limit = _BlasLimit()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
