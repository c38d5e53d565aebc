import os
import pickle
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pandas as pd
import pytest
from support import SAMPLE, assert_row, assert_rows, convert, read_with_h5py, tsv_of

import tsv2h5


def test_every_layout_reads_as_h5py_reads_it(sample_in, layout):
    table, expected = tsv2h5.open(sample_in(layout)), read_with_h5py(sample_in(layout))
    assert len(table) == 9000
    assert table[:]["note"] == SAMPLE["note"]
    assert_rows(table[:], expected, range(9000))
    assert_rows(table[1020:1030], expected, range(1020, 1030))
    assert_rows(table[[5, 8999, 3, 5, 1500]], expected, [5, 8999, 3, 5, 1500])
    assert_rows(table[7:7], expected, [])
    assert_rows(table[[]], expected, [])
    for number, row in enumerate(table):
        if number % 97 == 0 or number in (1, 1023, 1024, 1500, 8998, 8999):
            assert_row(row, expected, number)
            assert_row(table[number], expected, number)


def test_every_layout_that_tsv2h5_writes_is_read_without_the_library(sample_in, layout, monkeypatch):
    table = tsv2h5.open(sample_in(layout))
    table[0]
    monkeypatch.setattr(h5py, "File", None)
    monkeypatch.setattr(tsv2h5.heap.HeapStrings, "_locate", None)
    assert [table[row]["note"] for row in range(0, 9000, 7)] == SAMPLE["note"][::7]
    assert table[:]["name"] == SAMPLE["name"]


def test_to_pandas_gives_the_source_table_from_every_layout(sample_in, layout):
    frame = tsv2h5.open([sample_in(layout)] * 2).to_pandas(8990, -8980)
    expected = pd.concat([pd.DataFrame(SAMPLE)] * 2, ignore_index=True).iloc[8990:9020]
    narrow = "float32" if "float32" in layout else "float16" if "float16" in layout else "float64"
    pd.testing.assert_frame_equal(frame, expected.astype(dict.fromkeys("abc", narrow)))


def test_to_pandas_keeps_the_types_of_no_rows(sample_in):
    table = tsv2h5.open(sample_in())
    pd.testing.assert_series_equal(table.to_pandas(5, 2).dtypes, table.to_pandas().dtypes)


def test_a_matrix_is_one_column_and_anndata_members_go_by_their_columns_names(sample_in, tmp_path):
    assert tsv2h5.open(sample_in("--matrix x=6-")).columns == ["name", "note", "count", "score", "passed", "x"]
    assert tsv2h5.open(sample_in("--matrix x=6- --anndata"), columns=["X", "name"])[2]["name"] == "gene-2"
    clash = convert(tmp_path / "clash.h5ad", tsv_of({"id": ["p"], "X": ["q"], "n": [1.5]}), "--anndata")
    assert tsv2h5.open(clash)[0] == {"id": "p", "obs/X": "q", "X": [1.5]}


def test_arrays_are_the_callers_to_change(sample_in, layout):
    table = tsv2h5.open(sample_in(layout))
    for given in (table[3], table[:5], table[[3, 1]]):
        assert all(cells.flags.writeable for cells in given.values() if isinstance(cells, np.ndarray))


def test_files_are_one_table_in_natural_order(numbered_parts):
    table = tsv2h5.open(numbered_parts)
    assert table[:]["id"].tolist() == list(range(70_001))
    for row in (0, 39_999, 40_000, 40_001, 70_000, -1, -70_001, np.int32(40_000), np.array(9)):
        assert table[row] == {"id": int(row) % 70_001, "text": f"row {int(row) % 70_001}"}


@pytest.mark.parametrize(
    "key",
    [
        slice(39_990, 40_010),
        slice(-5, None),
        slice(None, None, -7001),
        slice(69_999, 10**9),
        slice(9, 3),
        [70_000, 0, 40_000, -1, 0],
        np.random.default_rng(1).integers(0, 70_001, 5000, dtype=np.uint32),
        np.arange(70_001) % 9999 == 4,
        range(3, 50_000, 10_000),
    ],
)
def test_rows_are_chosen_as_numpy_chooses_them(numbered_parts, key):
    got, expected = tsv2h5.open(numbered_parts)[key], np.arange(70_001)[key].tolist()
    assert got["id"].tolist() == expected
    assert got["text"] == [f"row {row}" for row in expected]


@pytest.mark.parametrize("key", [70_001, -70_002, [0, 70_001], [-70_002], np.array([2**64 - 1], np.uint64), [True]])
def test_a_row_that_is_not_there_is_an_index_error(numbered_parts, key):
    with pytest.raises(IndexError, match="70,001 rows"):
        tsv2h5.open(numbered_parts)[key]


@pytest.mark.parametrize("key", ["text", 1.0, [1.5], (1, 2), [[1]], None])
def test_other_keys_are_type_errors(numbered_parts, key):
    with pytest.raises(TypeError, match="a table is indexed by"):
        tsv2h5.open(numbered_parts)[key]


def test_columns_are_chosen_and_ordered(sample_in):
    assert list(tsv2h5.open(sample_in(), columns=["a", "name"])[1].items()) == [("a", 1.5), ("name", "gene-1")]
    with pytest.raises(ValueError, match=r"no column 'nmae'\. The nearest are 'name'"):
        tsv2h5.open(sample_in(), columns=["nmae"])


def test_a_pattern_leaves_out_reports_and_rejects_and_an_odd_name_is_no_pattern(sample_in, tmp_path, monkeypatch):
    for name in ("a.h5-0", "a.h5-1", "año [1].h5"):
        shutil.copy(sample_in(), tmp_path / name)
    for name in ("a.h5-0.rejects.tsv", "a.h5-1.report.json"):
        (tmp_path / name).write_text("{}")
    monkeypatch.chdir(tmp_path)
    both, odd = tsv2h5.open("a.h5-*"), tsv2h5.open("año [1].h5")
    monkeypatch.chdir("/")
    assert (len(both), both[-1]["name"], odd[0]["name"]) == (18_000, "gene-8999", "gene-0")
    with pytest.raises(FileNotFoundError, match=r"No file matches.*b\.h5-"):
        tsv2h5.open(tmp_path / "b.h5-*")


def test_a_file_with_no_rows_is_an_empty_table_and_adds_nothing_to_another(tmp_path, numbered_parts):
    empty = convert(tmp_path / "empty.h5", "id\ttext\n")
    alone = tsv2h5.open(empty)
    assert (len(alone), list(alone), list(alone.batches(4, shuffle=True))) == (0, [], [])
    assert alone[:] == {"id": [], "text": []}
    assert tsv2h5.open([empty, numbered_parts, empty])[:2]["id"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("member", "attribute", "value"),
    [("/", "tsv2h5_format", 99), ("note", "encoding-type", "runes"), ("note", "encoding-version", "9.0.0")],
)
def test_what_a_later_release_wrote_asks_for_a_newer_tsv2h5(sample_in, tmp_path, member, attribute, value):
    path = shutil.copy(sample_in(), tmp_path)
    with h5py.File(path, "r+") as file:
        file[member].attrs[attribute] = value
    with pytest.raises(tsv2h5.FormatError, match=f"needs a newer tsv2h5: .*{value}"):
        tsv2h5.open(path)


def test_other_files_are_refused_for_what_they_are(tmp_path):
    h5py.File(tmp_path / "plain.h5", "w").close()
    with pytest.raises(tsv2h5.FormatError, match="not one that tsv2h5 wrote"):
        tsv2h5.open(tmp_path / "plain.h5")
    for text in ("", "a\tb\n" * 9):
        (tmp_path / "table.tsv").write_text(text)
        with pytest.raises(tsv2h5.FormatError, match="not an HDF5 file"):
            tsv2h5.open(tmp_path / "table.tsv")


def test_a_table_that_has_been_read_pickles_small(numbered_parts):
    table = tsv2h5.open(numbered_parts)
    table[:], table[5]
    pickled = pickle.dumps(table)
    assert len(pickled) < 1500
    assert pickle.loads(pickled)[-1] == table[-1]


def test_a_file_that_was_replaced_is_not_mixed_with_its_old_self(sample_in, tmp_path):
    path = shutil.copy(sample_in(), tmp_path)
    with tsv2h5.open(path) as table:
        table[0]
    shutil.copy(sample_in("--compress gzip"), path)
    with pytest.raises(tsv2h5.DamagedFileError, match="has changed since it was opened"):
        table[0]


def test_more_files_than_may_be_open_are_read_at_random_by_several_threads(tmp_path):
    """PARTS=10000 tries that many."""
    parts = int(os.environ.get("PARTS", "400"))
    first = convert(tmp_path / "0.h5", tsv_of({"n": [0, 1], "text": ["zero", "one"]}))
    for number in range(1, parts):
        os.link(first, tmp_path / f"{number}.h5")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        table = tsv2h5.open(tmp_path / "*.h5")
        rows = np.random.default_rng(0).permutation(2 * parts).tolist()
        with ThreadPoolExecutor(4) as threads:
            assert [row["text"] for row in threads.map(table.__getitem__, rows)] == [
                ("zero", "one")[n % 2] for n in rows
            ]
        assert table[:]["n"].tolist() == [0, 1] * parts
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_reading_a_local_file_imports_nothing_but_numpy_and_h5py(sample_in):
    script = "import sys, tsv2h5; tsv2h5.open(sys.argv[1])[0]; print({'pandas', 'fsspec', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, sample_in()], text=True) == "set()\n"
