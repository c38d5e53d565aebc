"""The encodings that this package reads. To add one, write its class in a file here, and give it a row in ENCODINGS."""

from typing import Protocol

from ..errors import too_new
from ..member import Member
from . import records
from .array import ArrayColumn
from .categorical import CategoricalColumn
from .column import Column
from .lists import ListColumn
from .nullable import NullableColumn
from .nullable_strings import NullableStringColumn
from .packed_strings import PackedColumn
from .sparse_matrix import SparseColumn
from .string_array import StringColumn
from .time import TimeColumn
from .types import Cells, ColumnType, Constant, ListType, NumberType, TextType, TimeType
from .vector import VectorColumn

__all__ = [
    "Cells",
    "Column",
    "ColumnType",
    "Constant",
    "ListType",
    "NumberType",
    "TextType",
    "TimeType",
    "columns_in",
    "encoding_of",
]


class Encoding(Protocol):
    """Usually a subclass of Column, which has this as a class method."""

    def columns_in(self, member: Member, name: str) -> dict[str, Column]: ...


# By a member's `encoding-type` and `encoding-version`.
ENCODINGS: dict[tuple[str, str], Encoding] = {
    ("array", "0.2.0"): ArrayColumn,
    ("string-array", "0.2.0"): StringColumn,
    ("packed-strings", "0.1.0"): PackedColumn,
    ("categorical", "0.2.0"): CategoricalColumn,
    ("nullable-integer", "0.1.0"): NullableColumn,
    ("nullable-boolean", "0.1.0"): NullableColumn,
    ("nullable-string-array", "0.1.0"): NullableStringColumn,
    ("list", "0.1.0"): ListColumn,
    ("vector", "0.1.0"): VectorColumn,
    ("csr_matrix", "0.1.0"): SparseColumn,
    ("csc_matrix", "0.1.0"): SparseColumn,
    # Records in version 2 of the format. In version 3 they are an array.
    ("rec-array", "0.2.0"): records,
}


def columns_in(member: Member, name: str) -> dict[str, Column]:
    """The columns that a member of `column-order` holds, by name."""
    encoding, version = member.text_attribute("encoding-type"), member.text_attribute("encoding-version")
    if encoding is None:
        # A dataset that a user added or replaced.
        encoding, version = "string-array" if member.holds_text else "array", None
    found = (each for (own, known), each in ENCODINGS.items() if own == encoding and version in (None, known))
    if (reader := next(found, None)) is None:
        raise too_new(member.source.location, f"the encoding {encoding!r}, version {version!r}, in {member.path!r}")
    if encoding == "array" and member.text_attribute("time_type"):
        return TimeColumn.columns_in(member, name)
    if encoding == "array" and member.dataset.dtype.names:
        return records.columns_in(member, name)
    return reader.columns_in(member, name)


def encoding_of(column_type: ColumnType) -> type[Column]:
    """The class whose static methods join, pick and split cells of this type, whichever files they came from."""
    if isinstance(column_type, TextType):
        return CategoricalColumn if column_type.is_category else StringColumn
    if isinstance(column_type, TimeType):
        return TimeColumn
    if isinstance(column_type, ListType):
        return ListColumn
    return NullableColumn if column_type.is_nullable else ArrayColumn
