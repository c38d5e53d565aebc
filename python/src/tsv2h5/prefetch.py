"""Fetches what a read of a remote file will need for all its columns at once, so that neighbours share a request."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from .encodings import Column
from .remote import RemoteSource
from .source import Source, joined_ranges


@contextmanager
def prefetched(source: Source, columns: Iterable[Column], spans: Sequence[range]) -> Iterator[None]:
    """Within the block, this thread's reads of these rows make no request."""
    if not isinstance(source, RemoteSource):
        yield
        return
    try:
        for stage in zip_longest(*(column.byte_ranges(rows) for column in columns for rows in spans if rows)):
            source.hold(*joined_ranges(filter(None, stage)))
        yield
    finally:
        source.drop_held()
