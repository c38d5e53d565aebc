"""damage_at_random.py FILE COUNT: reads damaged copies of a file, and fails on a hang, a crash or a foreign error."""

import faulthandler
import random
import sys
from pathlib import Path

import tsv2h5

SECONDS_FOR_EACH = 30

original, copy = Path(sys.argv[1]).read_bytes(), Path(sys.argv[1]).with_name("damaged.h5")
# Most of a small file is padding.
places = [at for at in range(len(original)) if any(original[max(0, at - 4) : at + 4])]
refused = 0
for seed in range(int(sys.argv[2])):
    draw, damaged = random.Random(seed), bytearray(original)
    at = draw.choice(places)
    if seed % 2:
        damaged[at] ^= 1 << draw.randrange(8)
    else:
        length = len(damaged[at : at + draw.choice([1, 8, 16])])
        damaged[at : at + length] = draw.choice([bytes(length), draw.randbytes(length)])
    copy.write_bytes(damaged)
    faulthandler.dump_traceback_later(SECONDS_FOR_EACH, exit=True)
    try:
        with tsv2h5.open(copy) as table:
            table[:], table[2], table.to_arrow()
    except (tsv2h5.DamagedFileError, tsv2h5.FormatError):
        refused += 1
print(refused)
