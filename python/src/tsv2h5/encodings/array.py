"""`array`: a dataset of numbers or booleans. With two dimensions it is a matrix, and each of its cells is an array."""

from collections.abc import Callable
from dataclasses import replace

from ..arrays import Array, Values
from ..bounds import Bounds
from ..member import Member
from ..source import Integers
from ..units import read_units
from .column import Column
from .types import NumberType


class ArrayColumn(Column):
    def __init__(self, member: Member) -> None:
        self._array = array = member.array()
        self.rows, self.row_bytes = array.rows, array.row_bytes
        self.arrays = [array]
        self.type = NumberType(array.dtype, array.row_shape)
        if array.row_shape and member.text_attribute("encoding-type") != "vector":
            self.labels = matrix_labels(member)
        self.units = read_units(member, self.labels)

    def take(self, rows: Integers) -> Values:
        return self._array.take(rows)

    def read(self, start: int, stop: int) -> Values:
        return self._array.read(start, stop)

    def row_reader(self) -> Callable[[int], object]:
        return self._array.row_reader()

    def bounds(self) -> Bounds | None:
        return number_bounds(self._array)


def number_bounds(array: Array) -> Bounds | None:
    """An integer that the stored bounds took for a gap is a value here, and lies outside them."""
    bounds = array.bounds
    if bounds is None or array.dtype.kind == "f":
        return bounds
    return replace(bounds, is_known=bounds.is_known & ~bounds.may_have_gaps)


def matrix_labels(matrix: Member) -> list[str]:
    """The names of a matrix's columns. One that a user added may have none."""
    names = matrix.text_attribute("column_names")
    if names is None and matrix.child("/").text_attribute("encoding-type") == "anndata":
        names = "obs/_index" if matrix.text_attribute("encoding-type") == "csc_matrix" else "var/_index"
    return [] if names is None else matrix.child(f"/{names}").all_strings()
