"""Runs the work for many files side by side, where it waits for a network."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .source import Source

REQUESTS_AT_ONCE = 16
# The most results that wait for an earlier one, which bounds their memory.
RESULTS_AHEAD = 4 * REQUESTS_AT_ONCE

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`: results and errors come in the items' order."""
    threads = ThreadPoolExecutor(REQUESTS_AT_ONCE)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(threads.submit(work, item))
            if len(pending) > RESULTS_AHEAD:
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
