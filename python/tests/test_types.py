import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
from isal import igzip_lib
from support import convert

import tsv2h5

HEADER = "kind\triders\tshared\tat\tday\n"
FIRST = HEADER + "tram\t1\ttrue\t2024-01-01T10:00:00+01:00\t31/12/1999\n\t\t\t\tNA\n" * 3000
SECOND = HEADER + "bus\t-7\tfalse\t2024-01-01T10:00:00.25Z\t0001-01-01\n"
FLAGS = "--type 1=category --type 2=nullable-int8 --type 3=nullable-bool --type 4=timestamp --type 5=date"


@pytest.fixture(scope="module", params=["", "--compact"])
def compact_flag(request):
    return request.param


@pytest.fixture(scope="module")
def table(compact_flag, tmp_path_factory):
    folder = tmp_path_factory.mktemp("types")
    flags = f"{FLAGS} {compact_flag}"
    return tsv2h5.open([convert(folder / "a.h5", FIRST, flags), convert(folder / "b.h5", SECOND, flags)])


def test_a_row_has_plain_values_and_none_for_a_gap(table):
    at, day = np.datetime64("2024-01-01T09:00:00"), np.datetime64("1999-12-31")
    assert table[0] == {"kind": "tram", "riders": 1, "shared": True, "at": at, "day": day}
    for gaps in (table[1], list(table)[1]):
        assert [gaps["kind"], gaps["riders"], gaps["shared"]] == ["", None, None]
        assert np.isnat(gaps["at"])


def test_rows_of_files_with_other_categories_and_units_join(table):
    cells = table[[6000, 1, 0]]
    assert cells["kind"] == ["bus", "", "tram"]
    assert cells["riders"].tolist() == [-7, None, 1]
    assert cells["shared"].tolist() == [False, None, True]
    assert cells["at"].astype(str).tolist() == ["2024-01-01T10:00:00.250", "NaT", "2024-01-01T09:00:00.000"]


def test_pandas_gets_each_type(table, compact_flag):
    frame = table.to_pandas(5998)
    expected = {
        "kind": pd.Categorical(["tram", None if compact_flag else "", "bus"]),
        "riders": pd.array([1, None, -7], "Int8"),
        "shared": pd.array([True, None, False], "boolean"),
        "at": pd.array(["2024-01-01 09:00", None, "2024-01-01 10:00:00.25"], "datetime64[ms, UTC]"),
        "day": np.array(["1999-12-31", "NaT", "0001-01-01"], "datetime64[s]"),
    }
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected, index=pd.RangeIndex(5998, 6001)))


def test_compact_parts_are_read_in_types_that_hold_them_all(tmp_path):
    rows = ["1\t1\ttrue\t0\t1\n", "200\t\t\t-1\t2\n-1\t7\tfalse\t0\t3\n", "255\t70000\ttrue\t300\t4\n"]
    for part, text in enumerate(rows):
        convert(tmp_path / f"{part}.h5", "n\tm\tok\ta\tb\n" + text, "--header --compact --matrix x=4-")
    table = pickle.loads(pickle.dumps(tsv2h5.open(tmp_path / "*.h5")))
    expected = {
        "n": np.array([1, 200, -1, 255], "int64"),
        "m": pd.array([1, None, 7, 70000], "Int64"),
        "ok": pd.array([True, None, False, True], "boolean"),
        "a": np.array([0, -1, 0, 300], "int64"),
        "b": np.array([1, 2, 3, 4], "int64"),
    }
    pd.testing.assert_frame_equal(table.to_pandas(), pd.DataFrame(expected))
    pd.testing.assert_frame_equal(table.to_pandas(0, 1), pd.DataFrame(expected)[:1])
    assert table[[3, 1, 0]]["m"].tolist() == [70000, None, 1]
    assert [row["ok"] for row in table] == [True, None, False, True]
    assert table[1]["m"] is None
    assert [cell.dtype.name for cell in table[0].values()] == ["int64", "int64", "bool", "int64"]
    assert [cells.dtype.name for cells in table[:1].values()] == ["int64", "float64", "float64", "int64"]


def test_a_long_chunk_is_inflated_once_for_a_range_of_rows(tmp_path, monkeypatch):
    path = convert(tmp_path / "a.h5", "n\n" + "".join(f"{n}\n" for n in range(60_000)), "--header --compact")
    inflaters, make = [], igzip_lib.IgzipDecompressor
    monkeypatch.setattr(igzip_lib, "IgzipDecompressor", lambda kind: inflaters.append(make(kind)) or inflaters[-1])
    assert [row["n"] for row in tsv2h5.open(path)] == list(range(60_000))
    assert len(inflaters) == 1


def test_integers_that_no_type_holds_together_are_an_error_that_names_their_files(tmp_path):
    for part, integers in enumerate(["uint8", "int8", "uint64"]):
        convert(tmp_path / f"{part}.h5", "n\n1\n", f"--header --type n={integers}")
    with pytest.raises(tsv2h5.FormatError, match=r"1\.h5' and .*2\.h5'.* int8 in the first and uint64 in the second"):
        tsv2h5.open(tmp_path / "*.h5")


def test_a_time_that_nanoseconds_do_not_reach_is_not_joined_with_them(tmp_path):
    for part, times in enumerate(["9999-12-31\nNA\n2024-01-01", "2024-01-01T00:00:00.000000001"]):
        convert(tmp_path / f"{part}.h5", f"at\n{times}\n", "--header --type at=timestamp")
    table = tsv2h5.open(tmp_path / "*.h5")
    assert table[1:]["at"].astype(str).tolist()[:2] == ["NaT", "2024-01-01T00:00:00.000000000"]
    assert [str(table[row]["at"]) for row in (0, 2)] == ["9999-12-31", "2024-01-01T00:00:00.000000000"]
    assert table.to_pandas(0, 3)["at"].dt.year.fillna(0).tolist() == [9999, 0, 2024]
    for read in (lambda: table[:], table.to_pandas, table.to_arrow):
        with pytest.raises(OverflowError, match="9999-12-31"):
            read()


@pytest.mark.parametrize("code", [-2, 2])
def test_a_code_of_no_category_is_damage(tmp_path, code):
    path = convert(tmp_path / "a.h5", FIRST, FLAGS)
    with h5py.File(path, "r+") as file:
        file["kind/codes"][5] = code
    for rows in (5, slice(9)):
        with pytest.raises(tsv2h5.DamagedFileError, match="category"):
            tsv2h5.open(path)[rows]


def test_timestamps_in_utc_that_are_all_at_midnight_reach_arrow_as_timestamps(tmp_path):
    output = convert(tmp_path / "a.h5", "at\n2024-01-30T00:00Z\n", "--type at=timestamp")
    assert str(tsv2h5.open(output).to_arrow()["at"][0]) == "2024-01-30 00:00:00+00:00"
