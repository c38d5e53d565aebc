"""Matches the columns of a table's files by name, and finds a type for each. It reads no file."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from .adapters import may_be_untyped
from .encodings import ColumnType
from .errors import mismatch
from .field import UNIT_REMEDIES, Field, type_remedies
from .units import Units, in_order

# The most names that a message lists.
NAMES_SHOWN = 8


class Stored(NamedTuple):
    """What a file says of one of its columns."""

    type: ColumnType
    row_bytes: int
    labels: tuple[str, ...]
    units: Units


# Each different set of columns in a table, by the location of the first file that has it.
Schemas = Mapping[str, Mapping[str, Stored]]


def check_names(schemas: Schemas) -> None:
    """Each file must share more than half of the names of whichever is narrower, it or the first file."""
    (first, expected), *others = schemas.items()
    for location, schema in others:
        shared = expected.keys() & schema.keys()
        if 2 * len(shared) <= min(len(expected), len(schema)):
            only_first, only_second = ([name for name in each if name not in shared] for each in (expected, schema))
            raise mismatch(
                first,
                location,
                f"only the first has {_listed(only_first)}, and only the second has {_listed(only_second)}. "
                "Give columns=[...] to choose those to read, or open the files apart",
            )


def describe_missing(schemas: Schemas, names: Sequence[str]) -> str | None:
    """The warning for columns that only some files have, if there are any."""
    partial = [name for name in names if any(name not in schema for schema in schemas.values())]
    if not partial:
        return None
    example = next(location for location, schema in schemas.items() if partial[0] not in schema)
    return (
        f"Only some files have {_listed(partial)}, so the rows of the others have gaps there: {example!r} lacks "
        f"{partial[0]!r}. Give columns=[...] to choose the columns, with no warning."
    )


def match_fields(schemas: Schemas, filled: Container[str]) -> dict[str, Field]:
    """Every column, in the order in which they first appear. Those that are `filled` get no gaps for a file's lack."""
    holders: dict[str, dict[str, Stored]] = {}
    for location, schema in schemas.items():
        for name, stored in schema.items():
            holders.setdefault(name, {})[location] = stored
    return {
        name: _field(name, columns, len(columns) < len(schemas) and name not in filled)
        for name, columns in holders.items()
    }


def _field(name: str, columns: Mapping[str, Stored], is_missing_somewhere: bool) -> Field:
    types = {stored.type for stored in columns.values()}
    # These follow the other files' type. Their cells are checked when they are read.
    untyped = {own for own in types if any(may_be_untyped(own, other) for other in types)}
    typed = {location: stored for location, stored in columns.items() if stored.type not in untyped}
    column_type, typed_by = _joined_type(name, typed)
    labels = _first_labels(name, typed)
    units, units_by = _joined_units(name, labels, typed)
    needs_labels = is_missing_somewhere or bool(units) or any(stored.labels != labels for stored in typed.values())
    return Field(
        name,
        column_type.with_gaps() if untyped or is_missing_somewhere else column_type,
        max(stored.row_bytes for stored in typed.values()),
        typed_by,
        labels if needs_labels else (),
        units,
        units_by,
    )


def _joined_units(name: str, labels: Sequence[str], columns: Mapping[str, Stored]) -> tuple[Units, dict[int, str]]:
    """The units, and the first file that has each, by its place. A file that lacks one is checked when it is read."""
    units: dict[int, str] = {}
    units_by: dict[int, str] = {}
    for location, stored in columns.items():
        for place, unit in enumerate(in_order(stored.units, stored.labels, labels)):
            if unit is None:
                continue
            first = units_by.setdefault(place, location)
            if units.setdefault(place, unit) != unit:
                own = labels[place] if labels else name
                difference = f"{own!r} is in {units[place]!r} in the first and {unit!r} in the second"
                raise mismatch(first, location, f"{difference}. {UNIT_REMEDIES.capitalize()}")
    return (tuple(map(units.get, range(len(labels) or 1))) if units else ()), units_by


def _joined_type(name: str, columns: Mapping[str, Stored]) -> tuple[ColumnType, str]:
    """The type that holds them all, and the last file that widened it."""
    typed_by = next(iter(columns))
    column_type = columns[typed_by].type
    for location, stored in columns.items():
        joined = column_type if stored.type == column_type else column_type.joined(stored.type)
        if joined is None:
            difference = f"{name!r} is {columns[typed_by].type} in the first and {stored.type} in the second"
            raise mismatch(typed_by, location, f"{difference}. {type_remedies(column_type, stored.type)}")
        if joined != column_type:
            column_type, typed_by = joined, location
    return column_type, typed_by


def _first_labels(name: str, columns: Mapping[str, Stored]) -> tuple[str, ...]:
    """A matrix's names for its columns. Other files may have them in another order, unless one is repeated."""
    first = next(iter(columns))
    labels = columns[first].labels
    distinct = set(labels)
    for location, stored in columns.items():
        if stored.labels != labels and (len(distinct) < len(labels) or set(stored.labels) != distinct):
            difference = f"the columns of the matrix {name!r} have other names"
            raise mismatch(first, location, f"{difference}. Leave it out of columns=[...], or open the files apart")
    return labels


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(repr, names[:NAMES_SHOWN]))
    return shown if len(names) <= NAMES_SHOWN else f"{shown} and {len(names) - NAMES_SHOWN:,} more"
