"""duckdb_to_parquet.py TSV PARQUET [OPTIONS]: DuckDB, into Parquet with zstd. OPTIONS is JSON, for its `read_csv`."""

import json
import sys

import duckdb


def to_parquet(source: str, target: str, **options: object) -> None:
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    database.read_csv(source, sep="\t", **{"header": True, **options}).write_parquet(target, compression="zstd")


if __name__ == "__main__":
    to_parquet(sys.argv[1], sys.argv[2], **json.loads(sys.argv[3] if len(sys.argv) > 3 else "{}"))
