"""What the columns that convert another's cells have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator

from ..encodings import Cells, Column, ColumnType, encoding_of
from ..source import ByteRanges, Integers

# Makes the error for a cell that the table's type cannot hold.
MisfitError = Callable[[object], Exception]


class Adapter(Column):
    def __init__(self, stored: Column, column_type: ColumnType) -> None:
        self._stored = stored
        self.type, self.rows, self.labels = column_type, stored.rows, stored.labels
        self.arrays, self.units = stored.arrays, stored.units

    @abstractmethod
    def _convert(self, cells: Cells) -> Cells: ...

    def take(self, rows: Integers) -> Cells:
        return self._convert(self._stored.take(rows))

    def read(self, start: int, stop: int) -> Cells:
        return self._convert(self._stored.read(start, stop))

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._stored.byte_ranges(rows)

    def row_reader(self) -> Callable[[int], object]:
        split = encoding_of(self.type).split
        return lambda row: next(iter(split(self.read(row, row + 1))))
