"""`vector`: a 2-D dataset with a row for each cell. Unlike a matrix it is one column, and a row of NaN is a gap."""

from ..member import Member
from .array import ArrayColumn
from .types import NumberType


class VectorColumn(ArrayColumn):
    def __init__(self, member: Member) -> None:
        super().__init__(member)
        if self._array.dtype.kind not in "iuf" or len(self._array.row_shape) != 1:
            raise member.damaged("does not hold vectors of numbers")
        self.type = NumberType(self._array.dtype, self._array.row_shape, is_vector=True)
