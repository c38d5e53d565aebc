"""`string-array`: a dataset of text, of variable length or of a fixed width."""

from collections.abc import Callable

from ..member import Member
from ..source import Integers
from ..strings import with_nuls
from .column import Column
from .types import TextType


class StringColumn(Column):
    type = TextType()

    def __init__(self, member: Member) -> None:
        self._strings = with_nuls(member.strings(), member.nul_symbol)
        self.rows = len(member.dataset)

    def take(self, rows: Integers) -> list[str]:
        return self._strings.take(rows)

    def row_reader(self) -> Callable[[int], str]:
        return self._strings.row_reader()
