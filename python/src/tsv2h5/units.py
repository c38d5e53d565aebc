"""What a column's numbers count, such as `$` or `%`. A matrix has a unit for each of its own columns."""

import json
from collections.abc import Sequence

from .member import Member

# One for each of a matrix's labels, or else just one. It is empty where none has a unit.
Units = tuple[str | None, ...]

OF_COLUMN = "units"
OF_MATRIX = "column_units_json"


def read_units(member: Member, labels: Sequence[str] = ()) -> Units:
    listed = member.text_attribute(OF_MATRIX) if labels else None
    if listed is None:
        unit = member.text_attribute(OF_COLUMN)
        return (unit,) * (len(labels) or 1) if unit else ()
    units = json.loads(listed)
    if not isinstance(units, list) or len(units) != len(labels) or not all(isinstance(u, str | None) for u in units):
        raise member.damaged(f"has an attribute {OF_MATRIX} that does not list a unit for each column")
    return tuple(units)


def in_order(units: Units, labels: Sequence[str], wanted: Sequence[str]) -> Units:
    """A file's units, in the order that the table gives a matrix's columns."""
    if not units or not wanted or tuple(labels) == tuple(wanted):
        return units
    by_label = dict(zip(labels, units, strict=True))
    return tuple(by_label[label] for label in wanted)


def as_attributes(units: Units) -> dict[str, str]:
    """For Arrow and xarray."""
    if len(set(units)) > 1:
        return {OF_MATRIX: json.dumps(units, ensure_ascii=False)}
    return {OF_COLUMN: units[0]} if units and units[0] else {}
