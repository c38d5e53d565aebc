"""Lists and vectors, by every way of reading."""

import json
import pickle
import shutil

import h5py
import numpy as np
import pyarrow as pa
import pytest
from support import convert, duckdb_connection, tsv_of
from torch.utils.data import DataLoader

import tsv2h5

ROWS = range(3000)
CELLS = {
    "n": list(ROWS),
    "ids": [None if n % 11 == 5 else list(range(n, n + (40_000 if n == 70 else n % 7))) for n in ROWS],
    "words": [None if n % 13 == 2 else ["", "ñ\0", f"w{n}"][: n % 4] for n in ROWS],
    "v": [None if n % 17 == 3 else [n + 0.5, -1.0, 0.25] for n in ROWS],
    "counts": [[n % 100, 1] for n in ROWS],
}
TYPES = "--type ids=list<int32> --type words=list<text> --type v=float32[3] --type counts=int8[2]"


def text_of(columns):
    return tsv_of({name: ["" if cell is None else json.dumps(cell) for cell in own] for name, own in columns.items()})


def listed(cells):
    """Python's own values, with None for a vector that is all gaps."""
    values = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
    return [None if isinstance(c, list) and c and all(x is None or x != x for x in c) else c for c in values]


def assert_reads(table, expected):
    table, backwards = pickle.loads(pickle.dumps(table)), list(range(len(table)))[::-1]
    rows, iterated, frame, arrow = (
        [table[n] for n in range(len(table))],
        list(table),
        table.to_pandas(),
        table.to_arrow(),
    )
    arrow.validate(full=True)
    dataset = table.to_dataset()  # noqa: F841 (DuckDB finds it by its name.)
    for name, cells in expected.items():
        assert listed(row[name] for row in rows) == listed(row[name] for row in iterated) == cells
        assert listed(table[:][name]) == listed(table[backwards][name])[::-1] == cells
        assert listed(table[[1, 1, 0]][name]) == [cells[1], cells[1], cells[0]]
        assert len(table[:0][name]) == 0
        assert listed(cell for batch in table.batches(500) for cell in batch[name]) == cells
        assert [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in frame[name]] == cells
        assert arrow[name].to_pylist() == table.to_polars().collect()[name].to_list() == cells
        assert table.subset(backwards[::2]).to_arrow()[name].to_pylist() == cells[::-2]
        found = duckdb_connection().sql(f"select {name} from dataset").fetchall()
        assert [list(cell) if isinstance(cell, tuple) else cell for (cell,) in found] == cells


@pytest.fixture(scope="module", params=["", "--compact"])
def output(request, tmp_path_factory):
    return convert(tmp_path_factory.mktemp("lists") / "lists.h5", text_of(CELLS), f"{TYPES} {request.param}")


def test_every_way_of_reading_gives_the_cells(output):
    table = tsv2h5.open(output)
    assert_reads(table, CELLS)
    assert_reads(table.filter([("n", ">=", 2990)]), {name: cells[2990:] for name, cells in CELLS.items()})
    assert table.to_huggingface()[:20] == {name: cells[:20] for name, cells in CELLS.items()}


def test_the_types_are_those_that_were_asked_for(output):
    table = tsv2h5.open(output)
    assert [table[8][name].dtype for name in ("ids", "v", "counts")] == [np.int32, np.float32, np.int8]
    assert table.to_arrow().schema.types[1:] == [
        *(pa.large_list(pa.int32()), pa.large_list(pa.large_string())),
        *(pa.list_(pa.float32(), 3), pa.list_(pa.int8(), 2)),
    ]


def test_a_dataloader_gives_vectors_as_one_tensor_and_passes_lists_on(output):
    assert next(iter(DataLoader(tsv2h5.open(output, columns=["v"]), batch_size=8)))["v"].shape == (8, 3)
    batch = next(iter(DataLoader(tsv2h5.open(output).batches(8, shuffle=True), batch_size=None)))
    assert batch["v"].shape == (8, 3)
    assert listed(batch["ids"]) == [CELLS["ids"][n] for n in batch["n"]]


def test_a_file_that_lacks_the_column_or_has_only_gaps_gives_gaps(tmp_path):
    first = {name: cells[:8] for name, cells in CELLS.items()}
    convert(tmp_path / "1.h5", text_of({name: [1 if name == "n" else None] for name in CELLS}), "--compact")
    convert(tmp_path / "2.h5", text_of(first), TYPES)
    convert(tmp_path / "3.h5", "n\n1\n")
    ends = {name: [1 if name == "n" else None] for name in CELLS}
    assert_reads(tsv2h5.open(tmp_path, columns=CELLS), {name: ends[name] + first[name] + ends[name] for name in CELLS})


@pytest.mark.parametrize("flags", ["", "--compact"])
def test_a_column_may_have_no_elements_at_all(tmp_path, flags):
    cells = {"ids": [[], None, []], "words": [[], [], None], "blank": [[""], [], ["", ""]]}
    types = "--type ids=list<float64> --type words=list<text> --type blank=list<text>"
    assert_reads(tsv2h5.open(convert(tmp_path / "a.h5", text_of(cells), f"{types} {flags}")), cells)


def test_a_broken_offset_is_an_error(output, tmp_path):
    with h5py.File(shutil.copy(output, tmp_path / "a.h5"), "r+") as file:
        file["ids/OFFSETS"][100] = 2**63
    table = tsv2h5.open(tmp_path / "a.h5")
    for read in (lambda: table[100], lambda: table[:], table.to_arrow):
        with pytest.raises(tsv2h5.DamagedFileError, match=r"the offsets in '/ids/OFFSETS' are broken"):
            read()
