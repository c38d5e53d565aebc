"""`csr_matrix` and `csc_matrix`: a group with a matrix's non-zeros. Its rows are read as a dense matrix's are.

A `csc_matrix` is the transpose of the table's matrix, so in both, `indptr` says where each row of the table starts.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Values
from ..member import Member
from ..offsets import Offsets
from ..source import ByteRanges, Integers
from ..units import read_units
from .array import matrix_labels
from .column import Column
from .types import NumberType


class SparseColumn(Column):
    def __init__(self, member: Member) -> None:
        self._source, self._path = member.source, member.path
        self._data, self._indices, starts = (member.child(name).array() for name in ("data", "indices", "indptr"))
        self._offsets = Offsets(starts, self._data.rows)
        shape = [int(length) for length in member.node.attrs["shape"]]
        self.rows, self._width = shape[::-1] if member.text_attribute("encoding-type") == "csc_matrix" else shape
        if self._indices.rows != self._data.rows or self._offsets.rows != self.rows:
            raise member.damaged("has datasets that do not fit each other and its shape")
        self.row_bytes = self._width * self._data.row_bytes
        self.type = NumberType(self._data.dtype, (self._width,))
        self.labels = matrix_labels(member)
        self.units = read_units(member, self.labels)

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        return self._offsets.byte_ranges(rows, self._data, self._indices)

    def take(self, rows: Integers) -> Values:
        dense = np.zeros((len(rows), self._width), self._data.dtype)
        if len(rows) == 0:
            return dense
        starts, stops = self._offsets.ranges(rows)
        if (starts == stops).all():
            return dense
        columns = self._indices.read_ranges(starts, stops).astype(np.int64)
        if columns.min() < 0 or columns.max() >= self._width:
            raise self._source.damaged(f"the indices of {self._path!r} are outside the matrix")
        dense[np.repeat(np.arange(len(rows)), stops - starts), columns] = self._data.read_ranges(starts, stops)
        return dense
