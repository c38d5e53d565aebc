"""The rows of one HDF5 dataset: what every way of reading them offers, and the way that asks h5py."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import prod

import h5py
import numpy as np
from numpy.typing import NDArray

from .bounds import Bounds
from .rows import Rows
from .source import ByteRanges, Integers, Source

Values = NDArray[np.generic]

# The highest compression ratio that deflate can reach.
GREATEST_RATIO = 1032


class Array(ABC):
    """A dataset of elements of one size. Callers keep within its rows, and own the arrays that they are given."""

    # How many rows must be inflated to read one, or 0 if it is not compressed.
    inflated_rows = 0

    def __init__(self, source: Source, dataset: h5py.Dataset, dtype: np.dtype[np.generic]) -> None:
        self.source = source
        self.path: str = dataset.name
        self.dtype = dtype
        self.rows: int = dataset.shape[0]
        self.row_shape: tuple[int, ...] = dataset.shape[1:]
        self.row_bytes = dtype.itemsize * prod(self.row_shape)
        if self.rows * self.row_bytes > GREATEST_RATIO * source.size and dataset.compression in (None, "gzip"):
            raise source.damaged(f"{self.path!r} has more elements than the file could hold")

    @abstractmethod
    def take(self, rows: Integers) -> Values:
        """These rows, which are in ascending order and may repeat."""

    @abstractmethod
    def read_ranges(self, starts: Integers, stops: Integers) -> Values:
        """The rows of these ranges, end to end."""

    def read(self, start: int, stop: int) -> Values:
        return self.read_ranges(np.array([start], np.int64), np.array([stop], np.int64))

    def at(self, rows: Rows) -> Values:
        return self.read(rows.start, rows.stop) if isinstance(rows, range) else self.take(rows)

    @property
    def bounds(self) -> Bounds | None:
        """Each chunk's, if the file has them. NaN and the least int64 count as gaps."""
        return None

    def byte_ranges(self, rows: range) -> ByteRanges:
        """The parts of the file that hold these rows, as far as that is known."""
        return np.empty(0, np.int64), np.empty(0, np.int64)

    def row_reader(self) -> Callable[[int], object]:
        """A function that gives one row: a NumPy scalar, or an array if the dataset has more dimensions."""
        return lambda row: self.read(row, row + 1)[0]

    def bytes_reader(self) -> Callable[[int, int], bytes]:
        """A function that gives the bytes of a few rows, from a start up to a stop."""
        return lambda start, stop: self.read(start, stop).tobytes()


class LibraryArray(Array):
    """Reads through h5py, which is slower but knows every filter, type and layout. It keeps no file open."""

    def take(self, rows: Integers) -> Values:
        distinct, repeats = np.unique(rows, return_inverse=True)
        return self._select([distinct])[repeats]

    def read_ranges(self, starts: Integers, stops: Integers) -> Values:
        return self._select(list(map(slice, starts.tolist(), stops.tolist())))

    def _select(self, selections: list[slice] | list[Integers]) -> Values:
        with self.source.open_hdf5(reads_heaps=self.dtype.hasobject) as file:
            dataset = file[self.path]
            try:
                return np.concatenate([dataset[selection] for selection in selections])
            except OSError as error:
                # The system's own errors have a number, and say nothing about the file's bytes.
                if error.errno is not None or type(error) is not OSError:
                    raise
                raise self.source.damaged(f"HDF5 cannot read {self.path!r} ({error})") from error
