"""What a query reads, and that stored bounds never outlive an edit."""

import pickle
import shutil
import subprocess
import sys
from datetime import datetime

import h5py
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest
from support import SAMPLE, convert, convert_all, duckdb_connection, read_with_h5py, tsv_of

import tsv2h5
from tsv2h5.deflated import DeflatedArray

ROWS = 600_000
CHUNK_ROWS = 65_536
LAST_HOUR = datetime(2024, 1, 7, 21, 40)


@pytest.fixture(scope="module")
def rising(tmp_path_factory):
    rows = np.arange(ROWS)
    times = (np.datetime64("2024-01-01", "s") + rows).astype(str)
    lines = (f"{n}\t{at}\t{'abcde'[n // 130_000]}\t{n / 2}\n" for n, at in zip(rows.tolist(), times, strict=True))
    return convert(tmp_path_factory.mktemp("rising") / "a.h5", "n\tat\tkind\tx\n" + "".join(lines), "--compact")


@pytest.fixture
def inflated(monkeypatch):
    """The dataset of each chunk that is inflated."""
    paths, inflate = [], DeflatedArray._inflate_into
    monkeypatch.setattr(
        DeflatedArray, "_inflate_into", lambda own, *rest: paths.append(own.path) or inflate(own, *rest)
    )
    return paths


def sql(table, query):
    with duckdb_connection() as database:
        return database.register("t", table.to_dataset()).sql(query).fetchall()


@pytest.mark.parametrize(
    "total",
    [
        lambda table: sql(table, f"select sum(n) from t where \"at\" >= '{LAST_HOUR}'")[0][0],
        lambda table: table.to_polars().filter(pl.col("at") >= LAST_HOUR).select(pl.sum("n")).collect().item(),
        lambda table: (
            table.to_polars()
            .filter(pl.col("at").is_between(LAST_HOUR, datetime.max))
            .select(pl.sum("n"))
            .collect()
            .item()
        ),
        lambda table: pc.sum(table.filter([("at", ">=", str(LAST_HOUR))]).to_dataset().to_table(["n"])["n"]).as_py(),
    ],
)
def test_a_query_inflates_only_the_chunks_of_its_columns_that_may_match(rising, inflated, total):
    assert total(tsv2h5.open(rising)) == sum(range(ROWS - 3600, ROWS))
    assert sorted(inflated) == ["/at", "/n"]


def test_categories_and_sets_skip_chunks(rising, inflated):
    table = tsv2h5.open(rising)
    assert len(table.filter([("kind", "in", ["a", "z"])])) == 130_000
    # Two of its five chunks, the second of which lies in two pieces.
    assert 2 <= inflated.count("/kind/codes") <= 3
    assert table.to_polars().filter(pl.col("n").is_in([5, 6])).select("n").collect().height == 2
    assert inflated.count("/n") == 1


def test_a_limit_stops_the_scan(rising, inflated):
    table = tsv2h5.open(rising)
    assert table.to_polars().select("n").head(3).collect()["n"].to_list() == [0, 1, 2]
    assert inflated == ["/n"]
    assert table.to_polars().filter(pl.col("n") > 400_000).head(2).collect()["n"].to_list() == [400_001, 400_002]
    assert table.to_polars().head(5).filter(pl.col("n") > 2).collect()["n"].to_list() == [3, 4]


def test_a_process_ends_although_a_scan_was_left_unfinished(rising):
    script = """
import duckdb, pyarrow, sys, tsv2h5
table = tsv2h5.open(sys.argv[1])
dataset, left = table.to_dataset(), pyarrow.RecordBatchReader.from_stream(table)
next(left)
print(duckdb.sql("select n from dataset limit 1").fetchall(), duckdb.sql('select count(*) from "table"').fetchall())
"""
    done = subprocess.run([sys.executable, "-c", script, rising], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"[(0,)] [({ROWS},)]\n", "")


def test_a_scan_reads_only_a_few_pieces_ahead(rising, inflated, monkeypatch):
    monkeypatch.setattr(tsv2h5.reading, "CORES", 1)
    batches = tsv2h5.open(rising).to_dataset().to_batches(["x"])
    first = next(batches)
    batches.close()
    assert len(inflated) <= 3 * len(first) // CHUNK_ROWS < ROWS // CHUNK_ROWS


def test_a_partition_that_cannot_match_is_not_opened(tmp_path):
    convert_all(tmp_path, {f"day={day}/a.tsv": f"n\n{day}0\n" for day in (1, 2, 3)})
    table = tsv2h5.open(tmp_path)
    (tmp_path / "day=1/a.h5").unlink()
    assert sql(table, "select n from t where day > 1 and n < 30") == [(20,)]
    assert table.to_polars().filter(pl.col("day") != 1).collect()["n"].to_list() == [20, 30]
    assert table.filter([("day", "not in", [1, 2])])[:]["n"].tolist() == [30]


def test_files_that_differ_are_queried_in_the_tables_types(tmp_path):
    texts = {"1.tsv": "k\tat\tn\na\t2024-01-30\t1\n", "2.tsv": "k\tat\nb\t2024-01-30 10:00:00.5\n"}
    table = tsv2h5.open(convert_all(tmp_path, texts, "--compact"), columns=["k", "at", "n"])
    assert sql(table, "select k from t where n is null") == [("b",)]
    assert sql(table, "select k from t where \"at\" < '2024-01-30 00:00:00.001'") == [("a",)]


def change_keeping_the_checksum(file):
    """Adler-32 does not see +1, -2, +1 in neighbouring bytes, which after shuffling are neighbouring rows."""
    file["n"][CHUNK_ROWS - 4 : CHUNK_ROWS - 1] += np.array([1, -2, 1]).astype(file["n"].dtype)
    file["n"][CHUNK_ROWS : CHUNK_ROWS + 3] += np.array([1, -2, 1]).astype(file["n"].dtype) << 16


def grow_into_the_padding(file):
    for name in ("n", "at", "x", "kind/codes"):
        file[name].resize(ROWS + 5, axis=0)


def reverse_the_categories(file):
    file["kind/categories"][:] = file["kind/categories"][:][::-1]


def replace_keeping_the_attributes(file):
    old = file["n"]
    file.create_dataset("new", data=old[:][::-1], chunks=old.chunks, compression="gzip").attrs.update(old.attrs)
    del file["n"]
    file.move("new", "n")


def damage_a_figure(file):
    file["n"].attrs["chunk_bounds"] = file["n"].attrs["chunk_bounds"].replace("0 65535", "9 65535", 1)


def change_the_unit(file):
    file["at"].attrs["units"] = "milliseconds since 1970-01-01"


EDITS = [change_keeping_the_checksum, grow_into_the_padding, reverse_the_categories, replace_keeping_the_attributes]


@pytest.mark.parametrize("edit", [*EDITS, damage_a_figure, change_the_unit])
def test_no_edit_makes_a_query_skip_a_match(rising, tmp_path, edit):
    with h5py.File(path := shutil.copy(rising, tmp_path), "r+") as file:
        edit(file)
    table = tsv2h5.open(path)
    whole = table.to_arrow()
    wanted = [pc.field("n") == 0, pc.field("n") > ROWS, pc.field("n") == 2 * CHUNK_ROWS, pc.field("kind") == "a"]
    for expression in [*wanted, pc.field("at") < datetime(2000, 1, 1)]:
        assert table.filter(expression).to_arrow().equals(whole.filter(expression)), expression


def test_the_least_int64_is_a_value_in_a_column_of_integers(tmp_path):
    cells = [-(2**63), *range(20_000)]
    table = tsv2h5.open(convert(tmp_path / "a.h5", tsv_of({"n": cells}), "--compress gzip"))
    assert table.filter([("n", "<", -1)])[:]["n"].tolist() == cells[:1]


def test_arrow_and_polars_take_a_table_in_any_layout(sample_in, layout):
    table, expected = tsv2h5.open(sample_in(layout)), read_with_h5py(sample_in(layout))
    arrow = pa.table(table)
    arrow.validate(full=True)
    for column, cells in zip(arrow.columns, expected, strict=True):
        values = cells if isinstance(cells, list) else cells.tolist()
        assert column.to_pylist() == [None if value != value else value for value in values]
    assert pl.DataFrame(table).equals(pl.DataFrame(arrow))
    assert table.to_polars().collect().equals(pl.DataFrame(arrow))
    assert sql(table, "select count(*), count(score) from t") == [(9000, 7714)]


@pytest.mark.parametrize("flags", ["", "--strings fixed", "--strings packed", "--compact"])
def test_text_reaches_arrow_with_no_python_string(sample_in, monkeypatch, flags):
    table = tsv2h5.open(sample_in(flags), columns=["name", "note"])
    monkeypatch.setattr(tsv2h5.encodings.Column, "cells", None)
    empty = None if flags == "--compact" else ""
    assert table.to_arrow().to_pydict() == {name: [cell or empty for cell in SAMPLE[name]] for name in table.columns}


def test_the_dataset_has_the_methods_of_pyarrows_own(rising):
    table = tsv2h5.open(rising)
    ours, theirs = pickle.loads(pickle.dumps(table.to_dataset())), ds.dataset(table.to_arrow())
    assert {name for name in vars(ds.Dataset) if not name.startswith("_")} <= vars(type(ours)).keys()
    few = pc.field("n") < 9
    for use in (
        lambda own: own.schema,
        lambda own: own.count_rows(),
        lambda own: own.count_rows(filter=few),
        lambda own: own.head(3, columns=["x", "n"]),
        lambda own: own.take([5, 2]),
        lambda own: own.filter(few).to_table({"twice": pc.field("x") * 2}, filter=pc.field("n") > 6),
    ):
        assert use(ours) == use(theirs)
    with pytest.raises(NotImplementedError, match="to_table"):
        ours.sort_by("n")


@pytest.mark.parametrize(
    ("filters", "error", "message"),
    [
        ([], ValueError, "must be a list"),
        (("n", ">", 1), ValueError, "must be a list"),
        ([("m", ">", 1)], ValueError, "no column 'm'"),
        ([("n", "~", 1)], ValueError, "not a valid operator"),
        ([("n", ">", "one")], pa.ArrowException, "greater"),
    ],
)
def test_a_wrong_filter_is_an_error_at_once(rising, filters, error, message):
    with pytest.raises(error, match=message):
        tsv2h5.open(rising).filter(filters)


def test_a_missing_extra_is_named(rising, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(ImportError, match=r"pip install polars$"):
        tsv2h5.open(rising).to_polars()
