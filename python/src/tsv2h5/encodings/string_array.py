"""`string-array`: a dataset of text, of variable length or of a fixed width."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ..member import Member
from ..rows import Rows
from ..source import ByteRanges, Integers
from ..strings import with_nuls
from .column import Column
from .types import TextType

if TYPE_CHECKING:
    import pyarrow as pa


class StringColumn(Column):
    type = TextType()

    def __init__(self, member: Member) -> None:
        self._strings = with_nuls(member.strings(), member.nul_symbol)
        self.rows, self.arrays = len(member.dataset), [self._strings.array]
        self.empty_is_missing = member.has_attribute("empty_is_missing")

    def take(self, rows: Integers) -> list[str]:
        return self._strings.take(rows)

    def read(self, start: int, stop: int) -> list[str]:
        return self._strings.read(range(start, stop))

    def to_arrow(self, rows: Rows) -> "pa.Array":
        direct = self._strings.to_arrow(rows)
        return super().to_arrow(rows) if direct is None else self._with_nulls(direct)

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._strings.byte_ranges(rows)

    def row_reader(self) -> Callable[[int], str]:
        return self._strings.row_reader()
