"""Turns `key=value` folders into columns."""

import re
from collections.abc import Sequence
from decimal import Decimal
from urllib.parse import unquote

import numpy as np

from .encodings import ColumnType, Constant, NumberType, TextType
from .field import Field
from .spelling import BOOLEANS, GAP_TOKENS

# Hive's folder for rows that have no value.
DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Neither has a plus sign or a leading zero, which a number would lose.
INTEGER = re.compile(r"0|-?[1-9][0-9]*")
NUMBER = re.compile(r"-?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]{1,4})?|inf|infinity)", re.IGNORECASE)


def partition_fields(folders_of_files: Sequence[Sequence[str]]) -> dict[str, Field]:
    """A column for each key, in the order in which the keys first appear."""
    values_of_files = [_values_in(folders) for folders in folders_of_files]
    keys = dict.fromkeys(key for values in values_of_files for key in values)
    return {key: _field(key, [values.get(key, "") for values in values_of_files]) for key in keys}


def _values_in(folders: Sequence[str]) -> dict[str, str]:
    pairs = [folder.split("=", 1) for folder in folders if folder.find("=") > 0]
    return {unquote(key): "" if value == DEFAULT_PARTITION else unquote(value) for key, value in pairs}


def _field(key: str, texts: Sequence[str]) -> Field:
    column_type, values = _infer(set(texts))
    return Field.of_constants(key, column_type, [values.get(text) for text in texts])


def _infer(texts: set[str]) -> tuple[ColumnType, dict[str, Constant]]:
    """The type that `convert` gives a column of these cells, and the value of each that is no gap in that type."""
    filled = texts - GAP_TOKENS
    has_gaps = filled != texts
    if not has_gaps and all(INTEGER.fullmatch(text) and -(2**63) <= int(text) < 2**63 for text in texts):
        return NumberType(np.dtype(np.int64)), {text: int(text) for text in texts}
    if filled and all(map(_is_exact_float, filled)) and len(set(map(float, filled))) == len(filled):
        return NumberType(np.dtype(np.float64)), {text: float(text) for text in filled}
    if all(text.lower() in BOOLEANS for text in texts):
        return NumberType(np.dtype(bool)), {text: BOOLEANS[text.lower()] for text in texts}
    return TextType(), {text: text for text in texts}


def _is_exact_float(text: str) -> bool:
    """Whether it is a number whose digits come back from a float64."""
    if INTEGER.fullmatch(text):
        return abs(int(text)) <= 2**53
    return NUMBER.fullmatch(text) is not None and Decimal(repr(float(text))) == Decimal(text)
