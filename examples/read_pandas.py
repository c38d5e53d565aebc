"""Rows of an output as a pandas DataFrame, with h5py alone: python read_pandas.py FILE.h5 [START STOP]

It reads all but sparse matrices, which anndata reads, and files made with --records, which pandas.read_hdf reads.
"""

import sys

import h5py
import numpy as np
import pandas as pd

TIME_UNITS = {"days": "D", "seconds": "s", "milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}


def read_runs(offsets: h5py.Dataset, read, start: int, stop: int) -> list:
    """Each row's run of items, where `read(first, end)` gives the items of them all."""
    edges = offsets[start : stop + 1].tolist()
    items = read(edges[0], edges[-1])
    return [items[a - edges[0] : b - edges[0]] for a, b in zip(edges, edges[1:])]


def read_packed(offsets: h5py.Dataset, text: h5py.Dataset, start: int, stop: int) -> list[str]:
    return [cell.decode("utf-8") for cell in read_runs(offsets, lambda a, b: text[a:b].tobytes(), start, stop)]


def read_lists(group: h5py.Group, start: int, stop: int) -> list:
    values = group["VALUES"]

    def read(a: int, b: int):
        return read_packed(values["OFFSETS"], values["CHARS"], a, b) if isinstance(values, h5py.Group) else values[a:b]

    cells = read_runs(group["OFFSETS"], read, start, stop)
    present = group["MASK"][start:stop] if "has_gaps" in group.attrs else [True] * len(cells)
    return [cell if is_present else None for cell, is_present in zip(cells, present)]


def read_text(member: h5py.Dataset | h5py.Group, start: int, stop: int) -> list[str | None]:
    if member.attrs["encoding-type"] == "packed-strings":
        cells = read_packed(member["offsets"], member["bytes"], start, stop)
    else:
        cells = (member["values"] if isinstance(member, h5py.Group) else member).asstr()[start:stop]
    return [cell or None for cell in cells] if "empty_is_missing" in member.attrs else cells


def read_column(member: h5py.Dataset | h5py.Group, start: int, stop: int):
    encoding = member.attrs["encoding-type"]
    if encoding in ("string-array", "packed-strings", "nullable-string-array"):
        return read_text(member, start, stop)
    if encoding == "list":
        return read_lists(member, start, stop)
    if encoding == "vector":
        return [None if np.isnan(row).all() else row for row in member[start:stop]]
    if encoding == "categorical":
        return pd.Categorical.from_codes(member["codes"][start:stop], member["categories"].asstr()[:])
    if encoding in ("nullable-integer", "nullable-boolean"):
        nullable = pd.arrays.IntegerArray if encoding == "nullable-integer" else pd.arrays.BooleanArray
        return nullable(member["values"][start:stop], member["mask"][start:stop])
    if encoding != "array":
        raise ValueError(f"this recipe does not read {member.name}, a {encoding}: use the Python package tsv2h5")
    if "time_type" in member.attrs:
        unit = TIME_UNITS[member.attrs["units"].split()[0]]
        times = member[start:stop].view(f"datetime64[{unit}]")
        return pd.DatetimeIndex(times).tz_localize(member.attrs.get("timezone"))
    return member[start:stop]


def read_frame(path: str, start: int = 0, stop: int | None = None) -> pd.DataFrame:
    with h5py.File(path, "r") as file:
        start, stop, _ = slice(start, stop).indices(file.attrs["NROWS"])
        columns = []
        for name in file.attrs["column-order"]:
            member = file[name]
            if isinstance(member, h5py.Dataset) and member.ndim == 2 and member.attrs["encoding-type"] != "vector":
                names = file[member.attrs.get("column_names", "var/_index")].asstr()[:]
                columns.extend(zip(names, member[start:stop].T))
            else:
                columns.append((name, read_column(member, start, stop)))
    # Not a dict: the names of a matrix's columns may repeat.
    return pd.concat([pd.Series(cells, pd.RangeIndex(start, stop), name=name) for name, cells in columns], axis=1)


if __name__ == "__main__":
    print(read_frame(sys.argv[1], *map(int, sys.argv[2:])))
