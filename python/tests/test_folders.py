"""A folder is a table, and its `key=value` folders are columns."""

import pickle
import shutil
from itertools import combinations_with_replacement

import pytest
from support import assert_reads, convert, convert_all, plain, tsv_of

import tsv2h5
from tsv2h5.inference import infer


@pytest.fixture(scope="module")
def one_row(tmp_path_factory):
    return convert(tmp_path_factory.mktemp("row") / "row.h5", "n\n7\n")


@pytest.fixture
def folder_with(one_row, tmp_path):
    def fill(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(one_row, tmp_path / name)
        return tmp_path

    return fill


OUTPUTS = ["C4.h5-00000-of-00010", "_day=1/a.h5", "a/b/c.hdf5", "p-2.hf5", "p-10.h5ad", "q.h5.001"]
OTHERS = [".a.h5", "_a.h5", "_temporary/0/a.h5", "a/.git/a.h5", "a.tsv", "a.h5.tsv", "a.h5.md5", "tsv2h5.json"]
COMPANIONS = ["a.h5.rejects.tsv", "a.h5-0.report.json"]


@pytest.mark.parametrize("form", ["{}", "{}/", "file://{}", "file://{}/"])
def test_a_folder_opens_its_outputs_at_any_depth_in_natural_order(folder_with, form):
    folder = folder_with(*OUTPUTS, *OTHERS, *COMPANIONS)
    table = tsv2h5.open(form.format(folder), source_column="file")
    files = [f"{form.format(folder).rstrip('/')}/{name}" for name in OUTPUTS]
    assert_reads(table, {"n": [7] * 6, "_day": [None, 1.0, None, None, None, None], "file": files})


def test_a_folder_with_no_output_is_an_error(folder_with):
    with pytest.raises(FileNotFoundError, match=r"No output, named like a\.h5.* is in the folder"):
        tsv2h5.open(folder_with(*OTHERS))


def test_links_to_folders_are_followed_but_not_in_circles(folder_with):
    folder = folder_with("table/a.h5", "elsewhere/b.h5")
    (folder / "table/more").symlink_to(folder / "elsewhere")
    (folder / "table/again").symlink_to(folder / "table")
    assert len(tsv2h5.open(folder / "table")) == 2


DEFAULT = "__HIVE_DEFAULT_PARTITION__"


@pytest.mark.parametrize(
    ("spellings", "values"),
    [
        (["-3", "0", str(2**63 - 1)], [-3, 0, 2**63 - 1]),
        (["1", DEFAULT, "NA"], [1.0, None, None]),
        (["1", "2.5", "1e-3"], [1.0, 2.5, 0.001]),
        (["true", "FALSE"], [True, False]),
        (["true", DEFAULT], ["true", None]),
        (["2.1", "2.10"], ["2.1", "2.10"]),
        (["3.9", "3.10"], ["3.9", "3.10"]),
        (["1E3", "2"], ["1E3", "2"]),
        (["+1", "-44"], [1, -44]),
        (["01", "12"], ["01", "12"]),
        (["%2B1", "2"], ["+1", "2"]),
        ([str(2**63)], [str(2**63)]),
        ([str(2**53 + 1), DEFAULT], [str(2**53 + 1), None]),
        (["2024-01-30", "a%2Fb%3D%C3%B1+", "x=y", "NA", DEFAULT], ["2024-01-30", "a/b=ñ+", "x=y", "NA", None]),
    ],
)
def test_a_partition_is_typed_by_all_its_values(folder_with, spellings, values):
    folder = folder_with(*(f"{at}/my%20key={spelling}/a.h5" for at, spelling in enumerate(spellings)))
    assert_reads(tsv2h5.open(folder), {"n": [7] * len(values), "my key": values})


def test_which_folders_are_partitions(folder_with):
    folder = folder_with("top=t/y=1/n=0/a.h5", "top=t/y=2/n=0/a.h5") / "top=t"
    (folder / "y=none").mkdir()
    convert(folder / "y=none/empty.h5", "n\n")
    assert_reads(tsv2h5.open(folder), {"n": [7, 7], "y": [1, 2]})
    assert_reads(tsv2h5.open(folder, columns=["y"]), {"y": [1, 2]})
    assert_reads(tsv2h5.open(folder, columns=["y", "n"]), {"y": [1, 2], "n": [7, 7]})
    assert_reads(tsv2h5.open(folder, partitions=False), {"n": [7, 7]})
    for files in (folder / "**/*.h5", sorted(folder.rglob("*.h5"))):
        assert_reads(tsv2h5.open(files), {"n": [7, 7]})
        assert_reads(tsv2h5.open(files, partitions=True), {"n": [7, 7], "top": ["t", "t"], "y": [1, 2]})


def test_the_source_column_may_be_chosen_and_may_not_hide_another(folder_with):
    folder = folder_with("y=1/a.h5")
    assert tsv2h5.open(folder, columns=["y"], source_column="file").columns == ["y", "file"]
    assert tsv2h5.open(folder, columns=["file", "n"], source_column="file").columns == ["file", "n"]
    for name in ("n", "y"):
        with pytest.raises(ValueError, match=f"already has a column '{name}'"):
            tsv2h5.open(folder, source_column=name)


def test_partitions_pickle_as_a_few_bytes_for_each_file(folder_with):
    folder = folder_with(*(f"day={day}/a.h5" for day in range(100)))
    table = tsv2h5.open(folder, source_column="file")
    table[:]
    assert len(pickle.dumps(table)) < len(pickle.dumps(tsv2h5.open(folder, partitions=False))) + 1000


NUMBERS = [
    *["0", "-0", "2", "+1", "-44", "007", "3.9", "3.10", "2.50", "3.0", "3.", ".5", "0.5", "0.00", "1.234", "0.12345"],
    *["1E3", "1e-3", "1.5e3", "1e999", "1e-999", "inf", "-inf", "1,5", "3,05", "-1,5", "1,234", "1,234.5", "1.234,5"],
    *[
        " 4",
        "NA",
        "true",
        str(2**53 + 1),
        str(2**63),
        "0.1234567890123456789",
        "0.30000000000000004",
        "1234567.1234567891",
    ],
]


def test_partitions_are_typed_as_a_conversion_types_the_same_cells(tmp_path):
    columns = {f"c{at}": pair for at, pair in enumerate(combinations_with_replacement(NUMBERS, 2))}
    # A comma's meaning depends on a table's other columns, so such a column has a file to itself.
    texts = {f"{name}.tsv": tsv_of({name: pair}) for name, pair in columns.items() if has_marks_in_doubt(pair)}
    texts["rest.tsv"] = tsv_of({name: pair for name, pair in columns.items() if not has_marks_in_doubt(pair)})
    for output in convert_all(tmp_path, texts).glob("*.h5"):
        for name, cells in tsv2h5.open(output)[:].items():
            column_type, values = infer(set(columns[name]))
            typed = plain(column_type.repeated(values.get(text), 1)[0] for text in columns[name])
            assert list(map(type, typed)) == list(map(type, plain(cells))), columns[name]
            assert typed == plain(cells), columns[name]


def has_marks_in_doubt(cells):
    return any("," in cell or cell == "1.234" for cell in cells)


@pytest.mark.parametrize(
    ("cell", "flags", "folders", "values"),
    [
        ("1", "", ["02", "3"], [1, 2, 3]),
        ("1", "", ["2", DEFAULT], [1, 2, None]),
        ("0.5", "", ["2"], [0.5, 2.0]),
        ("a", "--type y=category", ["1", DEFAULT], ["a", "1", None]),
        ("yes", "--type y=bool", ["no"], [True, False]),
    ],
)
def test_a_file_that_lacks_a_column_takes_its_folders_value(folder_with, cell, flags, folders, values):
    folder = folder_with(*(f"b{at}/y={value}/a.h5" for at, value in enumerate(folders)))
    convert(folder / "a.h5", f"n\ty\n7\t{cell}\n", flags)
    table = tsv2h5.open(folder)
    assert_reads(table, {"n": [7] * len(values), "y": values})
    assert len(table.filter([("y", "=", values[1])])) == 1


def test_a_folders_value_is_read_as_a_time_in_a_column_of_times(folder_with):
    folder = folder_with("day=2024-01-30/at=2024-01-30 10%3A00+01%3A30/a.h5")
    convert(folder / "a.h5", "n\tday\tat\n7\t2024-01-29\t2024-01-29T00:00Z\n", "--type day=date --type at=timestamp")
    assert list(map(str, tsv2h5.open(folder)[1].values())) == ["7", "2024-01-30", "2024-01-30T08:30:00"]


@pytest.mark.parametrize(("kind", "cell", "value"), [("int8", "1", "300"), ("date", "2024-01-29", "2024-02-30")])
def test_a_folders_value_that_does_not_fit_the_column_is_an_error(folder_with, kind, cell, value):
    folder = folder_with(f"y={value}/a.h5")
    convert(folder / "a.h5", f"n\ty\n7\t{cell}\n", f"--type y={kind}")
    with pytest.raises(tsv2h5.FormatError, match=f"'y' is {kind} in the first, which cannot hold the '{value}'"):
        tsv2h5.open(folder)
