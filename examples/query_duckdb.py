"""SQL over outputs, which the query calls `t`: python query_duckdb.py FILE_OR_FOLDER "select count(*) from t" """

import sys

import duckdb

import tsv2h5

# DuckDB finds it by its variable's name, and passes it the query's columns and filter.
t = tsv2h5.open(sys.argv[1]).to_dataset()
for row in duckdb.sql(sys.argv[2]).fetchall():
    print(*row, sep="\t")
