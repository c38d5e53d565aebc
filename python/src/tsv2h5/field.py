"""A column of the whole table, and how each file gives its cells."""

import builtins
import json
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from .adapters import ConstantColumn, ReorderedMatrix, UnitlessColumn, UntypedColumn, may_be_untyped, widened
from .catalog import Catalog
from .encodings import Column, ColumnType, Constant, NumberType, TimeType, encoding_of
from .errors import FormatError, mismatch
from .source import Source
from .units import Units, in_order

UNIT_REMEDIES = "open the files apart, or leave the column out of columns=[...]"


def type_remedies(one: ColumnType, other: ColumnType) -> str:
    """What to do about two files that store a column in types which cannot be joined."""
    if isinstance(one, TimeType) and isinstance(other, TimeType):
        return "Give every time a zone, such as Z or +01:00, and convert again; or leave it out of columns=[...]"
    return "Convert both with the same --type or --schema, or leave it out of columns=[...]"


@dataclass(frozen=True)
class Field:
    name: str
    # One that holds the cells of every file.
    type: ColumnType
    row_bytes: int
    # The file that errors name as the reason for the type.
    typed_by: str = ""
    # A matrix's names for its columns. They may be many, so they are here only if some file lacks or reorders them,
    # or they have units.
    labels: Sequence[str] = ()
    units: Units = ()
    # The first file that has each unit, by its place in `units`.
    units_by: Mapping[int, str] = field(default_factory=dict)
    # For a column that no file stores, such as a partition, its value in each file.
    constants: Sequence[Constant] | None = None
    # For a column that only some files store, the value that each other one takes from its folder, by its number.
    folder_values: Mapping[int, Constant] = field(default_factory=dict)

    @staticmethod
    def of_constants(name: str, column_type: ColumnType, constants: Sequence[Constant]) -> "Field":
        # Eight bytes hold a number, or a reference to a file's one string.
        return Field(name, column_type, row_bytes=8, constants=constants)

    @property
    def encoding(self) -> builtins.type[Column]:
        """Its static methods serve for the cells of every file."""
        return encoding_of(self.type)

    def constant_column(self, part: int, rows: int) -> Column:
        """The column of a file that does not store it."""
        value = self.folder_values.get(part) if self.constants is None else self.constants[part]
        return ConstantColumn(value, self.type, rows, self.labels)

    def stored_column(self, source: Source, catalog: Catalog) -> Column:
        """A file's own column, made to give the table's type."""
        column = catalog.columns[self.name]
        if self.labels and tuple(column.labels) != self.labels:
            column = ReorderedMatrix(column, self.labels)
        misfit = partial(self._misfit, source, column.type)
        if may_be_untyped(column.type, self.type):
            return UntypedColumn(column, self.type, catalog.null_tokens, misfit)
        if places := self._lacking_units(column.units):
            column = UnitlessColumn(column, places, partial(self._plain_number, source))
        return widened(column, self.type, misfit)

    def may_refuse(self, stored: ColumnType, labels: Sequence[str], units: Units) -> bool:
        """Whether a file that stores the column so may have a cell that the table's column cannot hold."""
        if self._lacking_units(in_order(units, labels, self.labels)):
            return True
        if isinstance(self.type, NumberType) and isinstance(stored, NumberType):
            return self.type.may_round(stored)
        return may_be_untyped(stored, self.type)

    def _lacking_units(self, own: Units) -> list[int]:
        return [place for place in self.units_by if not own or own[place] is None]

    def _plain_number(self, source: Source, place: int, cell: object) -> FormatError:
        name, unit = self.labels[place] if self.labels else self.name, self.units[place]
        return mismatch(
            self.units_by[place],
            source.location,
            f"{name!r} is in {unit!r} in the first, and has no unit in the second's {reprlib.repr(str(cell))}. "
            "If that is in the same unit, convert both with a --schema whose field has "
            f'"unit": {json.dumps(unit, ensure_ascii=False)} and "bareNumber": true. Otherwise {UNIT_REMEDIES}',
        )

    def _misfit(self, source: Source, stored: ColumnType, cell: object) -> FormatError:
        own = replace(self.type, is_nullable=False) if isinstance(self.type, NumberType) else self.type
        return mismatch(
            self.typed_by,
            source.location,
            f"{self.name!r} is {own} in the first and {stored} in the second, whose {reprlib.repr(str(cell))} "
            f"{own} cannot hold. {type_remedies(own, stored)}",
        )
