"""damage_at_random.py ORIGINAL COPY...: reads damaged copies of a file, and prints as JSON how each went.

It fails on a hang, a crash or a foreign error. It is a program of its own, so that a loop inside HDF5 can be ended.
"""

import faulthandler
import json
import sys

import numpy as np

import tsv2h5

SECONDS_FOR_EACH = 30


def as_arrow(table):
    arrow = table.to_arrow()
    return arrow.schema, [(cells.to_numpy(), cells.is_null().to_numpy()) for cells in arrow.columns]


READS = [lambda table: table[:], lambda table: table[2], lambda table: table[-1], as_arrow]


def read_with(read, table):
    """Gives the cells and their types as text, in which a NaN equals itself."""
    try:
        return repr(read(table))
    except tsv2h5.DamagedFileError:
        return None


def outcome_of(path, expected):
    try:
        with tsv2h5.open(path) as table:
            found = [read_with(read, table) for read in READS]
    except tsv2h5.DamagedFileError:
        return "damaged"
    except tsv2h5.FormatError:
        return "foreign"
    if any(cells not in (None, right) for cells, right in zip(found, expected, strict=True)):
        return "wrong"
    return "damaged" if None in found else "right"


np.set_printoptions(threshold=sys.maxsize, floatmode="unique")
original, *copies = sys.argv[1:]
with tsv2h5.open(original) as sound:
    expected_cells = [repr(read(sound)) for read in READS]
outcomes = []
for copy in copies:
    print(copy, file=sys.stderr)
    faulthandler.dump_traceback_later(SECONDS_FOR_EACH, exit=True)
    outcomes.append(outcome_of(copy, expected_cells))
print(json.dumps(outcomes))
