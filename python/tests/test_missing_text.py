"""Under --compact an empty cell of text is a gap: a null in pandas, Arrow and queries, and "" in rows."""

import anndata
import pandas as pd
import polars as pl
import pyarrow.compute as pc
import pytest
from support import assert_reads, convert, duckdb_connection, tsv_of

import tsv2h5

CELLS = {
    "kind": [["bus", None, "tram", "NA"][n % 4] for n in range(40)],
    "code": [None if n % 5 == 1 else f"c{n}" for n in range(40)],
}


def text_of(columns):
    return tsv_of({name: ["" if cell is None else cell for cell in cells] for name, cells in columns.items()})


@pytest.mark.parametrize("flags", ["", "--strings fixed", "--strings packed", "--strings vlen"])
def test_an_empty_cell_is_a_gap_in_every_layout(tmp_path, flags):
    table = tsv2h5.open(convert(tmp_path / "a.h5", text_of(CELLS), f"--compact {flags}"))
    assert_reads(table, CELLS)
    assert table.to_polars().collect().to_dict(as_series=False) == CELLS
    with pd.option_context("future.infer_string", False):
        assert table.to_pandas().isna().sum().tolist() == [10, 8]


def test_anndata_and_the_package_find_the_same_gaps(tmp_path):
    text = text_of({"name": [f"n{n}" for n in range(40)], **CELLS, "x": range(40)})
    output = convert(tmp_path / "a.h5ad", text, "--compact --anndata --matrix x=4")
    assert_reads(tsv2h5.open(output, columns=CELLS), CELLS)
    obs = anndata.read_h5ad(output).obs
    assert {name: [None if pd.isna(cell) else cell for cell in obs[name]] for name in CELLS} == CELLS


def test_each_file_says_for_itself_whether_an_empty_cell_is_a_gap(tmp_path):
    convert(tmp_path / "1.h5", "n\tkind\n1\ttram\n1\t\n", "--compact --type kind=category")
    convert(tmp_path / "2.h5", "n\tkind\n1\tbus\n1\t\n", "--type kind=category")
    convert(tmp_path / "3.h5", "n\tkind\n1\t\n", "--compact --type kind=category")
    assert_reads(tsv2h5.open(tmp_path, columns=["kind"]), {"kind": ["tram", None, "bus", "", None]})
    convert(tmp_path / "4.h5", "n\tkind\n1\t\n")
    assert_reads(tsv2h5.open(tmp_path, columns=["kind"]), {"kind": ["tram", None, "bus", "", None, ""]})


def test_queries_take_gaps_for_nulls_in_chunks_with_none_some_or_only_gaps(tmp_path):
    kinds = ["bus"] * 70_000 + [None] * 140_000 + ["tram"] * 70_000
    table = tsv2h5.open(convert(tmp_path / "a.h5", text_of({"kind": kinds, "n": [1] * len(kinds)}), "--compact"))
    dataset, frame, whole, kind = table.to_dataset(), table.to_polars(), table.to_arrow(), pc.field("kind")
    tests = [kind.is_null(), kind == "", kind == "bus", kind < "c", kind.isin(["bus"]), kind.isin(["tram", None])]
    for test in [*tests, *(~test for test in tests)]:
        assert len(table.filter(test)) == dataset.count_rows(filter=test) == len(whole.filter(test)), test
    assert len(frame.filter(pl.col("kind").is_null()).collect()) == 140_000
    assert duckdb_connection().sql("select count(*) from dataset where kind is null").fetchall() == [(140_000,)]
