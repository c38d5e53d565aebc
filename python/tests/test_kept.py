"""What the root's attributes keep of a source: its NULs, and its skipped lines."""

import json
import pickle

import h5py
import pandas as pd
import pytest
from support import ROOT, assert_reads, convert, convert_all, run, tsv_of

import tsv2h5


def with_attribute(path, name, value):
    with h5py.File(path, "r+") as file:
        file.attrs[name] = value
    return path


@pytest.mark.parametrize("flags", ["", "--strings fixed", "--strings packed", "--type t=category", "--records"])
def test_the_nul_symbol_is_a_nul_only_in_the_file_that_names_it(tmp_path, flags):
    text = "t\na␀b\na␀c\n␀\na\n¤\n"
    convert_all(tmp_path, {"1.tsv": text, "2.tsv": text, "3.tsv": text}, flags)
    with_attribute(tmp_path / "1.h5", "nul_symbol", "␀")
    with_attribute(tmp_path / "2.h5", "nul_symbol", "¤")
    expected = [*["a\0b", "a\0c", "\0", "a", "¤"], *["a␀b", "a␀c", "␀", "a", "\0"], *["a␀b", "a␀c", "␀", "a", "¤"]]
    assert_reads(tsv2h5.open(tmp_path), {"t": expected})
    # As pandas 2 holds text.
    with pd.option_context("future.infer_string", False):
        assert tsv2h5.open(tmp_path).to_pandas()["t"].tolist() == expected


@pytest.mark.parametrize("flags", ["", "--strings fixed", "--strings packed", "--type t=category", "--compact"])
def test_a_sources_nuls_come_back_beside_its_own_symbols(tmp_path, flags):
    cells = ["a\0b", "␀", "\0", "plain"] * 3
    table = tsv2h5.open(convert(tmp_path / "a.h5", tsv_of({"t": cells}), flags))
    assert_reads(table, {"t": cells})
    assert len(table.filter([("t", "=", "\0")])) == 3


def test_a_sources_comments_come_back(tmp_path):
    table = tsv2h5.open(convert(tmp_path / "a.h5", "## año\n## by us\nn\tm\n1\t2\n"))
    assert [(each.line, each.text) for each in table.skipped_lines] == [(1, "## año"), (2, "## by us")]
    assert table[:1]["m"].tolist() == [2]


def test_a_nul_symbol_that_is_not_one_character_is_damage(tmp_path):
    with pytest.raises(tsv2h5.DamagedFileError, match="nul_symbol"):
        tsv2h5.open(with_attribute(convert(tmp_path / "a.h5", "t\na\n"), "nul_symbol", ""))


def test_skipped_lines_come_in_order_of_file_source_and_line(tmp_path):
    convert_all(tmp_path, {"x.tsv": "n\n1\n", "y.tsv": "n\n2\n", "z.tsv": "n\n3\n", "empty.tsv": "n\n"})
    merged = tmp_path / "merged.h5"
    run("node", ROOT / "dist/cli.js", "convert", *(tmp_path / f"{name}.tsv" for name in "xyz"), "--merge", "-o", merged)
    groups = [{"sources": [0, 2], "lines": [[1, "## año"], [9, "end"]]}, {"sources": [1, 2], "lines": [[2, "title"]]}]
    with_attribute(merged, "skipped_lines", json.dumps(groups))
    with_attribute(tmp_path / "empty.h5", "skipped_lines", json.dumps([{"sources": [0], "lines": [[1, "# none"]]}]))

    table = tsv2h5.open([merged, tmp_path / "x.h5", tmp_path / "empty.h5"])
    pickled = pickle.dumps(table)
    assert [(each.source.rpartition("/")[2], each.line, each.text) for each in table.skipped_lines] == [
        ("x.tsv", 1, "## año"),
        ("x.tsv", 9, "end"),
        ("y.tsv", 2, "title"),
        ("z.tsv", 1, "## año"),
        ("z.tsv", 2, "title"),
        ("z.tsv", 9, "end"),
        ("empty.tsv", 1, "# none"),
    ]
    assert pickle.dumps(table) == pickled
    assert tsv2h5.open(tmp_path / "x.h5").skipped_lines == []


def test_skipped_lines_are_read_only_when_asked_for(tmp_path):
    table = tsv2h5.open(with_attribute(convert(tmp_path / "a.h5", "n\n1\n"), "skipped_lines", "not JSON"))
    assert table[0] == {"n": 1}
    with pytest.raises(tsv2h5.DamagedFileError):
        _ = table.skipped_lines
