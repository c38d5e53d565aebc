"""Turns `key=value` folders into columns, and into the cells of files that lack a column which others hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from .encodings import ColumnType, Constant, TimeType
from .errors import mismatch
from .field import Field
from .inference import infer
from .source import Source
from .spelling import read_as

# Hive's folder for rows that have no value.
DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def values_in(folders: Sequence[str]) -> dict[str, str]:
    pairs = [folder.split("=", 1) for folder in folders if folder.find("=") > 0]
    return {unquote(key): "" if value == DEFAULT_PARTITION else unquote(value) for key, value in pairs}


def partition_fields(values_of_files: Sequence[Mapping[str, str]]) -> dict[str, Field]:
    """A column for each key, in the order in which the keys first appear."""
    keys = dict.fromkeys(key for values in values_of_files for key in values)
    return {key: _field(key, [values.get(key, "") for values in values_of_files]) for key in keys}


def _field(key: str, texts: Sequence[str]) -> Field:
    column_type, values = infer(set(texts))
    return Field.of_constants(key, column_type, [values.get(text) for text in texts])


def filled_from_folders(field: Field, texts: Mapping[int, str], sources: Sequence[Source]) -> Field:
    """`texts` has the folder's value for each file that lacks the column, by the file's number."""
    values: dict[int, Constant] = {}
    for part, text in texts.items():
        try:
            values[part] = read_as(text, field.type)
        except ValueError as error:
            raise mismatch(
                field.typed_by,
                sources[part].location,
                f"{field.name!r} is {field.type} in the first, which cannot hold the {text!r} of the second's folder. "
                "Rename the folder, or give partitions=False",
            ) from error
    return replace(field, type=_holding(field.type, set(values.values())), folder_values=values)


def _holding(column_type: ColumnType, values: set[Constant]) -> ColumnType:
    """A file's times are in the coarsest unit that suits its own cells, so a folder's may need a finer one."""
    if isinstance(column_type, TimeType):
        units = {np.array(value, "datetime64").dtype for value in values - {None}} - {np.dtype("datetime64[D]")}
        if units:
            return replace(column_type, dtype=np.result_type(column_type.dtype, "datetime64[s]", *units))
    return column_type.with_gaps() if None in values else column_type
