"""random_rows.py CHECKOUT OUTPUT: prints the seconds that a random row takes with a checkout's Python package."""

import random
import sys
import time
import warnings

checkout, output = sys.argv[1:]
sys.path.insert(0, f"{checkout}/python/src")
import tsv2h5  # noqa: E402

SECONDS = 0.4

warnings.simplefilter("ignore")
table = tsv2h5.open(output)
rows = random.Random(0).choices(range(len(table)), k=200_000)


def seconds_for_a_row() -> float:
    began = time.perf_counter()
    for start in range(0, len(rows), 20):
        for row in rows[start : start + 20]:
            table[row]
        if (seconds := time.perf_counter() - began) > SECONDS:
            break
    return seconds / (start + 20)


# The first pass maps the pages.
seconds_for_a_row()
print(seconds_for_a_row())
