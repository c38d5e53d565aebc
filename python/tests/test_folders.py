"""A folder is a table, and its `key=value` folders are columns."""

import pickle
import shutil

import pytest
from support import assert_reads, convert

import tsv2h5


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
        (["true", DEFAULT], ["true", ""]),
        (["2.1", "2.10"], ["2.1", "2.10"]),
        (["01", "12"], ["01", "12"]),
        (["%2B1", "2"], ["+1", "2"]),
        ([str(2**63)], [str(2**63)]),
        ([str(2**53 + 1), DEFAULT], [str(2**53 + 1), ""]),
        (["2024-01-30", "a%2Fb%3D%C3%B1+", "x=y", "NA", DEFAULT], ["2024-01-30", "a/b=ñ+", "x=y", "NA", ""]),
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
