"""Files whose units or time zones differ never join silently, and the units reach the user."""

import json

import pyarrow as pa
import pytest
from support import convert

import tsv2h5

NUMBERS = "--type v=float64"
LAYOUTS = [
    NUMBERS,
    f"{NUMBERS} --compact",
    f"{NUMBERS} --records",
    "--matrix m=id,v:float64",
    "--matrix m=id,v:float64 --sparse",
    "--anndata --matrix X=id,v:float64",
]


def days(folder, flags, *cells):
    for day, cell in enumerate(cells):
        convert(folder / f"{day}.h5", f"id\tv\n{day}\t{cell}\n", flags)
    return folder


@pytest.mark.parametrize("flags", LAYOUTS)
def test_plain_numbers_do_not_join_percentages(tmp_path, flags):
    message = r"1\.h5.*0\.h5.*'v' is in '%' in the first, and has no unit in the second's '0.12'.*bareNumber"
    with pytest.raises(tsv2h5.FormatError, match=message):
        tsv2h5.open(days(tmp_path, flags, "0.12", "12%"))


@pytest.mark.parametrize("flags", LAYOUTS)
def test_two_currencies_do_not_join(tmp_path, flags):
    with pytest.raises(tsv2h5.FormatError, match=r"'v' is in '\$' in the first and '€' in the second"):
        tsv2h5.open(days(tmp_path, flags, "$5", "€5"))


@pytest.mark.parametrize("flags", [*LAYOUTS, "--type v=nullable-int32"])
def test_a_file_of_gaps_joins_any_unit(tmp_path, flags):
    table = tsv2h5.open(days(tmp_path, flags, "NA", "12%"))
    values = table.to_pandas()["v"]
    assert (table.units, values.isna().tolist(), values[1]) == ({"v": "%"}, [True, False], 12)


def test_a_file_without_the_column_or_with_gaps_as_text_joins(tmp_path):
    days(tmp_path, NUMBERS, "$5")
    convert(tmp_path / "1.h5", "id\n1\n")
    convert(tmp_path / "2.h5", "id\tv\n2\tNA\n")
    table = tsv2h5.open(tmp_path, columns=["v"])
    assert (table.units, table.to_arrow()["v"].to_pylist()) == ({"v": "$"}, [5, None, None])


def test_a_late_plain_number_is_refused_when_it_is_read(tmp_path):
    days(tmp_path, NUMBERS, "12%")
    convert(tmp_path / "1.h5", "id\tv\n" + "1\t\n" * 140_000 + "1\t0.12\n", f"{NUMBERS} --compact")
    table = tsv2h5.open(tmp_path)
    for read in (lambda: table[-1], lambda: table[-5:], table.to_arrow, lambda: table.filter([("v", "<", 1)])):
        with pytest.raises(tsv2h5.FormatError, match=r"has no unit in the second's '0.12'"):
            read()


def test_the_remedies_work(tmp_path):
    assert tsv2h5.open(days(tmp_path, NUMBERS, "12%", "13"), columns=["id"])[:]["id"].tolist() == [0, 1]
    schema = tmp_path / "schema.json"
    fields = [{"name": "id"}, {"name": "v", "type": "number", "unit": "%", "bareNumber": True}]
    schema.write_text(json.dumps({"fields": fields}))
    table = tsv2h5.open(days(tmp_path, f"--schema {schema} --force", "12%", "13"))
    assert (table.units, table[:]["v"].tolist()) == ({"v": "%"}, [12, 13])


def test_a_matrix_matches_its_units_by_name(tmp_path):
    convert(tmp_path / "0.h5", "a\tb\tc\n$1\t2%\t3\n", "--matrix m=1-:float64")
    convert(tmp_path / "1.h5", "c\tb\ta\n6\t\t$4\n", "--matrix m=1-:float64")
    table = tsv2h5.open(tmp_path)
    arrow = table.to_arrow()
    assert (table.units, arrow["m"].to_pylist()) == ({"a": "$", "b": "%"}, [[1, 2, 3], [4, None, 6]])
    assert json.loads(arrow.schema.field("m").metadata[b"column_units_json"]) == ["$", "%", None]


def test_arrow_has_the_unit_in_the_field(tmp_path):
    table = tsv2h5.open(days(tmp_path, NUMBERS, "€5", "€6"))
    dataset = table.to_dataset()
    for arrow in (table.to_arrow(), pa.table(table), dataset, dataset.to_table(), table.subset([1, 0]).to_arrow()):
        assert [field.metadata for field in arrow.schema] == [None, {b"units": "€".encode()}]
    assert table.to_polars().collect()["v"].to_list() == [5, 6]


@pytest.mark.parametrize("flags", ["", "--records"])
def test_a_schema_does_not_hide_that_only_one_day_has_a_zone(tmp_path, flags):
    schema = tmp_path / "schema.json"
    schema.write_text(json.dumps({"fields": [{"name": "id"}, {"name": "v", "type": "datetime"}]}))
    with pytest.raises(tsv2h5.FormatError, match="Give every time a zone"):
        tsv2h5.open(days(tmp_path, f"--schema {schema} {flags}", "2024-01-30T10:00Z", "2024-01-31T10:00"))
