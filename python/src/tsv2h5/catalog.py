"""Reads a file's structure: its rows, and the columns that its root lists."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import h5py

from .encodings import Column, columns_in
from .errors import DamagedFileError, FormatError, too_new
from .member import Member
from .narrowing import undo_narrowing
from .source import Source

NEWEST_FORMAT = 3
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# The index that names a table's rows. A transposed table's rows are variables.
ANNDATA_INDEXES = {"obs/_index", "var/_index"}
# The sizes of an address and of a length that heap.py assumes.
USUAL_SIZES = (8, 8)


@dataclass(frozen=True)
class Catalog:
    rows: int
    columns: dict[str, Column]
    # What the conversion was told to take for gaps, beside the usual tokens.
    null_tokens: Sequence[str]


def read_catalog(source: Source, names: Sequence[str] | None, *, is_direct: bool) -> Catalog:
    """Gives the file's columns among these names, or all. With `is_direct` it also finds their chunks."""
    with opened(source) as file:
        version = file.attrs.get("tsv2h5_format")
        if version is None:
            raise FormatError(f"{source.location!r} is an HDF5 file, but not one that tsv2h5 wrote: read it with h5py.")
        if version > NEWEST_FORMAT:
            raise too_new(source.location, f"format version {version}")
        # A user block moves every address.
        is_usual = file.userblock_size == 0 and file.id.get_create_plist().get_sizes() == USUAL_SIZES
        root = Member(source, file, is_direct and is_usual)
        nul_symbol = root.text_attribute("nul_symbol")
        if nul_symbol is not None and len(nul_symbol) != 1:
            raise source.damaged("its attribute nul_symbol is not one character")
        converted_rows = sum(entry["rows"] for entry in json.loads(file.attrs["sources"]))
        root = replace(root, converted_rows=converted_rows, nul_symbol=nul_symbol)
        columns = _columns(root, names)

        # Rows that were appended to every column count, even where NROWS was left as it was.
        rows = max([int(file.attrs["NROWS"]), *(column.rows for column in columns.values())])
        for name, column in columns.items():
            if column.rows != rows:
                raise source.damaged(f"{name!r} has {column.rows} rows, where the table has {rows}")
        if names is not None:
            columns = {name: columns[name] for name in names if name in columns}
        settings = json.loads(root.text_attribute("settings") or "{}")
        columns = undo_narrowing(columns, settings, lambda: _source_positions(root))
        return Catalog(rows, columns, settings.get("nulls", ()))


@contextmanager
def opened(source: Source) -> Iterator[h5py.File]:
    """Opens a file in h5py, and turns the many errors that h5py has for a broken structure into one."""
    try:
        with source.open_hdf5() as file:
            yield file
    except (DamagedFileError, FormatError):
        raise
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        # The system's own errors, such as a refused permission or a lock, say nothing about the file's bytes.
        if isinstance(error, OSError) and (error.errno is not None or type(error) is not OSError):
            raise
        if not _starts_as_hdf5(source):
            raise FormatError(f"{source.location!r} is not an HDF5 file: `tsv2h5 convert` makes one.") from error
        raise source.damaged(f"its structure cannot be read ({error})") from error


def _starts_as_hdf5(source: Source) -> bool:
    if source.size < len(HDF5_SIGNATURE):
        return False
    buffer, start = source.window(0, len(HDF5_SIGNATURE))
    return buffer[start : start + len(HDF5_SIGNATURE)] == HDF5_SIGNATURE


def _columns(root: Member, names: Sequence[str] | None) -> dict[str, Column]:
    """Opens the members with these names, and at most one more, since a wide table has thousands."""
    paths = _member_paths(root)
    wanted = list(paths) if names is None else [name for name in names if name in paths]
    if names is not None and len(wanted) < len(names):
        # The other names may be fields of records, which are a file's first member.
        wanted += list(paths)[:1]
    columns: dict[str, Column] = {}
    for name in dict.fromkeys(wanted):
        columns.update(columns_in(root.child(paths[name]), name))
    return columns


def _source_positions(root: Member) -> dict[str, int]:
    """Each column's position in the source, from 1, by its name. A matrix gives its own columns."""
    columns = _columns(replace(root, is_direct=False), None)
    # An index that anndata needed, and that the source did not have.
    columns.pop("_index", None)
    names = [own for name, column in columns.items() for own in column.labels or [name]]
    return dict(zip(names, root.node.attrs["source-columns"].tolist(), strict=False))


def _member_paths(root: Member) -> dict[str, str]:
    """The path of each member of `column-order`, by the name that a row gives it."""
    listed = [path.decode() if isinstance(path, bytes) else str(path) for path in root.node.attrs["column-order"]]
    names = {path: path.rpartition("/")[2] for path in listed}
    for index in ANNDATA_INDEXES & names.keys():
        # anndata fixes the index's name, so an attribute holds the column's own.
        names[index] = root.child(index).text_attribute("source_name") or "_index"
    paths: dict[str, str] = {}
    for path, name in names.items():
        # Under anndata, a column of obs may be called X, as the matrix is. It then goes by its path.
        paths[path if name in paths or name in names else name] = path
    return paths
