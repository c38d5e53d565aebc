"""The types that users get, whatever the encoding, and which type holds the cells of two others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Values

# Many rows of one column.
Cells = list[str] | Values
# A cell that no file stores, such as a partition's value. None is a gap.
Constant = str | int | float | bool | None


@dataclass(frozen=True)
class TextType:
    """Categories are read as any other text is, except by pandas."""

    is_category: bool = False

    def __str__(self) -> str:
        return "text"

    def joined(self, other: "ColumnType") -> "TextType | None":
        return TextType(self.is_category and other.is_category) if isinstance(other, TextType) else None

    def with_gaps(self) -> "TextType":
        return self

    def repeated(self, value: Constant, count: int) -> Cells:
        return ["" if value is None else str(value)] * count


@dataclass(frozen=True)
class NumberType:
    """The type of a column of numbers or booleans. Only a matrix's rows and vectors have a shape."""

    dtype: np.dtype[np.generic]
    row_shape: tuple[int, ...] = ()
    is_nullable: bool = False
    # A vector is one column wherever it goes, while pandas gets each column of a matrix.
    is_vector: bool = False

    def __str__(self) -> str:
        shape = "".join(f"[{length}]" for length in self.row_shape)
        return "a vector of " * self.is_vector + "nullable-" * self.is_nullable + self.dtype.name + shape

    def joined(self, other: "ColumnType") -> "NumberType | None":
        """The narrowest type for the cells of both. For 64-bit integers and floats it is float64: see `may_round`."""
        if not isinstance(other, NumberType) or (self.row_shape, self.is_vector) != (other.row_shape, other.is_vector):
            return None
        kinds = {self.dtype.kind, other.dtype.kind}
        if self.dtype.name != other.dtype.name and not kinds <= set("iuf"):
            return None
        dtype = np.result_type(self.dtype, other.dtype)
        # NumPy joins uint64 and a signed integer as a float.
        if dtype.kind not in kinds:
            return None
        joined = NumberType(dtype, self.row_shape, is_vector=self.is_vector)
        return joined.with_gaps() if self.is_nullable or other.is_nullable else joined

    def may_round(self, narrower: "NumberType") -> bool:
        """Whether some integers of a type that was joined into this one have no exact value in it."""
        return self.dtype.kind == "f" and narrower.dtype.kind in "iu" and narrower.dtype.itemsize >= self.dtype.itemsize

    def with_gaps(self) -> "NumberType":
        """Floats have NaN for a gap. The others need a mask."""
        return replace(self, is_nullable=self.dtype.kind != "f")

    def masked(self, cells: Sequence[object]) -> Cells:
        """Joins single cells of a nullable type, in which a gap is None, or a matrix's masked rows."""
        if self.row_shape and cells:
            return np.ma.stack([np.ma.asarray(cell) for cell in cells])
        values = np.array([0 if cell is None else cell for cell in cells], self.dtype)
        return np.ma.MaskedArray(values, np.array([cell is None for cell in cells], bool))

    def repeated(self, value: Constant, count: int) -> Cells:
        shape = (count, *self.row_shape)
        if self.is_nullable:
            return np.ma.MaskedArray(np.full(shape, value or 0, self.dtype), np.full(shape, value is None))
        return np.full(shape, np.nan if value is None else value, self.dtype)


@dataclass(frozen=True)
class TimeType:
    """Dates and timestamps. The unit is part of the dtype, and a date's is days."""

    dtype: np.dtype[np.generic]
    is_utc: bool = False

    def __str__(self) -> str:
        return "timestamp in UTC" if self.is_utc else "date" if self.dtype == "datetime64[D]" else "timestamp"

    def joined(self, other: "ColumnType") -> "TimeType | None":
        """The finer unit. A time with no zone names no instant, so it cannot be joined with one in UTC."""
        if not isinstance(other, TimeType) or self.is_utc != other.is_utc:
            return None
        return TimeType(np.result_type(self.dtype, other.dtype), self.is_utc)

    def with_gaps(self) -> "TimeType":
        return self

    def repeated(self, value: Constant, count: int) -> Cells:
        return np.full(count, "NaT" if value is None else value, self.dtype)


@dataclass(frozen=True)
class ListType:
    """Lists of any length. Many cells are an array of objects, in which a gap is None."""

    element: NumberType | TextType

    def __str__(self) -> str:
        return f"list<{self.element}>"

    def joined(self, other: "ColumnType") -> "ListType | None":
        return self if self == other else None

    def with_gaps(self) -> "ListType":
        return self

    def repeated(self, value: Constant, count: int) -> Cells:
        return np.full(count, value, object)


ColumnType = TextType | NumberType | TimeType | ListType
