"""Makes files with the real converter, and reads them with h5py alone, to judge the package."""

import pickle
import subprocess
from pathlib import Path

import duckdb
import h5py
import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]

# Each suits a table whose last three of eight columns are numbers, as SAMPLE's are.
LAYOUTS = [
    "",
    "--compress gzip",
    "--strings fixed",
    "--strings fixed --compress gzip:9",
    "--strings packed",
    "--strings packed --compress gzip",
    "--matrix x=6-",
    "--matrix x=6-8:float32 --compress gzip",
    "--matrix x=6- --anndata",
    "--matrix x=6-:float16 --strings packed",
]

NOTES = ["", "plain", "NA", " spaced ", 'say "hi"', "tab\there", "line\nbreak", "año 東京 😀", "\ufeffmark", "007"]
ROWS = range(9000)
SAMPLE = {
    "name": [f"gene-{row}" for row in ROWS],
    "note": ["long " * 200 if row == 1500 else NOTES[row % len(NOTES)] for row in ROWS],
    "count": [[2**63 - 1, -(2**63), 2**53 + 1][row] if row < 3 else row * 1001 for row in ROWS],
    "score": [float("nan") if row % 7 == 3 else row / 3 + 0.1 for row in ROWS],
    "passed": [row % 3 == 0 for row in ROWS],
    # Exact as float16, too.
    "a": [row % 1000 + 0.5 for row in ROWS],
    "b": [-(row % 500) - 0.25 for row in ROWS],
    "c": [row % 64 / 8 + 0.0625 for row in ROWS],
}


def tsv_of(columns):
    def spelled(cell):
        return '"' + cell.replace('"', '""') + '"' if isinstance(cell, str) else "NA" if cell != cell else str(cell)

    lines = [list(columns), *(map(spelled, row) for row in zip(*columns.values(), strict=True))]
    return "".join("\t".join(cells) + "\n" for cells in lines)


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def convert(output, text, flags=""):
    source = output.with_name(f".{output.name}.tsv")
    source.write_bytes(text.encode())
    dialect = ["--header", "--quotes", "csv", "--delimiter", "\t"]
    run("node", ROOT / "dist/cli.js", "convert", source, "-o", output, "-q", *dialect, *flags.split())
    source.unlink()
    return output


def convert_all(folder, texts, flags=""):
    """Converts many inputs, by their paths, in one run. Each output lies beside its input, which stays."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    dialect = ["--header", "--quotes", "csv", "--delimiter", "\t"]
    run("node", ROOT / "dist/cli.js", "convert", *(folder / name for name in texts), "-q", *dialect, *flags.split())
    return folder


def duckdb_connection():
    """It downloads no extension."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def plain(cells):
    """Cells as Python's own values, with None for a masked cell, NaN and NaT."""
    values = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
    return [None if cell is pd.NA or cell is pd.NaT or cell != cell else cell for cell in values]


def assert_reads(table, expected):
    """That every way of reading gives these columns, in this order, with cells of these Python types."""
    table, count = pickle.loads(pickle.dumps(table)), len(table)
    assert table.columns == list(expected)
    rows, iterated, frame = [table[row] for row in range(count)], list(table), table.to_pandas()
    for name, cells in expected.items():
        readings = {
            "row": [row[name] for row in rows],
            "iteration": [row[name] for row in iterated],
            "slice": _listed(table[:][name]),
            "take": _listed(table[list(range(count))[::-1]][name])[::-1],
            "batches": [cell for batch in table.batches(2) for cell in _listed(batch[name])],
            "pandas": frame[name].tolist(),
            "arrow": table.to_arrow()[name].to_pylist(),
        }
        is_nullable = np.ma.isMaskedArray(table[:0][name])
        for way, got in readings.items():
            # A gap in text is a null only in pandas and Arrow.
            if isinstance(table[:0][name], list) and way not in ("pandas", "arrow"):
                assert got == [cell or "" for cell in cells], (name, way)
            # Many integers or booleans with gaps come as floats, or in a batch as text where floats would round.
            elif is_nullable and way in ("slice", "take", "batches"):
                assert (
                    plain([(int(cell) if cell else None) if isinstance(cell, str) else cell for cell in got]) == cells
                )
            else:
                assert repr(plain(got)) == repr(cells), (name, way)


def _listed(cells):
    return cells if isinstance(cells, list) else cells.tolist()


def read_with_h5py(path):
    """Every member of `column-order`, in order: a list of text, or an array."""
    with h5py.File(path, "r") as file:
        columns, symbol = [_cells(file[name]) for name in file.attrs["column-order"]], file.attrs.get("nul_symbol")
    if symbol is None:
        return columns
    return [[cell.replace(symbol, "\0") for cell in own] if isinstance(own, list) else own for own in columns]


def _cells(member):
    if isinstance(member, h5py.Group):
        text, offsets = member["bytes"][:].tobytes(), member["offsets"][:].tolist()
        return [text[offsets[row] : offsets[row + 1]].decode() for row in range(len(offsets) - 1)]
    return member.asstr()[:].tolist() if h5py.check_string_dtype(member.dtype) else member[:]


def assert_same(got, expected):
    """The same values and the same types, for a cell or for many."""
    assert type(got) is type(expected)
    if isinstance(expected, list | str):
        assert got == expected
    else:
        assert (got.dtype, got.shape, got.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


def assert_rows(columns, expected, rows):
    """That a dict of columns holds these rows of what `read_with_h5py` gave."""
    for got, cells in zip(columns.values(), expected, strict=True):
        assert_same(got, [cells[row] for row in rows] if isinstance(cells, list) else cells[list(rows)])


def assert_row(row, expected, number):
    for got, cells in zip(row.values(), expected, strict=True):
        assert_same(got, cells[number])
