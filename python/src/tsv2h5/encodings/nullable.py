"""`nullable-integer` and `nullable-boolean`: a group of `values`, and a `mask` that is true for each gap.

Many rows come as a masked array. A gap in a single row is None.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..bounds import Bounds
from ..member import Member
from ..source import Integers
from ..units import read_units
from .array import number_bounds
from .column import Column
from .types import Cells, NumberType


class NullableColumn(Column):
    def __init__(self, member: Member) -> None:
        self._values, self._mask = values, mask = member.child("values").array(), member.child("mask").array()
        if values.dtype.kind not in "iub" or mask.dtype.kind != "b" or values.rows != mask.rows:
            raise member.damaged("does not hold integers or booleans, and a mask as long as they are")
        self.rows, self.row_bytes = values.rows, values.row_bytes + mask.row_bytes
        self.arrays, self.units = [values, mask], read_units(member)
        self.type = NumberType(values.dtype, is_nullable=True)

    def take(self, rows: Integers) -> Cells:
        return np.ma.MaskedArray(self._values.take(rows), self._mask.take(rows).astype(bool))

    def read(self, start: int, stop: int) -> Cells:
        return np.ma.MaskedArray(self._values.read(start, stop), self._mask.read(start, stop).astype(bool))

    def row_reader(self) -> Callable[[int], object]:
        read_value, is_gap = self._values.row_reader(), self._mask.row_reader()
        return lambda row: None if is_gap(row) else read_value(row)

    def bounds(self) -> Bounds | None:
        values, mask = number_bounds(self._values), self._mask.bounds
        if values is None:
            return None
        if mask is None:
            return replace(values, may_have_gaps=np.ones_like(values.is_known))
        starts = np.union1d(values.starts, mask.starts)
        values, mask = values.recut(starts), mask.recut(starts)
        return replace(
            values,
            may_have_values=~mask.is_known | ~mask.least.astype(bool),
            may_have_gaps=~mask.is_known | mask.greatest.astype(bool),
        )

    @staticmethod
    def join(pieces: Sequence[Cells]) -> Cells:
        joined: Cells = np.ma.concatenate(pieces)
        return joined

    @staticmethod
    def split(cells: Cells) -> Iterable[object]:
        return [None if cell is np.ma.masked else cell for cell in cells]
