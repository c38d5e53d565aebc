"""A dataset that says where each row's items start in another, and last where they all end.

A wrong offset would give the items of other rows, so each is checked against its neighbours.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .arrays import Array
from .rows import Rows
from .source import ByteRanges, Integers, joined_ranges

# A row's two offsets, and one on each side.
NEIGHBOURS = np.arange(-1, 3)
SCANNED_AT_ONCE = 1 << 16


class Offsets:
    def __init__(self, array: Array, items: int) -> None:
        self.array, self._items = array, items
        self.rows = array.rows - 1

    def ranges(self, rows: Integers) -> tuple[Integers, Integers]:
        """Where the items of these rows start and stop. There is at least one row."""
        wanted, slots = np.unique(np.clip(rows[:, None] + NEIGHBOURS, 0, self.rows), return_inverse=True)
        _, starts, stops, _ = self._checked(wanted)[slots.reshape(-1, len(NEIGHBOURS))].T
        return starts, stops

    def edges(self, rows: range) -> Integers:
        """Where the items of each of these rows start, and last where they all end."""
        wanted = self._with_neighbours(rows)
        return self._checked(wanted)[rows.start - wanted.start :][: len(rows) + 1]

    def byte_ranges(self, rows: range, *items: Array) -> Iterator[ByteRanges]:
        """As `Column.byte_ranges`, for the offsets and then the datasets that they point into."""
        yield self.array.byte_ranges(self._with_neighbours(rows))
        edges = self.edges(rows)
        yield joined_ranges(array.byte_ranges(range(edges[0], edges[-1])) for array in items)

    def _with_neighbours(self, rows: range) -> range:
        return range(max(0, rows.start - 1), min(self.array.rows, rows.stop + 2))

    def _checked(self, wanted: Rows) -> Integers:
        offsets = self.array.at(wanted).astype(np.int64, copy=False)
        is_in_order = offsets[0] >= 0 and offsets[-1] <= self._items and (offsets[:-1] <= offsets[1:]).all()
        if not is_in_order or (offsets[0] == 0 and not self._may_be_zero(int(wanted[(offsets == 0).sum() - 1]))):
            raise self.array.source.damaged(f"the offsets in {self.array.path!r} are broken")
        return offsets

    def _may_be_zero(self, offset_number: int) -> bool:
        """Damage often leaves zeros, but an offset is rightly zero only while every row before it is empty."""
        return offset_number == 0 or offset_number < self._leading_zeros

    @cached_property
    def _leading_zeros(self) -> int:
        for start in range(0, self.array.rows, SCANNED_AT_ONCE):
            others = np.flatnonzero(self.array.read(start, min(start + SCANNED_AT_ONCE, self.array.rows)))
            if len(others):
                return start + int(others[0])
        return self.array.rows if self._items == 0 else 1
