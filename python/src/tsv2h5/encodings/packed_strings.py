"""`packed-strings`: a group in which cell `i` is `bytes[offsets[i]:offsets[i + 1]]`."""

import struct
from collections.abc import Callable

import numpy as np

from ..member import Member
from ..offsets import Offsets
from ..source import Integers
from ..strings import decode, with_nuls
from .string_array import StringColumn

OFFSET = np.dtype("<i8")

# A cell's two offsets, and one on each side.
_unpack_neighbours = struct.Struct("<4q").unpack


class PackedColumn(StringColumn):
    def __init__(self, member: Member) -> None:
        strings = PackedStrings(member)
        self._strings = with_nuls(strings, member.nul_symbol)
        self.rows = strings.rows


class PackedStrings:
    def __init__(self, member: Member) -> None:
        self._source, self._path = member.source, member.path
        self._bytes, offsets = member.child("bytes").array(), member.child("offsets").array()
        if self._bytes.row_bytes != 1 or offsets.dtype != OFFSET or offsets.row_shape:
            raise member.damaged("does not hold bytes and int64 offsets")
        self._offsets = Offsets(offsets, self._bytes.rows)
        self.rows = self._offsets.rows

    def take(self, rows: Integers) -> list[str]:
        if len(rows) == 0:
            return []
        starts, stops = self._offsets.ranges(rows)
        # Cells that follow each other are read as one range.
        begins_range = np.r_[True, starts[1:] != stops[:-1]]
        text = self._bytes.read_ranges(starts[begins_range], stops[np.r_[begins_range[1:], True]]).tobytes()
        ends = np.cumsum(stops - starts).tolist()
        return decode(self._source, self._path, [text[a:b] for a, b in zip([0, *ends], ends, strict=False)])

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
