"""No damage hangs or crashes the reader, and a file that `verify` passes gives the right values or DamagedFileError.

DAMAGES=2000 tries that many in all, and `pytest -s` shows how they went.
"""

import json
import os
import random
import re
import struct
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import h5py
import pytest
from support import ROOT, run

TYPED = (
    "kind\tday\tn\tv\tids\twords\n" + 'bus\t2024-01-30\t7\t[1,2]\t[1]\t["a"]\n\t\t\t\t[]\t\n' * 2,
    "--type day=date --type v=float32[2] --type ids=list<int32> --type words=list<text>",
)
PLAIN = "name\tday\tok\tx\ty\n" + "".join(f"añ{n}\t2024-01-1{n}\t{n > 2}\t{n % 2}\t{n}.5\n" for n in range(6))
# Its text takes two chunks.
LONG = "name\tn\n" + "".join(f"r{n}\t{n}\n" for n in range(1100))
CASES = {
    "lists": TYPED,
    "compact": (TYPED[0], f"{TYPED[1]} --compact"),
    "records": (PLAIN, "--records --type day=date"),
    "sparse": (PLAIN, "--anndata --sparse --matrix X=4-"),
    "long": (LONG, ""),
}
COPIES = int(os.environ.get("DAMAGES", "300")) // len(CASES) // 2
# Where the superblock's seal has the length of the file's structure.
STRUCTURE_LENGTH = 88


def damaged(original, places, seed):
    draw, copy = random.Random(seed), bytearray(original)
    while copy == original:
        at = draw.choice(draw.choice(places))
        if seed % 2:
            copy[at] ^= 1 << draw.randrange(8)
        else:
            length = len(copy[at : at + draw.choice([1, 8, 16])])
            copy[at : at + length] = draw.choice([bytes(length), draw.randbytes(length)])
    return copy


def places_in(stored):
    """The bytes worth damaging in the structure, the cells and the chunks' indexes. Most of a small file is padding."""
    edges = [0, *struct.unpack_from("<Q", stored, STRUCTURE_LENGTH), stored.index(b"TREE"), len(stored)]
    parts = (range(start, stop) for start, stop in pairwise(edges))
    return [[at for at in part if any(stored[max(0, at - 4) : at + 4])] for part in parts]


@pytest.mark.parametrize("is_edited", [False, True], ids=["as converted", "edited"])
@pytest.mark.parametrize("case", CASES)
def test_random_damage(tmp_path, case, is_edited):
    text, flags = CASES[case]
    source, original, sources, copies = (tmp_path / name for name in ("a.tsv", "a.h5", "sources", "copies"))
    source.write_bytes(text.encode())
    run("node", ROOT / "dist/cli.js", "convert", source, "-o", original, "-q", *flags.split())
    places = places_in(original.read_bytes())
    if is_edited:
        # This wipes the checksum of the structure.
        h5py.File(original, "r+").close()
    sources.mkdir()
    copies.mkdir()
    paths = [copies / f"{seed}.h5" for seed in range(is_edited * COPIES, (is_edited + 1) * COPIES)]
    for path in paths:
        (sources / f"{path.stem}.tsv").hardlink_to(source)
        path.write_bytes(damaged(original.read_bytes(), places, int(path.stem)))

    command = ["node", ROOT / "dist/cli.js", "verify", sources, copies]
    verified = subprocess.run(command, capture_output=True, text=True, timeout=60 + COPIES)
    passed = re.findall(r"(\d+)\.h5 matches its source", verified.stdout)
    assert len(passed) + len(re.findall("^error: ", verified.stderr, re.MULTILINE)) == COPIES, verified.stderr
    outcomes = json.loads(run(sys.executable, Path(__file__).with_name("damage_at_random.py"), original, *paths))
    by_seed = {path.stem: outcome for path, outcome in zip(paths, outcomes, strict=True)}
    print(case, dict(Counter(("passed" if seed in passed else "failed", each) for seed, each in by_seed.items())))
    assert {seed: by_seed[seed] for seed in passed if by_seed[seed] not in ("right", "damaged")} == {}
    assert 0 < len(passed) < COPIES
    assert outcomes.count("damaged") > COPIES / 10
