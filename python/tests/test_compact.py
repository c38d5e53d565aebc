"""`--compact` is storage: it changes no answer, and no library takes a gap for a number."""

import random
import warnings

import numpy as np
import polars as pl
import pytest
import torch
from support import convert, duckdb_connection, plain
from torch.utils.data import DataLoader, default_collate, random_split

import tsv2h5

TEXT = (
    "a\tb\triders\tok\tday\tat\thash\tid\n"
    f"181\t200\t1\ttrue\t2024-01-30\t2024-01-30 10:00:00\t{2**63}\t{2**62 + 1}\n"
    f"7\t9\t\t\t\t\t1\t\n"
)
TYPED = "--type 3=nullable-int8 --type 4=nullable-bool --type 5=date --type 6=timestamp --type 8=nullable-int64"


@pytest.mark.parametrize("flags", ["", "--compact", "--compact --records"])
def test_arithmetic_and_gaps_give_the_default_layouts_answers(tmp_path, flags):
    table = tsv2h5.open(convert(tmp_path / "a.h5", TEXT, flags), columns=["a", "b", "riders"])
    for cells in (table[:], table.to_pandas(), pl.DataFrame(table), table.batches(2)[0]):
        assert list(cells["a"] - cells["b"]) == [-19, -2]
    assert table[0]["a"] - table[0]["b"] == -19
    for cells in (table[:], table[[0, 1]], table.batches(2)[0]):
        for riders in (torch.as_tensor(cells["riders"]), pl.DataFrame(cells)["riders"], np.asarray(cells["riders"])):
            assert plain(riders) == [1, None]
    with duckdb_connection() as database:
        assert database.register("t", table.to_dataset()).sql("select avg(riders), min(a - b) from t").fetchall() == [
            (1, -19)
        ]


@pytest.mark.parametrize(
    ("flags", "types"),
    [
        ("--type b=uint8", "int64 uint8 int64 int64"),
        ("--type 3=uint8 --select 2-", "int64 uint8 int64"),
        ("--type 3-=uint8 --type a=int16", "int16 int64 uint8 uint8"),
        ("--type b-c=uint8", "int64 uint8 uint8 int64"),
        ("--matrix x=1-2 --type 4=uint8", "int64 int64 uint8"),
        ("--matrix x=1-2:uint8 --matrix y=3-4 --sparse", "uint8 int64"),
        ("--records --type 2=uint8", "int64 uint8 int64 int64"),
    ],
)
def test_only_integers_that_were_asked_to_be_narrow_are(tmp_path, flags, types):
    table = tsv2h5.open(convert(tmp_path / "a.h5", "a\tb\tc\td\n1\t2\t3\t4\n", f"--compact {flags}"))
    assert [cells.dtype.name for cells in table[:].values()] == types.split()
    assert [cell.dtype.name for cell in table[0].values()] == types.split()


@pytest.mark.parametrize("flags", ["--compact", TYPED])
@pytest.mark.parametrize("workers", [0, 1])
def test_both_recipes_take_times_and_gaps_with_no_collate_function(tmp_path, flags, workers):
    table = tsv2h5.open(convert(tmp_path / "a.h5", TEXT, f"{flags} --type hash=uint64"))
    for loader in (DataLoader(table, 2, num_workers=workers), DataLoader(table.batches(2), None, num_workers=workers)):
        (batch,) = loader
        assert [batch[name].dtype for name in ("a", "riders", "ok")] == [torch.int64, torch.float64, torch.float64]
        assert plain(batch["riders"]) == plain(batch["ok"]) == [1, None]
        assert batch["day"].astype(str).tolist() == ["2024-01-30", "NaT"]
        assert batch["at"].astype(str).tolist() == ["2024-01-30T10:00:00", "NaT"]
        assert batch["hash"].tolist() == [2**63, 1]
        assert list(batch["id"]) == [str(2**62 + 1), ""]


def test_both_recipes_give_the_same_batch_in_every_layout(sample_in, layout):
    table = tsv2h5.open(sample_in(layout))
    by_row, by_block = next(iter(DataLoader(table, 50))), next(iter(DataLoader(table.batches(50), None)))
    torch.testing.assert_close(
        *({k: v for k, v in own.items() if torch.is_tensor(v)} for own in (by_row, by_block)), equal_nan=True
    )
    assert list(by_row["note"]) == by_block["note"]


def test_a_matrix_that_a_file_lacks_is_collated_as_nan(tmp_path):
    convert(tmp_path / "1.h5", "k\ta\tb\nk\t1\t2\n", "--matrix x=2-")
    convert(tmp_path / "2.h5", "k\nk\n")
    batch = default_collate(tsv2h5.open(tmp_path, columns=["x"]).__getitems__([0, 1]))
    assert plain(batch["x"].flatten()) == [1, 2, None, None]


def test_integers_with_gaps_stay_exact_where_a_float_would_round_them(tmp_path):
    cells = tsv2h5.open(convert(tmp_path / "a.h5", TEXT, TYPED))[:]["id"]
    assert cells.tolist() == np.asarray(cells).tolist() == [2**62 + 1, None]


def test_random_rows_of_a_compressed_table_give_one_warning_and_rows_in_order_none(tmp_path):
    table = tsv2h5.open(convert(tmp_path / "a.h5", "n\n" + "".join(f"{n}\n" for n in range(60_000)), "--compress gzip"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert [table[row]["n"] for row in range(0, 60_000, 20)] == list(range(0, 60_000, 20))
    train, _ = random_split(table, [0.9, 0.1])
    with pytest.warns(tsv2h5.SlowReadWarning, match="batches") as caught:
        train.__getitems__(random.Random(0).choices(range(len(train)), k=2000))
    assert len(caught) == 1
