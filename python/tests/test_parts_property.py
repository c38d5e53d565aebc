"""A table that is cut into parts, with shuffled and dropped columns, opens as the original."""

import tempfile
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_reads, convert_all

import tsv2h5

# A part's own cells decide its types: it may store fractions as integers, and gaps as text.
CELLS = {
    "integer": st.integers(-300, 300) | st.integers(-(2**53), 2**53) | st.none(),
    "fraction": st.integers(-4000, 4000).map(lambda quarters: quarters / 4) | st.none(),
    "boolean": st.booleans(),
    "text": st.text('ab ñ東"\t', max_size=5).map("t{}t".format) | st.just(""),
}
# More than half of any part's names, however many of the others are dropped.
KEPT_COLUMNS = 4
TABLES_IN_A_RUN = 6


def spelled(cell):
    if isinstance(cell, str):
        return '"' + cell.replace('"', '""') + '"'
    return "NA" if cell is None else str(cell).removesuffix(".0")


@st.composite
def cut_tables(draw):
    """Gives each part's text, and the table's columns with gaps where they were dropped."""
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=KEPT_COLUMNS, max_size=2 * KEPT_COLUMNS - 1))
    kind_of = {f"{kind}{at}": kind for at, kind in enumerate(kinds)}
    rows = draw(st.lists(st.fixed_dictionaries({name: CELLS[kind] for name, kind in kind_of.items()}), min_size=1))
    cuts = sorted(draw(st.lists(st.integers(0, len(rows)), min_size=1, max_size=3)))
    texts, order, kept_rows = [], {}, []
    for start, stop in pairwise([0, *cuts, len(rows)]):
        kept = [name for at, name in enumerate(kind_of) if at < KEPT_COLUMNS or draw(st.booleans())]
        names = draw(st.permutations(kept))
        lines = [names, *([spelled(row[name]) for name in names] for row in rows[start:stop])]
        texts.append("".join("\t".join(line) + "\n" for line in lines))
        order |= dict.fromkeys(names if stop > start else [])
        kept_rows += [{name: row[name] for name in names} for row in rows[start:stop]]
    return texts, {name: [row.get(name) for row in kept_rows] for name in order}


def as_stored(cells, got):
    """Whole numbers may come as integers or as floats, if they are equal."""
    is_float = got.dtype.kind == "f" and not np.ma.isMaskedArray(got)
    assert is_float or all(cell is None or cell == int(cell) for cell in cells)
    return [cell if cell is None or isinstance(cell, bool) else (float if is_float else int)(cell) for cell in cells]


@pytest.mark.parametrize("flags", ["", "--compact"])
@given(tables=st.lists(cut_tables(), min_size=TABLES_IN_A_RUN, max_size=TABLES_IN_A_RUN))
def test_parts_open_as_the_table_that_they_were_cut_from(flags, tables):
    inputs = {f"{at}/{part}.tsv": text for at, (texts, _) in enumerate(tables) for part, text in enumerate(texts)}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", tsv2h5.MissingColumnsWarning)
        convert_all(Path(folder), inputs, flags)
        for at, (_, original) in enumerate(tables):
            assert tsv2h5.open(Path(folder, str(at))).columns == list(original)
            # A column with no value in any part has no type to come back as.
            filled = {name: cells for name, cells in original.items() if set(cells) != {None}}
            if filled:
                table = tsv2h5.open(Path(folder, str(at)), columns=filled)
                got = table[:]
                numbers = {name: as_stored(filled[name], got[name]) for name in filled if not name.startswith("text")}
                with_gaps = {name: [cell or None for cell in filled[name]] for name in filled if flags}
                assert_reads(table, filled | with_gaps | numbers)
