"""Counts a column's values where a number passes a limit: python query_polars.py FILE_OR_FOLDER payment fare 10"""

import sys

import polars as pl

import tsv2h5

files, group, number, limit = sys.argv[1:]
query = tsv2h5.open(files).to_polars().filter(pl.col(number) > float(limit)).group_by(group).len().sort(group)
print(query.collect().write_csv(separator="\t"), end="")
