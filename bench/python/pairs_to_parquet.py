"""pairs_to_parquet.py TSV PARQUET: sentence pairs, which have no header and no quoting, into Parquet with zstd."""

import sys

from arrow_pairs import read_pairs
from pyarrow import parquet

parquet.write_table(read_pairs(sys.argv[1]), sys.argv[2], compression="zstd", row_group_size=1 << 17)
