"""`filter`, `subset` and `split` give tables that read as their rows of the original do."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import assert_reads

import tsv2h5

ROWS = 70_001
SHUFFLED = np.random.default_rng(1).permutation(ROWS)
VIEWS = {
    "filter": (lambda table: table.filter([("id", ">", 39_000), ("id", "<", 41_000)]), range(39_001, 41_000)),
    "nothing": (lambda table: table.filter([("id", "<", 0)]), []),
    "slice": (lambda table: table.subset(slice(39_990, 40_010)), range(39_990, 40_010)),
    "backwards": (lambda table: table.subset(slice(None, None, -100)), range(ROWS - 1, -1, -100)),
    "mask": (lambda table: table.subset(np.arange(ROWS) % 50 == 0), range(0, ROWS, 50)),
    "repeats": (lambda table: table.subset([-1, 5, 5, 40_000, -1]), [70_000, 5, 5, 40_000, 70_000]),
    "chain": (
        lambda table: (
            table.subset(SHUFFLED).filter([[("id", "<", 500)], [("text", "=", "row 70000")]]).subset(slice(9, None))
        ),
        [row for row in SHUFFLED.tolist() if row < 500 or row == 70_000][9:],
    ),
}


@pytest.fixture
def table(numbered_parts):
    return tsv2h5.open(numbered_parts)


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_gives_its_rows_in_every_way(table, name):
    make, rows = VIEWS[name]
    view, expected = make(table), {"id": list(rows), "text": [f"row {row}" for row in rows]}
    assert_reads(view, expected)
    assert view.to_arrow().to_pydict() == view.to_polars().collect().to_dict(as_series=False) == expected
    assert [row["id"] for row in view.__getitems__(range(len(view)))] == list(rows)
    assert sorted(row for batch in view.batches(64, shuffle=True) for row in batch["id"]) == sorted(rows)
    pd.testing.assert_frame_equal(view.to_pandas(2, 4), view.to_pandas()[2:4])
    with pytest.raises(IndexError):
        view[len(view)]


def test_a_split_is_exact_and_apart_and_follows_from_its_seed(table):
    train, test = (view[:]["id"] for view in table.split(0.01, seed=1))
    assert (len(train), len(test)) == (69_301, 700)
    assert sorted([*train, *test]) == list(range(ROWS))
    assert test[:3].tolist() == [101, 164, 790]
    assert np.histogram(test, 7)[0].min() > 70
    assert table.split(0.01, seed=2)[1][:3]["id"].tolist() != test[:3].tolist()
    assert [len(view) for fraction in (0, 1) for view in table.split(fraction)] == [ROWS, 0, 0, ROWS]
    with pytest.raises(ValueError, match="fraction"):
        table.split(10)


def test_a_gap_in_a_mask_is_false(table):
    view = table.subset(slice(3))
    flags = [True, None, False]
    masked = np.ma.MaskedArray([True, True, False], [False, True, False])
    for mask in (pd.Series(flags, dtype="boolean"), pl.Series(flags), pa.array(flags), masked):
        assert view.subset(mask)[:]["id"].tolist() == [0]


def test_views_pickle_small(table):
    views = [*table.filter([("id", ">", 10)]).split(0.5), table.subset(np.arange(ROWS) % 3 > 0), table.subset(slice(9))]
    for view in views:
        last = view[-1]
        assert len(pickled := pickle.dumps(view)) < len(pickle.dumps(table)) + 2000
        assert pickle.loads(pickled)[-1] == last


def test_a_view_becomes_a_hugging_face_dataset(table):
    dataset = table.subset([7, 3]).to_huggingface().map(lambda row: {"length": len(row["text"])})
    assert dataset[:] == {"id": [7, 3], "text": ["row 7", "row 3"], "length": [5, 5]}
