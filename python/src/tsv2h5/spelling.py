"""How `tsv2h5 convert` reads a cell's text, for the few cells that this package must read itself."""

import re

import numpy as np

from .encodings import ColumnType, Constant, NumberType, TextType, TimeType

GAP_TOKENS = frozenset(
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "\\N", "#N/A", "<NA>"]
)
# By their spelling in lower case.
BOOLEANS = {"true": True, "false": False}
# These are read only in a column that is known to hold booleans.
BOOLEAN_WORDS = BOOLEANS | dict.fromkeys(["t", "y", "yes", "1"], True) | dict.fromkeys(["f", "n", "no", "0"], False)

INTEGER = re.compile(r"[-+]?[0-9]+")
FRACTION = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
TIME = re.compile(r"(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?)(Z|([-+]\d\d):?(\d\d)?)?", re.ASCII)


def unpadded(text: str) -> str:
    return text.strip(" \t")


def read_as(text: str, column_type: ColumnType) -> Constant:
    """The cell's value in a column of this type, or None for a gap. It raises ValueError if the cell does not fit."""
    if isinstance(column_type, TextType):
        return text or None
    if (bare := unpadded(text)) in GAP_TOKENS:
        return None
    value: Constant = None
    if isinstance(column_type, TimeType):
        value = _time(bare, column_type.is_utc)
    elif isinstance(column_type, NumberType) and not column_type.row_shape:
        value = _number(bare, column_type.dtype)
    if value is None:
        raise ValueError(f"{column_type} cannot hold {text!r}")
    return value


def _number(text: str, dtype: np.dtype[np.generic]) -> Constant:
    if dtype.kind == "b":
        return BOOLEAN_WORDS.get(text.lower())
    if dtype.kind != "f":
        limits = np.iinfo(dtype.name)
        return int(text) if INTEGER.fullmatch(text) and limits.min <= int(text) <= limits.max else None
    if not FRACTION.fullmatch(text):
        return float(text) if INFINITY.fullmatch(text) else None
    with np.errstate(over="ignore"):
        stored = float(np.array(float(text), dtype))
    return stored if np.isfinite(stored) and (not INTEGER.fullmatch(text) or stored == int(text)) else None


def _time(text: str, is_utc: bool) -> str | None:
    """An ISO time, in UTC if it has a zone, with no more digits than it needs. Only a column in UTC takes zones."""
    parts = TIME.fullmatch(text)
    if parts is None or bool(parts[2]) != is_utc:
        return None
    time = np.array(parts[1], "datetime64")
    if parts[3]:
        time = time - np.timedelta64(60 * int(parts[3]) + int(parts[3][0] + (parts[4] or "0")), "m")
    return str(np.datetime_as_string(time, "auto"))
