"""Runs work side by side, where it waits for a network or lets go of the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .source import Source

REQUESTS_AT_ONCE = 16
# The most results that wait for an earlier one, which bounds their memory.
RESULTS_AHEAD = 4 * REQUESTS_AT_ONCE
# With more threads than this, they would mostly wait for the GIL.
CORES = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], count: int = REQUESTS_AT_ONCE, ahead: int = RESULTS_AHEAD
) -> Iterator[Result]:
    """As `map`: results and errors come in the items' order."""
    threads = ThreadPoolExecutor(count)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(threads.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)


def map_files(work: Callable[[Source], Result], sources: Sequence[Source]) -> Iterator[Result]:
    """Visits each file, and leaves none open. Local files are visited in turn, since h5py runs one call at a time."""

    def visit(source: Source) -> Result:
        try:
            return work(source)
        finally:
            source.release()

    return map_on_threads(visit, sources) if any(source.is_remote for source in sources) else map(visit, sources)
