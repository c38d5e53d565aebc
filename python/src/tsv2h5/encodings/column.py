"""What a table needs from a column, whatever its encoding."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, Values
from ..bounds import Bounds
from ..member import Member
from ..rows import Rows
from ..source import ByteRanges, Integers, joined_ranges
from ..units import Units
from .types import Cells, ColumnType

if TYPE_CHECKING:
    import pyarrow as pa


class Column(ABC):
    """One column of one file. An encoding sets the attributes below and writes `take`; the other methods have defaults.

    A column outlives its member, so it keeps the member's arrays and never the member.
    """

    rows: int
    # What users get, such as `text` or `int64`. Files make one table only if their columns' types can be joined.
    type: ColumnType
    # About how much memory a row takes once it is read.
    row_bytes: int = 256
    # A matrix's names for its columns. Every file must have the same ones, in any order.
    labels: Sequence[str] = ()
    # Files with different units make no table.
    units: Units = ()
    # Only for text: whether `""` stands for a gap, which Arrow and pandas then get as a null.
    empty_is_missing: bool = False
    # Its datasets that have an element for each row.
    arrays: Sequence[Array] = ()

    @abstractmethod
    def __init__(self, member: Member) -> None: ...

    @classmethod
    def columns_in(cls, member: Member, name: str) -> dict[str, "Column"]:
        """An encoding that keeps several columns in one member gives them all here."""
        return {name: cls(member)}

    @abstractmethod
    def take(self, rows: Integers) -> Cells:
        """These rows, which are within the column, are in ascending order, and may repeat."""

    def read(self, start: int, stop: int) -> Cells:
        return self.take(np.arange(start, stop, dtype=np.int64))

    def row_reader(self) -> Callable[[int], object]:
        """A function that gives one cell. It is made once, so that it can decide ahead all that rows have in common."""
        return lambda row: next(iter(self.split(self.read(row, row + 1))))

    def cells(self, rows: Rows) -> Cells:
        return self.read(rows.start, rows.stop) if isinstance(rows, range) else self.take(rows)

    def to_arrow(self, rows: Rows) -> "pa.Array":
        from ..arrow import from_cells

        return self._with_nulls(from_cells(self.type, self.cells(rows)))

    def _with_nulls(self, cells: "pa.Array") -> "pa.Array":
        from ..arrow import empty_as_null

        return empty_as_null(cells) if self.empty_is_missing else cells

    def coded(self, rows: Rows) -> tuple[list[str], Values]:
        """Only for text: some categories, and each row's place among them, which for a gap is -1."""
        places: dict[str, int] = {}
        gap = "" if self.empty_is_missing else None
        codes = [-1 if cell == gap else places.setdefault(str(cell), len(places)) for cell in self.cells(rows)]
        return list(places), np.array(codes, np.int32)

    def bounds(self) -> Bounds | None:
        """What a query can know of the values without reading them."""
        return None

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        """The parts of the file that hold these rows, in stages. Finding a stage may read those before it."""
        if self.arrays:
            yield joined_ranges(array.byte_ranges(rows) for array in self.arrays)

    @property
    def inflated_rows(self) -> int:
        """How many rows must be inflated to read one, or 0 if it is not compressed."""
        return max((array.inflated_rows for array in self.arrays), default=0)

    # The rest work on what `take` gave, from any file. An encoding whose cells are neither a list nor a plain array
    # has its own.

    @staticmethod
    def join(pieces: Sequence[Cells]) -> Cells:
        if isinstance(pieces[0], list):
            return [cell for piece in pieces for cell in piece]
        return np.concatenate(pieces)

    @staticmethod
    def pick(cells: Cells, rows: Integers) -> Cells:
        return [cells[row] for row in rows.tolist()] if isinstance(cells, list) else cells[rows]

    @staticmethod
    def split(cells: Cells) -> Iterable[object]:
        """Each row's cell, as `row_reader` gives it."""
        return cells
