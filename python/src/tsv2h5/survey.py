"""Looks at each file of a table when it is opened, to count the rows and settle the columns."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from .catalog import read_catalog
from .encodings import TextType
from .errors import MissingColumnsWarning
from .field import Field
from .locations import File
from .matching import Schemas, Stored, check_names, describe_missing, match_fields
from .partitions import filled_from_folders, partition_fields, values_in
from .parts import Parts
from .source import Source
from .threads import map_files

# How much of a column is read at opening, where only its cells can show whether it fits the table's type.
TRIAL_BYTES = 1 << 20

Schema = tuple[tuple[str, Stored], ...]


class Surveyed(NamedTuple):
    file: File
    rows: int
    schema: Schema


class UnknownColumnError(ValueError):
    """A name in `columns=` that no file has."""


def survey(files: Sequence[File], names: Sequence[str] | None, source_column: str | None) -> Parts:
    if names is not None and source_column is not None and source_column not in names:
        names = [*names, source_column]
    surveyed = _read_schemas(files, names)
    # A file with no rows adds nothing to a table that has some, and its types are only guesses.
    counted = [each for each in surveyed if each.rows > 0] or surveyed
    sources = [each.file.source for each in counted]

    schemas = _distinct_schemas(counted)
    if names is None:
        check_names(schemas)
    folders = [values_in(each.file.folders) for each in counted]
    lackers = _lackers(counted, {key for own in folders for key in own if any(key in one for one in schemas.values())})
    filled = {name for name, parts in lackers.items() if all(name in folders[part] for part in parts)}
    stored = match_fields(schemas, filled)
    for name, parts in lackers.items():
        stored[name] = filled_from_folders(stored[name], {part: folders[part].get(name, "") for part in parts}, sources)
    _try_doubtful_columns(counted, stored)

    partitions = partition_fields(folders)
    fields = stored | {key: field for key, field in partitions.items() if key not in stored}
    if source_column is not None:
        if source_column in fields:
            raise ValueError(f"the table already has a column {source_column!r}: give source_column another name")
        fields[source_column] = Field.of_constants(source_column, TextType(), [each.location for each in sources])

    if names is not None:
        fields = _chosen(fields, names, sources[0])
    elif warning := describe_missing(schemas, [name for name in stored if name not in filled]):
        # At the line that called `open`.
        warnings.warn(warning, MissingColumnsWarning, stacklevel=3)
    return Parts(sources, [each.rows for each in counted], fields)


def _read_schemas(files: Sequence[File], names: Sequence[str] | None) -> list[Surveyed]:
    def read(source: Source) -> tuple[int, Schema]:
        catalog = read_catalog(source, names, is_direct=False)
        return catalog.rows, tuple(
            (name, Stored(own.type, own.row_bytes, tuple(own.labels), own.units))
            for name, own in catalog.columns.items()
        )

    # Most files have the same columns, and share one copy of them.
    shared: dict[Schema, Schema] = {}
    return [
        Surveyed(file, rows, shared.setdefault(schema, schema))
        for file, (rows, schema) in zip(files, map_files(read, [file.source for file in files]), strict=True)
    ]


def _lackers(surveyed: Sequence[Surveyed], names: Iterable[str]) -> dict[str, list[int]]:
    """The numbers of the files that lack each of these columns."""
    return {name: [part for part, each in enumerate(surveyed) if name not in dict(each.schema)] for name in names}


def _distinct_schemas(surveyed: Sequence[Surveyed]) -> Schemas:
    first_files: dict[Schema, str] = {}
    for each in surveyed:
        first_files.setdefault(each.schema, each.file.source.location)
    return {location: dict(schema) for schema, location in first_files.items()}


def _try_doubtful_columns(surveyed: Sequence[Surveyed], fields: Mapping[str, Field]) -> None:
    """Reads the first rows of each column that may not fit its field, so that most errors come at opening."""
    doubtful = {
        each.file.source: names
        for each in surveyed
        if each.rows > 0
        and (names := [name for name, own in each.schema if fields[name].may_refuse(own.type, own.labels, own.units)])
    }

    def read_first_rows(source: Source) -> None:
        catalog = read_catalog(source, doubtful[source], is_direct=True)
        for name, column in catalog.columns.items():
            rows = min(catalog.rows, max(1, TRIAL_BYTES // column.row_bytes))
            fields[name].stored_column(source, catalog).read(0, rows)

    list(map_files(read_first_rows, list(doubtful)))


def _chosen(fields: Mapping[str, Field], names: Sequence[str], first: Source) -> dict[str, Field]:
    for name in names:
        if name not in fields:
            known = {*read_catalog(first, None, is_direct=False).columns, *fields}
            nearest = ", ".join(map(repr, get_close_matches(name, known, n=5, cutoff=0)))
            raise UnknownColumnError(f"{first.location!r} has no column {name!r}. The nearest are {nearest}.")
    return {name: fields[name] for name in names}
