"""A dataset that says where each row's items start in another, and last where they all end.

A wrong offset would give the items of other rows, so each is checked against its neighbours.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from .arrays import Array, Values
from .rows import Rows
from .source import ByteRanges, Integers, joined_ranges

# A row's two offsets, and one on each side.
NEIGHBOURS = np.arange(-1, 3)
SCANNED_AT_ONCE = 1 << 16

_unpack_neighbours = struct.Struct("<4q").unpack


class Offsets:
    def __init__(self, array: Array, items: int) -> None:
        if array.dtype.kind not in "iu" or array.row_shape or array.rows == 0:
            raise array.source.damaged(f"{array.path!r} does not hold offsets")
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

    def joined(self, rows: Rows, items: Array) -> tuple[Values, Integers]:
        """The items of these rows, end to end; and where each row starts in them, and last their count."""
        if len(rows) == 0:
            return np.empty(0, items.dtype), np.zeros(1, np.int64)
        if isinstance(rows, range):
            edges = self.edges(rows)
            return items.read(int(edges[0]), int(edges[-1])), edges - edges[0]
        starts, stops = self.ranges(rows)
        # Rows that follow each other are read as one range.
        begins_range = np.r_[True, starts[1:] != stops[:-1]]
        values = items.read_ranges(starts[begins_range], stops[np.r_[begins_range[1:], True]])
        return values, np.r_[0, np.cumsum(stops - starts)]

    def item_numbers(self, rows: Rows) -> tuple[Rows, Integers]:
        """As `joined`, with the items' numbers in place of the items."""
        if len(rows) == 0:
            return range(0), np.zeros(1, np.int64)
        if isinstance(rows, range):
            edges = self.edges(rows)
            return range(edges[0], edges[-1]), edges - edges[0]
        starts, stops = self.ranges(rows)
        edges = np.r_[0, np.cumsum(stops - starts)]
        return np.arange(edges[-1]) + np.repeat(starts - edges[:-1], stops - starts), edges

    def range_reader(self) -> Callable[[int], tuple[int, int] | None]:
        """A fast function for where one row's items start and stop. It leaves any doubt to `ranges`, by giving None."""
        if self.array.dtype.str not in ("<i8", "<u8"):
            return lambda row: None
        read_offsets, last, items = self.array.bytes_reader(), self.rows - 1, self._items

        def locate(row: int) -> tuple[int, int] | None:
            if 0 < row < last:
                before, start, stop, after = _unpack_neighbours(read_offsets(row - 1, row + 3))
                if 0 < before <= start <= stop <= after <= items:
                    return start, stop
            return None

        return locate

    def own_byte_ranges(self, rows: range) -> ByteRanges:
        return self.array.byte_ranges(self._with_neighbours(rows))

    def byte_ranges(self, rows: range, *items: Array) -> Iterator[ByteRanges]:
        """As `Column.byte_ranges`, for the offsets and then the datasets that they point into."""
        yield self.own_byte_ranges(rows)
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
