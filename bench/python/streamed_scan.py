"""streamed_scan.py OUTPUT: has DuckDB read every cell of an output, for the peak memory of that."""

import sys
from pathlib import Path

import duckdb

sys.path.insert(0, str(Path(__file__).parents[2] / "python/src"))
import tsv2h5

rows = tsv2h5.open(sys.argv[1]).to_dataset()
database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
print(database.sql("select max(columns(*)) from rows").fetchall())
