"""`packed-strings`: a group in which cell `i` is `bytes[offsets[i]:offsets[i + 1]]`."""

import struct
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Values
from ..member import Member
from ..offsets import Offsets
from ..rows import Rows
from ..source import ByteRanges, Integers
from ..strings import Strings, decode, with_nuls
from .string_array import StringColumn

if TYPE_CHECKING:
    import pyarrow as pa

OFFSET = np.dtype("<i8")

# A cell's two offsets, and one on each side.
_unpack_neighbours = struct.Struct("<4q").unpack


class PackedColumn(StringColumn):
    def __init__(self, member: Member) -> None:
        strings = PackedStrings(member)
        self._strings = with_nuls(strings, member.nul_symbol)
        self.rows, self.arrays = strings.rows, [strings.array]


class PackedStrings(Strings):
    def __init__(self, member: Member) -> None:
        self._source, self._path = member.source, member.path
        self._bytes, offsets = member.child("bytes").array(), member.child("offsets").array()
        if self._bytes.row_bytes != 1 or offsets.dtype != OFFSET or offsets.row_shape:
            raise member.damaged("does not hold bytes and int64 offsets")
        self._offsets = Offsets(offsets, self._bytes.rows)
        self.rows, self.array = self._offsets.rows, offsets

    def take(self, rows: Integers) -> list[str]:
        return self._decoded(rows)

    def read(self, rows: range) -> list[str]:
        return self._decoded(rows)

    def _decoded(self, rows: Rows) -> list[str]:
        if len(rows) == 0:
            return []
        joined, edges = self._joined(rows)
        text = joined.tobytes()
        return decode(self._source, self._path, [text[start:stop] for start, stop in pairwise(edges.tolist())])

    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        from ..arrow import adjacent_cells, as_text

        return as_text(adjacent_cells(*self._joined(rows))) if len(rows) else None

    def _joined(self, rows: Rows) -> tuple[Values, Integers]:
        """The bytes of at least one row, end to end; and where each row starts in them, and last their length."""
        if isinstance(rows, range):
            edges = self._offsets.edges(rows)
            return self._bytes.read(int(edges[0]), int(edges[-1])), edges - edges[0]
        starts, stops = self._offsets.ranges(rows)
        # Cells that follow each other are read as one range.
        begins_range = np.r_[True, starts[1:] != stops[:-1]]
        text = self._bytes.read_ranges(starts[begins_range], stops[np.r_[begins_range[1:], True]])
        return text, np.r_[0, np.cumsum(stops - starts)]

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._offsets.byte_ranges(rows, self._bytes)

    def row_reader(self) -> Callable[[int], str]:
        read_offsets, read_text = self._offsets.array.bytes_reader(), self._bytes.bytes_reader()
        last, size = self.rows - 1, self._bytes.rows

        def read_cell(row: int) -> str:
            if 0 < row < last:
                before, start, stop, after = _unpack_neighbours(read_offsets(row - 1, row + 3))
                if 0 < before <= start <= stop <= after <= size:
                    try:
                        return read_text(start, stop).decode()
                    except UnicodeDecodeError:
                        pass
            return self.take(np.array([row], np.int64))[0]

        return read_cell
