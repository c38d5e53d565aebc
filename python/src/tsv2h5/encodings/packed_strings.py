"""`packed-strings`: a group in which cell `i` is `bytes[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..member import Member
from ..offsets import Offsets
from ..rows import Rows
from ..source import ByteRanges, Integers
from ..strings import Strings, decode, with_nuls
from .string_array import StringColumn

if TYPE_CHECKING:
    import pyarrow as pa


class PackedColumn(StringColumn):
    def __init__(self, member: Member) -> None:
        strings = PackedStrings(member, "bytes", "offsets")
        self._strings = with_nuls(strings, member.nul_symbol)
        self.rows, self.arrays = strings.rows, [strings.array]
        self.empty_is_missing = member.has_attribute("empty_is_missing")


class PackedStrings(Strings):
    def __init__(self, member: Member, bytes_name: str, offsets_name: str) -> None:
        self._source, self._path = member.source, member.path
        self._bytes, offsets = member.child(bytes_name).array(), member.child(offsets_name).array()
        if self._bytes.row_bytes != 1:
            raise member.damaged("does not hold bytes")
        self._offsets = Offsets(offsets, self._bytes.rows)
        self.rows, self.array = self._offsets.rows, offsets

    def take(self, rows: Integers) -> list[str]:
        return self._decoded(rows)

    def read(self, rows: range) -> list[str]:
        return self._decoded(rows)

    def _decoded(self, rows: Rows) -> list[str]:
        if len(rows) == 0:
            return []
        joined, edges = self._offsets.joined(rows, self._bytes)
        text = joined.tobytes()
        return decode(self._source, self._path, [text[start:stop] for start, stop in pairwise(edges.tolist())])

    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        from ..arrow import adjacent_cells, as_text

        return as_text(adjacent_cells(*self._offsets.joined(rows, self._bytes))) if len(rows) else None

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._offsets.byte_ranges(rows, self._bytes)

    def row_reader(self) -> Callable[[int], str]:
        locate, read_text = self._offsets.range_reader(), self._bytes.bytes_reader()

        def read_cell(row: int) -> str:
            if span := locate(row):
                try:
                    return read_text(*span).decode()
                except UnicodeDecodeError:
                    pass
            return self.take(np.array([row], np.int64))[0]

        return read_cell
