"""with_duckdb.py TSV PARQUET TYPE: DuckDB, told that the columns are an id and a list of this type, into zstd Parquet."""

import sys

import duckdb

source, target, list_type = sys.argv[1:]
database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
columns = {"id": "BIGINT", "v": list_type}
rows = database.read_csv(source, sep="\t", header=True, columns=columns, auto_detect=False)
rows.write_parquet(target, compression="zstd")
