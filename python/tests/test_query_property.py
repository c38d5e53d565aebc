"""Random predicates give the same rows from `filter`, DuckDB and polars as from Parquet, before and after edits.

The columns mostly rise with the row, so that bounds rule out most chunks and a wrong bound loses rows.
"""

import operator
import random
import shutil
from datetime import date, datetime, timedelta, timezone
from functools import reduce

import h5py
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import csv, parquet
from support import convert, duckdb_connection

import tsv2h5

# Several chunks of every column, the last of them short.
ROWS = 270_000
PREDICATES_IN_A_RUN = 6
TYPES = "--type huge=uint64 --type single=float32 --type day=date --type at=timestamp --type utc=timestamp"
TYPES += " --type fine=timestamp"
GROUPS = "--type count=nullable-int16 --type flag=nullable-bool --type kind=category"
LAYOUTS = [
    f"--compact {TYPES}",
    f"{TYPES} {GROUPS}",
    f"--compress gzip:1 --strings packed {TYPES} {GROUPS}",
    f"--compress gzip:1 --strings fixed {TYPES}",
    f"--records {TYPES}",
]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
OPERATORS["!="] = operator.ne


def source_table():
    row, noise = np.arange(ROWS), np.random.default_rng(1).integers(0, 50, ROWS)
    # Some chunks have no gap, some have a few, and some have nothing else.
    gaps = (row > 60_000) & (row < 140_000) | (row > 200_000) & (noise == 0)
    seconds = np.datetime64("2024-01-01", "s") + row * 7
    return pa.table(
        {
            "row": row,
            "long": (row - 100_000) * 2**45 + noise,
            "huge": row.astype(np.uint64) * np.uint64(2**44) + np.uint64(2**63),
            "count": pa.array(row // 100 + noise + 1, mask=gaps),
            "double": pa.array(np.where(row == 5, np.inf, row / 4 - 1000.125), mask=gaps),
            "single": pa.array((row // 8 + 0.5).astype(np.float32), mask=np.roll(gaps, 70_000)),
            "late": row > 250_000,
            "flag": pa.array(row > 150_000, mask=gaps),
            "day": pa.array(seconds.astype("datetime64[D]"), mask=gaps),
            "at": pa.array(seconds, mask=gaps),
            "utc": pa.array(seconds, pa.timestamp("s", "UTC")),
            "fine": pa.array(seconds + noise.astype("timedelta64[ns]"), mask=np.roll(gaps, 9)),
            "kind": np.array(["", "bus", "tram", "zeppelin", "ñ"])[row // 55_000],
            "name": np.char.add("n", (row + noise).astype(str)),
        }
    )


def as_tsv(table):
    sink = pa.BufferOutputStream()
    csv.write_csv(table, sink, csv.WriteOptions(delimiter="\t", quoting_style="none"))
    return sink.getvalue().to_pybytes().decode()


def edited(table, path):
    """Moves cells to chunks whose bounds rule them out, in the file through h5py, and in the table."""
    chooser, order = random.Random(1), np.arange(ROWS)
    pairs = [(chooser.randrange(ROWS), chooser.randrange(ROWS)) for _ in range(3)]
    with h5py.File(path, "r+") as file:
        members = {name: file[name] for name in file.attrs["column-order"] if name not in ("row", "name")}
        for member in members.values():
            is_group = isinstance(member, h5py.Group)
            for dataset in [member[own] for own in member if own != "categories"] if is_group else [member]:
                for target, origin in pairs:
                    cell = dataset[origin]
                    if dataset.dtype.names:
                        cell["row"], cell["name"] = dataset[target]["row"], dataset[target]["name"]
                    dataset[target] = cell
    for target, origin in pairs:
        order[target] = order[origin]
    moved = table.take(order)
    return pa.table({name: (table if name in ("row", "name") else moved)[name] for name in table.column_names})


@pytest.fixture(scope="module")
def source():
    table = source_table()
    return table, as_tsv(table)


@pytest.fixture(scope="module", params=LAYOUTS, ids=lambda flags: flags.split(" --type")[0])
def files(request, source, tmp_path_factory):
    """The output and its Parquet, as converted and as edited."""
    (table, text), folder = source, tmp_path_factory.mktemp("queries")
    # Without a nullable type, booleans with gaps are text.
    left_out = [] if "--compact" in request.param or "nullable-bool" in request.param else ["flag"]
    table = table.drop_columns(left_out)
    if "--compact" in request.param:
        kinds = pa.array([kind or None for kind in table["kind"].to_pylist()])
        table = table.set_column(table.column_names.index("kind"), "kind", kinds)
    flags = f"{request.param} --select {','.join(table.column_names)}"
    path, copy = convert(folder / "a.h5", text, flags), folder / "edited.h5"
    shutil.copy(path, copy)
    pairs = []
    for output, expected in ((path, table), (copy, edited(table, copy))):
        # With no statistics, Parquet's readers look at every row.
        parquet.write_table(expected, output.with_suffix(".parquet"), write_statistics=False)
        pairs.append((tsv2h5.open(output), output.with_suffix(".parquet"), expected))
    return pairs


def constant_for(column, chooser):
    """One of the column's values, often at the edge of a chunk, or one a little off."""
    edges = [0, ROWS - 1, *(multiple * 8192 - back for multiple in (1, 8, 16, 24, 32) for back in (0, 1))]
    row = chooser.choice([chooser.choice(edges), chooser.randrange(ROWS)])
    cell = column[row] if column[row].is_valid else column.drop_null()[row % 1000]
    value = (cell.cast(pa.timestamp("us"), safe=False) if cell.type == pa.timestamp("ns") else cell).as_py()
    if isinstance(value, datetime):
        value += timedelta(microseconds=chooser.choice([0, 0, -1, 500_000]))
        return value.astimezone(timezone(timedelta(hours=chooser.choice([0, -5])))) if value.tzinfo else value
    if isinstance(value, date | bool):
        return value
    return value + chooser.choice(["", "", "a"] if isinstance(value, str) else [0, 0, 1])


def predicate_on(table, chooser):
    name = chooser.choice(table.column_names)
    kind = chooser.choice([*OPERATORS, "in", "not in", "is null", "is not null"])
    # DuckDB fails to pass a set of integers past 63 bits to any Arrow source.
    kind = "<" if name == "huge" and kind in ("in", "=") else kind
    constants = [constant_for(table[name], chooser) for _ in range(2)]
    return name, kind, constants if "in" in kind.split() else constants[0]


def as_sql(name, kind, value):
    def literal(own):
        if isinstance(own, datetime):
            return f"{'timestamptz' if own.tzinfo else 'timestamp'} '{own.isoformat()}'"
        return str(own) if isinstance(own, int) else f"'{own}'"

    if kind.startswith("is"):
        return f'"{name}" {kind}'
    return f'"{name}" {kind} ' + (f"({', '.join(map(literal, value))})" if "in" in kind else literal(value))


def in_utc(value):
    return value.astimezone(timezone.utc) if getattr(value, "tzinfo", None) else value


def as_polars(name, kind, value):
    column = pl.col(name)
    if kind.startswith("is"):
        return column.is_null() if kind == "is null" else column.is_not_null()
    if "in" in kind:
        matches = column.eq(in_utc(value[0])) | column.is_between(*[pl.lit(in_utc(value[1]))] * 2)
        matches = column.is_in(value) if name in ("row", "long", "kind", "name", "day") else matches
        return matches if kind == "in" else ~matches
    return OPERATORS[kind](column, in_utc(value))


def as_filter(table, name, kind, value):
    if kind.startswith("is"):
        return name, "in" if kind == "is null" else "not in", pa.nulls(1, table[name].type)
    # pyarrow gives a Python integer the type int64, and finds no time of another unit in a set.
    if name == "huge":
        return name, kind, pa.array(value, pa.uint64()) if "in" in kind else pa.scalar(value, pa.uint64())
    if "in" in kind and isinstance(value[0], datetime):
        return name, kind, [in_utc(own).replace(microsecond=0) for own in value]
    return name, kind, in_utc(value)


def assert_same_rows(ours, theirs, expected, chooser):
    alternatives = [
        [predicate_on(expected, chooser) for _ in range(chooser.choice([1, 1, 2]))]
        for _ in range(chooser.choice([1, 1, 2]))
    ]
    is_negated = chooser.random() < 0.2

    filters = [[as_filter(expected, *predicate) for predicate in each] for each in alternatives]
    filters = ~parquet.filters_to_expression(filters) if is_negated else filters
    wanted = parquet.read_table(theirs, columns=["row"], filters=filters)["row"]
    assert ours.filter(filters).to_dataset().to_table(["row"])["row"].equals(wanted), filters

    where = " or ".join(" and ".join(as_sql(*predicate) for predicate in each) for each in alternatives)
    query = f'select "row" from {{}} where {"not" * is_negated} ({where}) order by 1'
    with duckdb_connection() as database:
        database.sql("set TimeZone = 'America/New_York'")
        database.register("ours", ours.to_dataset())
        got, wanted = (database.sql(query.format(name)).fetchnumpy()["row"] for name in ("ours", f"'{theirs}'"))
    assert np.array_equal(got, wanted), query

    each_of = [reduce(operator.and_, [as_polars(*predicate) for predicate in each]) for each in alternatives]
    condition = ~reduce(operator.or_, each_of) if is_negated else reduce(operator.or_, each_of)
    frames = ours.to_polars(), pl.scan_parquet(theirs)
    got, wanted = (frame.filter(condition).select("row").collect() for frame in frames)
    assert got.equals(wanted), condition


def test_every_cell_reaches_arrow(files):
    for ours, _, expected in files:
        assert ours.to_arrow().cast(expected.schema).equals(expected)


@given(seed=st.integers(0, 2**32))
def test_predicates_give_the_rows_that_they_give_on_parquet(files, seed):
    chooser = random.Random(seed)
    for _ in range(PREDICATES_IN_A_RUN):
        for each in files:
            assert_same_rows(*each, chooser)
