"""loading.py ROUNDS OUTPUT PARQUET TASK...: times the Python package against Parquet, and prints each round's seconds.

Both sides open their file inside the timing, and the libraries are imported outside it. Their answers must be equal.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
from pyarrow import parquet

sys.path.insert(0, str(Path(__file__).parents[2] / "python/src"))
import tsv2h5

rounds, output, theirs, *tasks = sys.argv[1:]
database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def last_day() -> datetime:
    """The start of the last thirtieth of the journeys' time, as if they covered a month."""
    ((first, last),) = database.sql(f"select min(start), max(start) from '{theirs}'").fetchall()
    return (last - (last - first) / 30).replace(microsecond=0)


since = last_day() if {"duckdb", "polars"} & set(tasks) else None
QUERY = f"select count(*), sum(riders), max(fare) from {{}} where start >= '{since}'"


def from_duckdb() -> object:
    journeys = tsv2h5.open(output).to_dataset()  # noqa: F841 (DuckDB finds it by its name.)
    return database.sql(QUERY.format("journeys")).fetchall()


def from_polars() -> object:
    recent = tsv2h5.open(output).to_polars().filter(pl.col("start") >= since)
    return recent.select(pl.len(), pl.sum("riders"), pl.max("fare")).collect().rows()


def duckdb_on_parquet() -> object:
    return database.sql(QUERY.format(f"'{theirs}'")).fetchall()


CONTENDERS: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
    "pandas": (lambda: tsv2h5.open(output).to_pandas(), lambda: pd.read_parquet(theirs)),
    "arrow": (lambda: tsv2h5.open(output).to_arrow(), lambda: parquet.read_table(theirs)),
    "duckdb": (from_duckdb, duckdb_on_parquet),
    "polars": (from_polars, duckdb_on_parquet),
}


def are_equal(ours: object, expected: object) -> bool:
    if isinstance(ours, pd.DataFrame):
        ours, expected = (pa.Table.from_pandas(frame, preserve_index=False) for frame in (ours, expected))
    return ours.cast(expected.schema).equals(expected) if isinstance(ours, pa.Table) else ours == expected


def seconds_of(read: Callable[[], object]) -> float:
    gc.collect()
    began = time.perf_counter()
    result = read()
    seconds = time.perf_counter() - began
    del result
    return round(seconds, 5)


def measure(task: str) -> dict[str, list[float]]:
    sides = dict(zip(("ours", "theirs"), CONTENDERS[task], strict=True))
    assert are_equal(sides["ours"](), sides["theirs"]()), f"{task} gives other values than Parquet has"
    seconds: dict[str, list[float]] = {side: [] for side in sides}
    for number in range(int(rounds)):
        for side in sorted(sides, reverse=number % 2 == 1):
            seconds[side].append(seconds_of(sides[side]))
    return seconds


print(json.dumps([{"task": task, **measure(task)} for task in tasks]))
