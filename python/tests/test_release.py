"""What any release wrote still opens, and programs written against it still run. See test/release/README.md."""

import json

import h5py
import numpy as np
import pytest
from release import public_surface, read_json, types_in, unpacked
from support import ROOT

import tsv2h5

FIXTURES = ROOT / "test/release/fixtures"
OUTPUTS = sorted(FIXTURES.glob("*/expected/*"))
# The first release had no Python package.
RECORDS = sorted(FIXTURES.glob("*/python.json.gz"))


def test_the_fixtures_are_found():
    assert OUTPUTS
    assert RECORDS


def is_cell(cell, text):
    """Whether a cell is the value that `expected/` spells as `text`."""
    if cell is None:
        return text == "NaN"
    if isinstance(cell, np.datetime64):
        return np.isnat(cell) if text == "" else cell == np.datetime64(text.removesuffix("Z"))
    if isinstance(cell, np.floating):
        # Unlike ==, this tells -0.0 from 0.0 and takes NaN for NaN.
        return repr(float(cell)) == repr(float(text))
    return (str(cell).lower() if isinstance(cell, np.bool_) else str(cell)) == text


def flattened(row):
    return [cell for value in row.values() for cell in (value if isinstance(value, np.ndarray) else [value])]


@pytest.mark.parametrize("path", OUTPUTS, ids=lambda path: f"{path.parts[-3]}/{path.name}")
def test_a_stored_output_has_its_values(path, tmp_path):
    expected = read_json(path)
    rows = list(zip(*expected["values"], strict=True))
    with tsv2h5.open(unpacked(path.parents[1], expected, tmp_path)) as table:
        # Single rows and blocks of rows are read by different code.
        for read in ([table[row] for row in range(len(table))], list(table)):
            pairs = [
                pair for row, texts in zip(read, rows, strict=True) for pair in zip(flattened(row), texts, strict=True)
            ]
            assert [(cell, text) for cell, text in pairs if not is_cell(cell, text)] == []
        assert table.to_pandas().shape == (len(rows), len(expected["values"]))


def successors_of(old, is_compact):
    """The types that a release's type may now be. The changelog lists both changes, with their upgrade steps."""
    if old.startswith("masked"):
        return {"masked float64", "masked object"}
    return {old, "int64"} if is_compact and "int" in old else {old}


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.parent.name)
def test_stored_outputs_keep_their_keys_and_types(record, tmp_path):
    for name, types in read_json(record)["types"].items():
        path = unpacked(record.parent, read_json(record.parent / "expected" / name), tmp_path)
        with tsv2h5.open(path) as table:
            is_compact = json.loads(h5py.File(path).attrs["settings"]).get("compact", False)
            for (key, new, shape), (old_key, old, old_shape) in zip(types_in(table), types, strict=True):
                assert (key, shape) == (old_key, old_shape), name
                assert new in successors_of(old, is_compact), (name, key)


def assert_takes_old_calls(name, old, new):
    """Parameters keep their names, kinds, defaults and positions. Any new one is optional."""
    by_name = {each["name"]: each for each in new}
    for position, parameter in enumerate(old):
        assert parameter.items() <= by_name.pop(parameter["name"], {}).items(), name
        assert parameter["kind"] == "KEYWORD_ONLY" or new[position]["name"] == parameter["name"], name
    assert all("default" in each or each["kind"].startswith("VAR_") for each in by_name.values()), name


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.parent.name)
def test_every_public_name_keeps_its_signature(record):
    surface = public_surface()
    for name, old in read_json(record)["surface"].items():
        assert name in surface
        assert set(old.get("bases", [])) <= set(surface[name].get("bases", [])), name
        assert ("parameters" in old) == ("parameters" in surface[name]), name
        assert_takes_old_calls(name, old.get("parameters", []), surface[name].get("parameters", []))
