"""Whatever the cells, the layout and what has been done to a file since, the package reads what h5py reads."""

import gzip
import random
import shutil
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, assert_row, assert_rows, convert, read_with_h5py, run, tsv_of

import tsv2h5

CELLS = st.one_of(
    st.just(""),
    st.text(st.characters(codec="utf-8"), max_size=20),
    # The ends of these, with their padding, look like the small numbers in an object's header.
    st.text("\x01\x02\x03\x04\x08.a", max_size=10),
    st.builds(lambda piece, times: piece * times, st.sampled_from(["x", "é", "😀."]), st.integers(1, 1500)),
)
# On each side of a whole heap collection, and past what an index of 16 bits could number.
HUGE_LENGTHS = [65_488, 65_489, 65_504, 65_536, 1_100_000]
REPACKINGS = ["", "-L", "-f GZIP=1", "-f SHUF -f GZIP=1", "-f FLET", "-f NONE -l CONTI"]


def assert_reads_as_h5py(path, chooser):
    expected, table = read_with_h5py(path), tsv2h5.open(path)
    count = len(expected[0])
    assert len(table) == count
    assert_rows(table[:], expected, range(count))
    for column, cells in zip(table.to_arrow().columns, expected, strict=True):
        assert not isinstance(cells, list) or column.to_pylist() == cells
    rows = chooser.choices(range(count), k=60) if count else []
    assert_rows(table[rows], expected, rows)
    # Every row where that is quick: a false match in a heap would show in very few.
    for row in range(count) if count <= 400 else rows:
        assert_row(table[row], expected, row)
    table.close()


def edit(path, cells, chooser):
    """Overwrites text and numbers, which moves the objects in a heap, and appends rows, some of them never set."""
    with h5py.File(path, "r+") as file:
        members = [file[name] for name in file.attrs["column-order"]]
        datasets = [member for member in members if isinstance(member, h5py.Dataset)]
        if len(datasets) == len(members):
            added = chooser.choice([0, 1, 5, 1100])
            for dataset in datasets:
                dataset.resize(len(dataset) + added, axis=0)
        for dataset in datasets:
            text = h5py.check_string_dtype(dataset.dtype)
            for row in chooser.choices(range(len(dataset)), k=10):
                if text is None:
                    dataset[row] = 1
                elif text.length is not None:
                    dataset[row] = b"e"
                else:
                    # Text of the same length is the hardest to tell from what it replaced.
                    same_length = "e" * len(dataset[row])
                    dataset[row] = chooser.choice([same_length, chooser.choice(cells).replace("\0", "")])


@given(
    cells=st.lists(CELLS, min_size=1, max_size=30),
    rows=st.sampled_from([150, 1, 2, 400, 1025, 2500]),
    seed=st.integers(0, 2**32),
)
def test_outputs_read_as_in_h5py_as_written_after_edits_and_after_h5repack(layout, cells, rows, seed):
    chooser = random.Random(seed)
    columns = {
        "first": chooser.choices(cells, k=rows),
        "second": chooser.choices(cells, k=rows),
        "count": [chooser.randrange(-(2**63), 2**63) for _ in range(rows)],
        "score": [chooser.random() for _ in range(rows)],
        "passed": chooser.choices([True, False], k=rows),
        **{name: [chooser.randrange(999) + 0.5 for _ in range(rows)] for name in "abc"},
    }
    # A fixed width gives every cell the room of the longest.
    for length in chooser.sample(HUGE_LENGTHS, 2) if "fixed" not in layout or rows <= 2 else ():
        columns["second"][chooser.randrange(rows)] = "h" * length
    with tempfile.TemporaryDirectory() as folder:
        path = convert(Path(folder, "table.h5"), tsv_of(columns), f"{layout} --type first=text --type second=text")
        assert_reads_as_h5py(path, chooser)
        for _ in range(2):
            edit(path, cells, chooser)
            assert_reads_as_h5py(path, chooser)
        run("h5repack", *chooser.choice(REPACKINGS).split(), path, Path(folder, "repacked.h5"))
        assert_reads_as_h5py(Path(folder, "repacked.h5"), chooser)


# This release numbered the objects of its heaps in turn, so that each cell must be searched for.
FIRST_RELEASE = ROOT / "test/release/fixtures/0.1.0-3850c66/outputs"


@pytest.mark.parametrize("stored", sorted(FIRST_RELEASE.iterdir()), ids=lambda path: path.name)
def test_what_the_first_release_wrote_reads_as_in_h5py(stored, tmp_path):
    path = tmp_path / stored.stem
    path.write_bytes(gzip.decompress(stored.read_bytes()))
    assert_reads_as_h5py(path, random.Random(0))


def test_the_end_of_a_cell_is_not_taken_for_a_header_where_objects_are_numbered_in_turn(tmp_path):
    """Object 46 has 9 bytes. At 16 × 46 lies a full stop, which is byte 46, and then the header of object 9."""
    cells = ["a" * 8] * 7 + ["b" * 536 + "."] + ["decoy"] + ["c"] * 36 + ["the right"]
    path = convert(tmp_path / "table.h5", tsv_of({"text": [""] * len(cells)}), "--type text=text")
    with h5py.File(path, "r+") as file:
        del file["text"]
    # In a new session, HDF5 begins a new collection.
    with h5py.File(path, "r+") as file:
        dataset = file.create_dataset("text", (len(cells),), h5py.string_dtype())
        for row, cell in enumerate(cells):
            dataset[row] = cell
    header = np.array([46, 9], "<u8").tobytes()
    stored = path.read_bytes()
    assert stored.index(header) - stored.rindex(b"GCOL", 0, stored.index(header)) == 16 * 46
    table = tsv2h5.open(path)
    assert [table[row]["text"] for row in range(len(cells))] == table[:]["text"] == cells


def test_a_stale_copy_that_an_edit_left_in_a_cells_place_is_not_read(tmp_path):
    """Deleting a long cell moves the others down, and leaves copies of the last ones where they were."""
    path = convert(tmp_path / "table.h5", tsv_of({"text": ["x" * 6000, "", "old"]}))
    for row, cell in ((0, "short"), (0, ""), (2, "new"), (2, "NEW"), (1, "one")):
        with h5py.File(path, "r+") as file:
            file["text"][row] = cell
        assert tsv2h5.open(path)[row] == {"text": cell}
        assert_reads_as_h5py(path, random.Random(0))


def test_a_user_block_and_a_foreign_byte_order_are_left_to_h5py(sample_in, tmp_path):
    path = shutil.copy(sample_in(), tmp_path)
    with h5py.File(path, "r+") as file:
        del file["a"]
        file.create_dataset("a", data=np.arange(9000), dtype=">i4", chunks=(100,), compression="lzf")
    assert tsv2h5.open(path)[[7, 3]]["a"].tolist() == [7, 3]
    (tmp_path / "block").write_bytes(b"u" * 512)
    run("h5repack", "-u", tmp_path / "block", "-b", "512", sample_in(), tmp_path / "jammed.h5")
    assert_reads_as_h5py(tmp_path / "jammed.h5", random.Random(0))
