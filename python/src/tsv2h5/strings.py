"""The text of one HDF5 dataset of strings, however they are stored."""

from collections.abc import Callable, Iterable
from typing import Protocol

from .arrays import Array
from .source import Integers, Source


class Strings(Protocol):
    def take(self, rows: Integers) -> list[str]:
        """These rows, which are in ascending order and may repeat."""

    def row_reader(self) -> Callable[[int], str]: ...


class ArrayStrings:
    """Strings that an array gives as bytes: those of a fixed width, and any that h5py reads."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def take(self, rows: Integers) -> list[str]:
        return decode(self._array.source, self._array.path, self._array.take(rows).tolist())

    def row_reader(self) -> Callable[[int], str]:
        source, path, read_row = self._array.source, self._array.path, self._array.row_reader()

        def read_cell(row: int) -> str:
            cell = read_row(row)
            assert isinstance(cell, bytes)
            return decode(source, path, [cell])[0]

        return read_cell


class NulStrings:
    """Strings in which the conversion stored each NUL as a symbol, since HDF5's readers would cut the text there."""

    def __init__(self, stored: Strings, symbol: str) -> None:
        self._stored, self._symbol = stored, symbol

    def take(self, rows: Integers) -> list[str]:
        return [cell.replace(self._symbol, "\0") for cell in self._stored.take(rows)]

    def row_reader(self) -> Callable[[int], str]:
        read_cell, symbol = self._stored.row_reader(), self._symbol
        return lambda row: read_cell(row).replace(symbol, "\0")


def with_nuls(stored: Strings, nul_symbol: str | None) -> Strings:
    return stored if nul_symbol is None else NulStrings(stored, nul_symbol)


def decode(source: Source, path: str, cells: Iterable[bytes]) -> list[str]:
    try:
        return [cell.decode() for cell in cells]
    except UnicodeDecodeError as error:
        raise source.damaged(f"a cell of {path!r} is not UTF-8") from error
