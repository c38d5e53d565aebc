"""A damaged file gives each cell right or raises an error. It never gives other text."""

import os
import random
import re
import shutil
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import h5py
import pytest
from support import SAMPLE, convert, run

import tsv2h5

TEXT = ["name", "note"]


def assert_right_or_refused(path, rows):
    """Gives how many reads were refused."""
    refused = 0
    with tsv2h5.open(path, columns=TEXT) as table:
        for key in [*rows, *(slice(start, start + 300) for start in range(0, 9000, 300))]:
            try:
                got = table[key]
            except tsv2h5.DamagedFileError:
                refused += 1
            else:
                assert got == {name: SAMPLE[name][key] for name in TEXT}
        with suppress(tsv2h5.DamagedFileError):
            assert table.to_arrow().to_pydict() == {name: SAMPLE[name] for name in TEXT}
    return refused


def overwritten(original, tmp_path, at, replacement):
    stored = bytearray(Path(original).read_bytes())
    stored[at : at + len(replacement)] = replacement
    (tmp_path / "damaged.h5").write_bytes(stored)
    return tmp_path / "damaged.h5"


def address_of(path, dataset, row):
    """Of a row's element, in a dataset with no filter."""
    with h5py.File(path) as file:
        (rows_each,) = file[dataset].chunks
        chunk = file[dataset].id.get_chunk_info_by_coord((row - row % rows_each,))
        return chunk.byte_offset + row % rows_each * (chunk.size // rows_each)


@pytest.fixture(params=["numbered by place", "numbered in turn"])
def with_heaps(request, sample_in, tmp_path):
    if request.param == "numbered by place":
        return sample_in()
    run("h5repack", sample_in(), tmp_path / "repacked.h5")
    return tmp_path / "repacked.h5"


@pytest.mark.parametrize("filler", [b"\0", b"\xff"])
def test_a_stretch_of_a_heap_that_was_overwritten(with_heaps, tmp_path, filler):
    chooser, stored = random.Random(1), with_heaps.read_bytes()
    for _ in range(12):
        row = chooser.randrange(1000, 8000)
        at = stored.index(f"gene-{row}".encode()) + chooser.randrange(-16, 9)
        path = overwritten(with_heaps, tmp_path, at, filler * chooser.choice([32, 512, 4096]))
        assert assert_right_or_refused(path, range(row - 200, row + 200)) > 0


def test_references_that_were_zeroed(with_heaps, tmp_path):
    path = overwritten(with_heaps, tmp_path, address_of(with_heaps, "name", 2010), bytes(32))
    with pytest.raises(tsv2h5.DamagedFileError, match=r"damaged\.h5' is damaged: row 2010 of '/name'"):
        tsv2h5.open(path)[2010]
    assert assert_right_or_refused(path, range(2005, 2015)) == 3


def test_every_flipped_bit_of_a_reference(with_heaps, tmp_path):
    # No other cell has this one's length. A reference that changed into that of a cell as long would be a sound one.
    at = address_of(with_heaps, "note", 1500)
    reference = int.from_bytes(with_heaps.read_bytes()[at : at + 16], "little")
    for bit in range(128):
        path = overwritten(with_heaps, tmp_path, at, (reference ^ 1 << bit).to_bytes(16, "little"))
        with tsv2h5.open(path, columns=["note"]) as table:
            for key in (1500, slice(1499, 1502)):
                with pytest.raises(tsv2h5.DamagedFileError):
                    table[key]


@pytest.mark.parametrize("row", [1, 3000, 8997])
@pytest.mark.parametrize("offsets", [[0], [0, 0, 0], [-1], [2**40], [3]])
def test_packed_offsets_that_were_overwritten(sample_in, tmp_path, row, offsets):
    original, row = sample_in("--strings packed"), row + 1
    replacement = struct.pack(f"<{len(offsets)}q", *offsets)
    path = overwritten(original, tmp_path, address_of(original, "name/offsets", row), replacement)
    assert assert_right_or_refused(path, range(max(0, row - 4), min(9000, row + 6))) > 0


def test_a_compressed_chunk_with_a_changed_byte(sample_in, tmp_path):
    original = sample_in("--strings packed --compress gzip")
    with h5py.File(original) as file:
        chunk = file["name/bytes"].id.get_chunk_info(0)
    for at in (0, chunk.size // 2, chunk.size - 1):
        changed = bytes([original.read_bytes()[chunk.byte_offset + at] ^ 0x10])
        assert assert_right_or_refused(overwritten(original, tmp_path, chunk.byte_offset + at, changed), [5]) > 0


def test_a_chunk_index_that_points_at_other_rows(sample_in, tmp_path):
    first, second = (address_of(sample_in(), "name", row) for row in (0, 1024))
    at = sample_in().read_bytes().rindex(struct.pack("<Q", second))
    for wrong in (first, first + 16, 0, 2**50):
        with pytest.raises(tsv2h5.DamagedFileError):
            tsv2h5.open(overwritten(sample_in(), tmp_path, at, struct.pack("<Q", wrong)))[1024]


def test_a_file_that_was_cut_short(sample_in, tmp_path):
    stored = sample_in().read_bytes()
    for length in (100, len(stored) // 2, len(stored) - 1):
        (tmp_path / "cut.h5").write_bytes(stored[:length])
        with pytest.raises(tsv2h5.DamagedFileError, match=r"cut\.h5' is damaged"):
            tsv2h5.open(tmp_path / "cut.h5")


def test_a_column_that_is_shorter_than_the_others(sample_in, tmp_path):
    path = overwritten(sample_in(), tmp_path, 0, b"")
    with h5py.File(path, "r+") as file:
        file["score"].resize((10,))
    with pytest.raises(tsv2h5.DamagedFileError, match="'score' has 10 rows, where the table has 9000"):
        tsv2h5.open(path)


def test_a_length_that_no_file_of_this_size_could_hold(tmp_path):
    path = convert(tmp_path / "a.h5", "n\n1\n2\n")
    with h5py.File(path, "r+") as file:
        file["n"].resize((2**50,))
    with pytest.raises(tsv2h5.DamagedFileError, match="more elements than the file could hold"):
        tsv2h5.open(path)


def test_an_attribute_whose_characters_are_huge(sample_in, tmp_path):
    # The class of times, whose size HDF5 does not check.
    character_type, huge = sample_in().read_bytes().index(b"encoding-type") + 24, struct.pack("<II", 0x22, 2**20)
    with pytest.raises(tsv2h5.DamagedFileError, match="has text whose type is broken"):
        tsv2h5.open(overwritten(sample_in(), tmp_path, character_type, huge))


def test_a_date_that_has_lost_its_encoding_attributes_is_still_a_date(tmp_path):
    path = convert(tmp_path / "a.h5", "day\n2024-01-30\n", "--type day=date")
    for name in ("encoding-version", "encoding-type"):
        with h5py.File(path, "r+") as file:
            del file["day"].attrs[name]
        with tsv2h5.open(path) as table:
            assert str(table[0]["day"]) == "2024-01-30"


def test_a_heap_of_attributes_on_which_hdf5_would_loop_is_an_error(sample_in, tmp_path):
    first_object = sample_in().read_bytes().index(b"GCOL") + 16
    damaged = overwritten(sample_in(), tmp_path, first_object, bytes(16))
    # In another process, so that a loop inside HDF5 can be ended.
    script = "import sys, tsv2h5; tsv2h5.open(sys.argv[1])"
    done = subprocess.run([sys.executable, "-c", script, damaged], capture_output=True, text=True, timeout=60)
    assert re.search(r"DamagedFileError: .* the heap at byte \d+ is broken", done.stderr)


@pytest.mark.parametrize("length", [100, None], ids=["shorter", "as long"])
def test_a_file_that_is_overwritten_in_place_is_noticed_by_the_next_read_of_many_rows(sample_in, tmp_path, length):
    path = Path(shutil.copy(sample_in(), tmp_path))
    os.utime(path, (0, 0))
    table = tsv2h5.open(path)
    assert table[0]["name"] == "gene-0"
    path.write_bytes(path.read_bytes()[:length])
    reads = [lambda: table[:9], lambda: table.__getitems__([8000]), lambda: table.batches(9)[0], table.to_arrow]
    for read in reads:
        with pytest.raises(tsv2h5.DamagedFileError, match="has changed since it was opened"):
            read()
