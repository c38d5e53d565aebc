"""Where a file's bytes come from, and the source for a file on this machine."""

import mmap
import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property

import h5py
import numpy as np
from numpy.typing import NDArray

from .errors import DamagedFileError, damaged
from .structure_file import StructureFile

Integers = NDArray[np.int64]
Bytes = bytes | mmap.mmap
# Where some ranges of a file start, and their lengths.
ByteRanges = tuple[Integers, Integers]
# A file's size, and whatever else changes when the file does.
Version = tuple[int, Hashable]


def joined_ranges(ranges: Iterable[ByteRanges]) -> ByteRanges:
    starts, lengths = zip(*ranges, strict=True)
    return np.concatenate(starts), np.concatenate(lengths)


class Source(ABC):
    """One file, opened when it is first read. It pickles as its location and its version."""

    # Whether each read waits for a network, so that reads gain from running side by side.
    is_remote = False

    def __init__(self, location: str, version: Version | None = None) -> None:
        self.location = location
        # Every later opening must find the same version.
        self.version = version or self._current_version()
        self.size = self.version[0]

    def __reduce__(self) -> tuple[type["Source"], tuple[object, ...]]:
        return type(self), (self.location, self.version)

    @abstractmethod
    def _current_version(self) -> Version: ...

    @abstractmethod
    def _fetch(self, starts: Integers, stops: Integers) -> tuple[Bytes, Integers]: ...

    @abstractmethod
    def open_hdf5(self, *, reads_heaps: bool = True) -> h5py.File:
        """Heaps hold text, that of attributes too. They are checked on their way to HDF5, which slows its reads."""

    @abstractmethod
    def release(self) -> None:
        """Lets go of what is open. It closes once no reader is using it, and the next read opens it again."""

    def check_unchanged(self) -> None:  # noqa: B027 (A remote file is checked by each request.)
        """Raises if the file that is being read has been overwritten in place."""

    @property
    def mapped(self) -> mmap.mmap | None:
        """The whole file in memory, where that is possible."""
        return None

    def gather(self, starts: Integers, lengths: Integers | int) -> tuple[Bytes, Integers]:
        """Gives a buffer that holds these ranges of the file, and where each starts in it."""
        return self._fetch(starts, self._checked_stops(starts, lengths))

    def _checked_stops(self, starts: Integers, lengths: Integers | int) -> Integers:
        stops = starts + lengths
        if ((starts < 0) | (stops < starts) | (stops > self.size)).any():
            raise self.damaged("it refers to bytes past its end")
        return stops

    def window(self, start: int, length: int) -> tuple[Bytes, int]:
        """As `gather`, for one range."""
        if start + length > self.size:
            raise self.damaged(f"it refers to byte {start + length}, past its end")
        mapped = self.mapped
        if mapped is not None:
            return mapped, start
        buffer, positions = self.gather(np.array([start], np.int64), length)
        return buffer, int(positions[0])

    def damaged(self, problem: str) -> DamagedFileError:
        return damaged(self.location, problem)

    def _check_version(self, found: Version) -> None:
        if found != self.version:
            raise DamagedFileError(f"{self.location!r} has changed since it was opened. Open it again.")


class LocalSource(Source):
    def _current_version(self) -> Version:
        return _version_of(os.stat(self.location))

    @cached_property
    def _map(self) -> mmap.mmap:
        with open(self.location, "rb") as file:
            self._mapped_status = os.fstat(file.fileno())
            self._check_version(_version_of(self._mapped_status))
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def check_unchanged(self) -> None:
        """A file that was deleted, or replaced by a rename, stays whole for as long as it is mapped."""
        if "_map" in self.__dict__:
            with suppress(FileNotFoundError):
                if os.path.samestat(status := os.stat(self.location), self._mapped_status):
                    self._check_version(_version_of(status))

    @property
    def mapped(self) -> mmap.mmap:
        return self._map

    def _fetch(self, starts: Integers, stops: Integers) -> tuple[Bytes, Integers]:
        return self._map, starts

    def open_hdf5(self, *, reads_heaps: bool = True) -> h5py.File:
        self._check_version(self._current_version())
        if not reads_heaps:
            return h5py.File(self.location, "r")
        mapped = self._map
        return h5py.File(StructureFile(self.size, lambda start, stop: mapped[start:stop], self.damaged), "r")

    def release(self) -> None:
        self.__dict__.pop("_map", None)


def _version_of(status: os.stat_result) -> Version:
    return status.st_size, status.st_mtime_ns
