"""The source for a URL, which fetches ranges through fsspec."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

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
# Each filesystem has its own name for what changes when a file does.
VERSION_FIELDS = ("ETag", "etag", "generation", "mtime")


def filesystem_of(url: str) -> tuple["AbstractFileSystem", str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError as error:
        raise ImportError(f"reading {url!r} needs fsspec, and for S3 also s3fs: pip install s3fs") from error
    filesystem, path = url_to_fs(url)
    # A remembered listing could describe a file that has since been replaced.
    filesystem.invalidate_cache(path)
    return filesystem, path


def version_of(info: Mapping[str, Any]) -> Version:
    """From what fsspec says of a file, by itself or in a listing."""
    return info["size"], next((info[field] for field in VERSION_FIELDS if info.get(field)), None)


class RemoteSource(Source):
    is_remote = True

    def __init__(self, location: str, version: Version | None = None) -> None:
        # Open files that no thread is using, by process: a forked child cannot use its parent's connections.
        self._idle: dict[int, list[AbstractBufferedFile]] = {}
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

    def open_hdf5(self) -> h5py.File:
        return h5py.File(StructureFile(self.size, self._request), "r")

    def release(self) -> None:
        self._idle = {}

    def _fetch(self, starts: Integers, stops: Integers) -> tuple[Bytes, Integers]:
        if len(starts) == 0:
            return b"", starts
        order = np.argsort(starts)
        sorted_starts, reach = starts[order], np.maximum.accumulate(stops[order])
        begins_request = np.r_[True, sorted_starts[1:] > reach[:-1] + LARGEST_GAP_BYTES]
        request_starts, request_stops = sorted_starts[begins_request], reach[np.r_[begins_request[1:], True]]
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            buffer = b"".join(threads.map(self._request, request_starts.tolist(), request_stops.tolist()))
        sizes = request_stops - request_starts
        request = np.searchsorted(request_starts, starts, side="right") - 1
        return buffer, starts - request_starts[request] + (np.cumsum(sizes) - sizes)[request]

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
