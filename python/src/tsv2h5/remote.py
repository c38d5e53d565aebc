"""The source for a URL, which fetches ranges through fsspec."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import h5py
import numpy as np

from . import s3
from .source import Bytes, Integers, Source, Version
from .structure_file import StructureFile
from .threads import REQUESTS_AT_ONCE

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem
    from fsspec.spec import AbstractBufferedFile

# Ranges nearer than this share one request.
LARGEST_GAP_BYTES = 16 * 1024
# Where a read is planned ahead, wider gaps are fetched too, up to this share of the bytes that are needed.
PLANNED_WASTE = 1 / 8
# Each filesystem has its own name for what changes when a file does.
VERSION_FIELDS = ("ETag", "etag", "generation", "mtime")

# Each filesystem that has been used, by its id. A forked child empties fsspec's cache of them. If the parent's s3fs
# were then collected, it would close its session on the child's event loop: "attached to a different loop".
_never_collected: dict[int, "AbstractFileSystem"] = {}


def filesystem_of(url: str) -> tuple["AbstractFileSystem", str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError as error:
        raise ImportError(f"reading {url!r} needs fsspec, and for S3 also s3fs: pip install s3fs") from error
    filesystem, path = url_to_fs(url)
    if getattr(filesystem, "async_impl", False):
        _never_collected[id(filesystem)] = filesystem
    # A remembered listing could describe a file that has since been replaced.
    filesystem.invalidate_cache(path)
    return filesystem, path


def version_of(info: Mapping[str, Any]) -> Version:
    """From what fsspec says of a file, by itself or in a listing."""
    return info["size"], next((info[field] for field in VERSION_FIELDS if info.get(field)), None)


class Fetched(NamedTuple):
    """Ranges of a file, in order and apart, that lie end to end in a buffer."""

    starts: Integers
    stops: Integers
    buffer: bytes

    def locate(self, starts: Integers, stops: Integers) -> Integers | None:
        """Where these ranges start in the buffer, if it has them all."""
        own = np.searchsorted(self.starts, starts, side="right") - 1
        if (own < 0).any() or (stops > self.stops[own]).any():
            return None
        sizes = self.stops - self.starts
        positions: Integers = starts - self.starts[own] + (np.cumsum(sizes) - sizes)[own]
        return positions


def plan_requests(starts: Integers, stops: Integers, waste: float) -> tuple[Integers, Integers]:
    """Joins ranges across their narrowest gaps, until those add up to the share `waste` of the ranges' own bytes."""
    order = np.argsort(starts)
    starts, reach = starts[order], np.maximum.accumulate(stops[order])
    gaps = np.maximum(0, starts[1:] - reach[:-1])
    narrowest_first = np.argsort(gaps)
    is_apart = gaps > LARGEST_GAP_BYTES
    needed = reach[-1] - starts[0] - gaps.sum()
    is_apart[narrowest_first[np.cumsum(gaps[narrowest_first]) <= waste * needed]] = False
    return starts[np.r_[True, is_apart]], reach[np.r_[is_apart, True]]


class RemoteSource(Source):
    is_remote = True

    def __init__(self, location: str, version: Version | None = None) -> None:
        # Open files that no thread is using, by process: a forked child cannot use its parent's connections.
        self._idle: dict[int, list[AbstractBufferedFile]] = {}
        # What each thread has fetched ahead of its reads.
        self._held: dict[int, list[Fetched]] = {}
        super().__init__(location, version)

    def _current_version(self) -> Version:
        filesystem, path = filesystem_of(self.location)
        return version_of(filesystem.info(path, refresh=True) if s3.is_s3(filesystem) else filesystem.info(path))

    def _open(self) -> "AbstractBufferedFile":
        filesystem, path = filesystem_of(self.location)
        if s3.is_s3(filesystem):
            file = s3.open_version(filesystem, path, self.version)
            self._check_version(version_of(file.details))
        else:
            file = filesystem.open(path, "rb", cache_type="none")
            self._check_version(self._current_version())
        return file

    def open_hdf5(self, *, reads_heaps: bool = True) -> h5py.File:
        return h5py.File(StructureFile(self.size, self._request, self.damaged), "r")

    def release(self) -> None:
        self._idle = {}

    def hold(self, starts: Integers, lengths: Integers) -> None:
        """Fetches these ranges, and serves this thread's reads from them until `drop_held`."""
        stops = self._checked_stops(starts, lengths)
        if len(starts) and self._find_held(starts, stops) is None:
            self._held.setdefault(threading.get_ident(), []).append(self._download(starts, stops, PLANNED_WASTE))

    def drop_held(self) -> None:
        self._held.pop(threading.get_ident(), None)

    def _find_held(self, starts: Integers, stops: Integers) -> tuple[Bytes, Integers] | None:
        for fetched in self._held.get(threading.get_ident(), ()):
            if (positions := fetched.locate(starts, stops)) is not None:
                return fetched.buffer, positions
        return None

    def _fetch(self, starts: Integers, stops: Integers) -> tuple[Bytes, Integers]:
        if len(starts) == 0:
            return b"", starts
        if held := self._find_held(starts, stops):
            return held
        fetched = self._download(starts, stops, waste=0)
        positions = fetched.locate(starts, stops)
        assert positions is not None
        return fetched.buffer, positions

    def _download(self, starts: Integers, stops: Integers, waste: float) -> Fetched:
        starts, stops = plan_requests(starts, stops, waste)
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            return Fetched(starts, stops, b"".join(threads.map(self._request, starts.tolist(), stops.tolist())))

    def _request(self, start: int, stop: int) -> bytes:
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            file = idle.pop()
        except IndexError:
            file = self._open()
        file.seek(start)
        try:
            data: bytes = file.read(stop - start)
        except OSError:
            self._check_version(self._current_version())
            raise
        idle.append(file)
        if len(data) != stop - start:
            raise self.damaged(f"it ends before byte {stop}")
        return data
