"""`list`: a group in which row `i` holds `VALUES[OFFSETS[i]:OFFSETS[i + 1]]`. Where it has a `MASK`, false is a gap.

A cell is an array of numbers, a list of text, or None for a gap. Many rows come as an array of those objects.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import h5py
import numpy as np

from ..arrays import Array, Values
from ..member import Member
from ..offsets import Offsets
from ..rows import Flags, Rows
from ..source import ByteRanges, Integers, joined_ranges
from ..units import read_units
from .column import Column
from .packed_strings import PackedStrings
from .types import ListType, NumberType, TextType

if TYPE_CHECKING:
    import pyarrow as pa

# About what Python takes for a cell's array or list, and for an element of text.
CELL_BYTES, TEXT_ELEMENT_BYTES = 128, 64


class ListColumn(Column):
    type: ListType

    def __init__(self, member: Member) -> None:
        values, offsets = member.child("VALUES"), member.child("OFFSETS").array()
        self._elements: Array | PackedStrings
        if isinstance(values.node, h5py.Group):
            self._elements = PackedStrings(values, "CHARS", "OFFSETS")
            self.type, element_bytes = ListType(TextType()), TEXT_ELEMENT_BYTES
        else:
            self._elements = numbers = values.array()
            if numbers.dtype.kind not in "iuf" or numbers.row_shape:
                raise member.damaged("does not hold lists of numbers or of text")
            self.type, element_bytes = ListType(NumberType(numbers.dtype)), numbers.row_bytes
        self._offsets = Offsets(offsets, self._elements.rows)
        self._present = present = member.child("MASK").array() if member.has_attribute("has_gaps") else None
        self.rows, self.units = self._offsets.rows, read_units(member)
        if present is not None and (present.dtype.kind != "b" or present.rows != self.rows):
            raise member.damaged("does not have a mask as long as its lists")
        self.arrays = [offsets] if present is None else [offsets, present]
        # Rounded up to a power of two, so that most files of a table describe the column alike.
        self.row_bytes = 1 << (CELL_BYTES + self._elements.rows * element_bytes // max(1, self.rows)).bit_length()

    def take(self, rows: Integers) -> Values:
        return self._cells(rows)

    def read(self, start: int, stop: int) -> Values:
        return self._cells(range(start, stop))

    def _cells(self, rows: Rows) -> Values:
        elements: Values | list[str]
        if isinstance(self._elements, Array):
            elements, edges = self._offsets.joined(rows, self._elements)
        else:
            numbers, edges = self._offsets.item_numbers(rows)
            elements = self._elements.read(numbers) if isinstance(numbers, range) else self._elements.take(numbers)
        cells = np.fromiter((elements[start:stop] for start, stop in pairwise(edges.tolist())), object, len(rows))
        cells[self._gaps(rows)] = None
        return cells

    def _gaps(self, rows: Rows) -> Flags:
        if self._present is None or len(rows) == 0:
            return np.zeros(len(rows), bool)
        return ~self._present.at(rows).astype(bool)

    def to_arrow(self, rows: Rows) -> "pa.Array":
        from ..arrow import adjacent_lists, from_cells

        if isinstance(self._elements, Array):
            values, edges = self._offsets.joined(rows, self._elements)
            return adjacent_lists(from_cells(self.type.element, values), edges, self._gaps(rows))
        numbers, edges = self._offsets.item_numbers(rows)
        text = self._elements.to_arrow(numbers)
        return super().to_arrow(rows) if text is None else adjacent_lists(text, edges, self._gaps(rows))

    def row_reader(self) -> Callable[[int], object]:
        read_in_block, numbers = super().row_reader(), self._elements
        if not isinstance(numbers, Array):
            return read_in_block
        locate, read_bytes = self._offsets.range_reader(), numbers.bytes_reader()

        def read_cell(row: int) -> object:
            span = locate(row)
            # Only a row with no elements can be a gap.
            if span is None or span[0] == span[1]:
                return read_in_block(row)
            return np.frombuffer(bytearray(read_bytes(*span)), numbers.dtype)

        return read_cell

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        yield joined_ranges([self._offsets.own_byte_ranges(rows), *(own.byte_ranges(rows) for own in self.arrays[1:])])
        edges = self._offsets.edges(rows)
        if elements := range(edges[0], edges[-1]):
            if isinstance(self._elements, Array):
                yield self._elements.byte_ranges(elements)
            else:
                yield from self._elements.byte_ranges(elements)

    @property
    def inflated_rows(self) -> int:
        """The elements' chunks are the ones that rows soon leave, so this counts the rows that share one."""
        elements = self._elements if isinstance(self._elements, Array) else self._elements.array
        return min(super().inflated_rows, -(-elements.inflated_rows * self.rows // max(1, elements.rows)))
