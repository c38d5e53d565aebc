"""What a table needs from a column, whatever its encoding."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..member import Member
from ..source import Integers
from .types import Cells, ColumnType

if TYPE_CHECKING:
    import pandas as pd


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

    def to_pandas(self, name: str, start: int, stop: int) -> "pd.DataFrame":
        return self.type.to_pandas(name, self.read(start, stop), self.labels)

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

    @staticmethod
    def join_pandas(frames: Sequence["pd.DataFrame"]) -> "pd.DataFrame":
        import pandas as pd

        return pd.concat(frames, ignore_index=True)
