"""Sentence pairs in Arrow files, the reader that the Python package is measured against.

arrow_pairs.py TSV FILE... writes the table to each file.
"""

import shutil
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import pyarrow as pa

NAMES = ("input", "labels")


class ArrowPairs:
    """Memory-mapped files as one table. Each is one record batch, whose arrays pyarrow indexes fastest."""

    def __init__(self, paths: Sequence[str]) -> None:
        batches = [pa.ipc.open_file(pa.memory_map(path)).get_batch(0) for path in paths]
        self.columns = [batch.columns for batch in batches]
        self.starts = [0, *accumulate(map(len, batches))]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, row: int) -> dict[str, str]:
        part = bisect_right(self.starts, row) - 1
        row -= self.starts[part]
        inputs, labels = self.columns[part]
        return {"input": inputs[row].as_py(), "labels": labels[row].as_py()}


def read_pairs(source: str) -> pa.Table:
    from pyarrow import csv

    return csv.read_csv(
        source,
        csv.ReadOptions(column_names=NAMES),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=dict.fromkeys(NAMES, pa.string())),
    )


def write(source: str, first: str, *others: str) -> None:
    table = read_pairs(source)
    with pa.ipc.new_file(first, table.schema) as file:
        file.write_batch(pa.concat_batches(table.to_batches()))
    for other in others:
        shutil.copyfile(first, other)


if __name__ == "__main__":
    write(*sys.argv[1:])
