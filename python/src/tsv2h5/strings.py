"""The text of one HDF5 dataset of strings, however they are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array
from .rows import Rows, as_array
from .source import ByteRanges, Integers, Source

if TYPE_CHECKING:
    import pyarrow as pa


class Strings(ABC):
    # The dataset that has an element for each row.
    array: Array

    @abstractmethod
    def take(self, rows: Integers) -> list[str]:
        """These rows, which are in ascending order and may repeat."""

    @abstractmethod
    def row_reader(self) -> Callable[[int], str]: ...

    @abstractmethod
    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        """Makes no Python string. It gives None for anything unusual, which `take` then reads or reports."""

    def read(self, rows: range) -> list[str]:
        return self.take(as_array(rows))

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        """As `Column.byte_ranges`."""
        yield self.array.byte_ranges(rows)


class ArrayStrings(Strings):
    """Strings that an array gives as bytes: those of a fixed width, and any that h5py reads."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def take(self, rows: Integers) -> list[str]:
        return decode(self.array.source, self.array.path, self.array.take(rows).tolist())

    def read(self, rows: range) -> list[str]:
        return decode(self.array.source, self.array.path, self.array.at(rows).tolist())

    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        from .arrow import adjacent_cells, as_text, scattered_cells

        if self.array.dtype.kind != "S":
            return None
        padded, width = self.array.at(rows), self.array.dtype.itemsize
        text, offsets = padded.view(np.uint8), np.arange(len(padded) + 1, dtype=np.int64) * width
        if text[width - 1 :: width].all():
            return as_text(adjacent_cells(text, offsets))
        cells = scattered_cells(
            text, offsets[:-1], offsets[:-1] + np.char.str_len(padded.view(np.dtype((np.bytes_, width))))
        )
        return None if cells is None else as_text(cells)

    def row_reader(self) -> Callable[[int], str]:
        source, path, read_row = self.array.source, self.array.path, self.array.row_reader()

        def read_cell(row: int) -> str:
            cell = read_row(row)
            assert isinstance(cell, bytes)
            return decode(source, path, [cell])[0]

        return read_cell


class NulStrings(Strings):
    """Strings in which the conversion stored each NUL as a symbol, since HDF5's readers would cut the text there."""

    def __init__(self, stored: Strings, symbol: str) -> None:
        self._stored, self._symbol, self.array = stored, symbol, stored.array

    def take(self, rows: Integers) -> list[str]:
        return [cell.replace(self._symbol, "\0") for cell in self._stored.take(rows)]

    def row_reader(self) -> Callable[[int], str]:
        read_cell, symbol = self._stored.row_reader(), self._symbol
        return lambda row: read_cell(row).replace(symbol, "\0")

    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        import pyarrow.compute as pc

        cells = self._stored.to_arrow(rows)
        return None if cells is None else pc.replace_substring(cells, self._symbol, "\0")

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._stored.byte_ranges(rows)


def with_nuls(stored: Strings, nul_symbol: str | None) -> Strings:
    return stored if nul_symbol is None else NulStrings(stored, nul_symbol)


def decode(source: Source, path: str, cells: Iterable[bytes]) -> list[str]:
    try:
        return list(map(bytes.decode, cells))
    except UnicodeDecodeError as error:
        raise source.damaged(f"a cell of {path!r} is not UTF-8") from error
