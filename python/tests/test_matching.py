"""Files whose columns differ in their order, their names or their types make one table, or a clear error."""

import numpy as np
import pandas as pd
import pytest
from support import assert_reads, convert, convert_all

import tsv2h5

DAYS = {
    "1.tsv": "id\tprice\tok\tnote\n1\t50\ttrue\ta\n",
    "2.tsv": "note\tok\tprice\tid\nb\tfalse\t50.5\t2\n",
    "3.tsv": "other\tnames\n",
    "4.tsv": "id\tstock\tprice\n4\t7\t51\n",
}


@pytest.mark.parametrize("flags", ["", "--compact", "--records", "--strings packed"])
def test_days_that_drift_are_one_table_with_one_warning(tmp_path, flags):
    convert_all(tmp_path, DAYS, flags)
    with pytest.warns(tsv2h5.MissingColumnsWarning, match=r"'ok', 'note', 'stock'.*4\.h5' lacks 'ok'") as caught:
        table = tsv2h5.open(tmp_path)
    assert [warning.filename for warning in caught] == [__file__]
    expected = {
        "id": [1, 2, 4],
        "price": [50.0, 50.5, 51.0],
        "ok": [True, False, None],
        "note": ["a", "b", None],
        "stock": [None, None, 7],
    }
    assert_reads(table, expected)
    assert_reads(tsv2h5.open(tmp_path, columns=["stock", "id"]), {"stock": [None, None, 7], "id": [1, 2, 4]})
    with pytest.raises(ValueError, match="no column 'other'"):
        tsv2h5.open(tmp_path, columns=["other"])


def test_files_that_share_only_half_their_names_are_an_error_unless_columns_are_chosen(tmp_path):
    convert_all(tmp_path, {"0.tsv": "z\n", "1.tsv": "id\ta\n1\t2\n", "2.tsv": "b\tid\tc\nx\t3\ty\n"})
    message = r"1\.h5' and '.*2\.h5' .* first has 'a', and only the second has 'b', 'c'\. Give columns=\[\.\.\.\]"
    with pytest.raises(tsv2h5.FormatError, match=message):
        tsv2h5.open(tmp_path)
    assert_reads(tsv2h5.open(tmp_path, columns=["id"]), {"id": [1, 3]})


def test_the_names_of_files_with_no_rows_count_if_no_file_has_rows(tmp_path):
    convert_all(tmp_path, {"1.tsv": "a\tb\n", "2.tsv": "b\ta\tc\n"})
    with pytest.warns(tsv2h5.MissingColumnsWarning):
        assert_reads(tsv2h5.open(tmp_path), {"a": [], "b": [], "c": []})


def two_files(folder, first, second):
    """Each is the cells of the column `n`, then a slash and any flags."""
    for name, spec in (("1.h5", first), ("2.h5", second)):
        cells, _, flags = spec.partition(" / ")
        convert(folder / name, "k\tn\n" + "".join(f"k\t{cell}\n" for cell in cells.split(",")), flags)
    return tsv2h5.open(folder, columns=["n"])


@pytest.mark.parametrize(
    ("first", "second", "cells", "pandas_type"),
    [
        ("1,NA / --type n=nullable-int8", "0.5 / --type n=float32", [1.0, None, 0.5], "float32"),
        (f"{2**60},-3", "0.5", [2.0**60, -3.0, 0.5], "float64"),
        ("16777217 / --type n=int32", "0.5 / --type n=float32", [16777217.0, 0.5], "float64"),
        ("a / --type n=category", "b", ["a", "b"], "str"),
        (",NA", "1.5", [None, None, 1.5], "float64"),
        (f"{2**62 + 1}", "null,? / --null ?", [2**62 + 1, None, None], "Int64"),
        ("7 / --compact", ",,, / --compact", [7, None, None, None, None], None),
        ("true", "FALSE,", [True, False, None], "boolean"),
    ],
)
def test_types_widen_where_that_is_exact(tmp_path, first, second, cells, pandas_type):
    table = two_files(tmp_path, first, second)
    assert_reads(table, {"n": cells})
    types = {str(table.to_pandas(row, row + 1)["n"].dtype) for row in range(len(table))}
    assert types == {pandas_type or str(table.to_pandas()["n"].dtype)}


def test_dates_timestamps_and_gaps_come_in_the_finest_unit(tmp_path):
    convert(tmp_path / "1.h5", "k\tat\nk\t2024-01-30\n", "--type at=date")
    convert(tmp_path / "2.h5", "k\tat\nk\t2024-01-31 10:00:00.5\n", "--type at=timestamp")
    convert_all(tmp_path, {"3.tsv": "k\tat\nk\tNA\n", "4.tsv": "k\nk\n"})
    table = tsv2h5.open(tmp_path, columns=["at"])
    expected = ["2024-01-30T00:00:00.000", "2024-01-31T10:00:00.500", "NaT", "NaT"]
    assert [str(table[row]["at"]) for row in range(4)] == table[:]["at"].astype(str).tolist() == expected
    pd.testing.assert_series_equal(table.to_pandas()["at"], pd.Series(np.array(expected, "datetime64[ms]"), name="at"))


def test_timestamps_that_are_all_gaps_take_the_zone_of_the_others(tmp_path):
    table = two_files(tmp_path, "NA / --type n=timestamp", "2024-01-01T10:00:00Z / --type n=timestamp")
    assert table.to_pandas()["n"].tolist() == [pd.NaT, pd.Timestamp("2024-01-01T10:00:00Z")]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("1", "NA,many", "int64 in the first and text in the second, whose 'many'"),
        ("0.5", f"{2**53 + 1}", f"float64 in the first and int64 in the second, whose '{2**53 + 1}'"),
        ("true", "1", "bool in the first and int64 in the second"),
        ("[1] / --type n=list<int8>", "[1] / --type n=int8[1]", r"list<int8> in the first and a vector of int8\[1\]"),
        ("[1] / --type n=list<int8>", "NA,many", "list<int8> in the first and text in the second, whose 'many'"),
    ],
)
def test_types_that_cannot_be_joined_are_an_error_that_names_both_files(tmp_path, first, second, message):
    remedies = r"--type or --schema, or leave it out of columns="
    with pytest.raises(tsv2h5.FormatError, match=rf"1\.h5' and '.*2\.h5' .*'n' is {message}.*{remedies}"):
        two_files(tmp_path, first, second)
    assert set(tsv2h5.open(tmp_path, columns=["k"])[:]["k"]) == {"k"}


def test_times_with_and_without_a_zone_are_an_error_that_asks_for_zones(tmp_path):
    with pytest.raises(tsv2h5.FormatError, match=r"in UTC in the first and timestamp in.*every time a zone") as raised:
        two_files(tmp_path, "2024-01-01T10:00:00Z / --type n=timestamp", "2024-01-01T10:00:00 / --type n=timestamp")
    assert "--type" not in str(raised.value)


@pytest.mark.parametrize("cells", ["NA,NA,many", f"1,2,{2**53 + 1}"])
def test_a_cell_that_does_not_fit_is_never_misread_however_late_it_comes(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(tsv2h5.survey, "TRIAL_BYTES", 1)
    table = two_files(tmp_path, "0.5", cells)
    for read in (lambda: table[3], lambda: table[:], lambda: table[[3]], table.to_pandas):
        with pytest.raises(tsv2h5.FormatError, match=r"1\.h5' and '.*2\.h5'.*cannot hold"):
            read()


def test_a_category_that_a_file_lacks_stays_a_category(tmp_path):
    convert(tmp_path / "1.h5", "k\n1\n")
    convert(tmp_path / "2.h5", "k\tkind\n2\tbus\n", "--type kind=category")
    frame = tsv2h5.open(tmp_path, columns=["kind"]).to_pandas()
    pd.testing.assert_frame_equal(frame, pd.DataFrame({"kind": pd.Categorical([None, "bus"])}))


def test_the_columns_of_a_matrix_are_matched_by_name_and_a_missing_matrix_is_gaps(tmp_path):
    convert_all(tmp_path, {"1.tsv": "k\ta\tb\nk\t1\t2\n", "2.tsv": "k\tb\ta\nk\t4\t3\n"}, "--matrix x=2-")
    convert(tmp_path / "3.h5", "k\nk\n")
    table = tsv2h5.open(tmp_path, columns=["x"])
    assert [table[row]["x"].tolist() for row in range(3)] == table[:]["x"].tolist() == [[1, 2], [3, 4], [None, None]]
    pd.testing.assert_frame_equal(
        table.to_pandas(), pd.DataFrame({"a": [1, 3, None], "b": [2, 4, None]}, dtype="Int64")
    )
    convert(tmp_path / "4.h5", "k\ta\tc\nk\t5\t6\n", "--matrix x=2-")
    with pytest.raises(tsv2h5.FormatError, match=r"1\.h5' and '.*4\.h5'.*the matrix 'x' have other names"):
        tsv2h5.open(tmp_path)
