"""DuckDB, on every core. It cannot write HDF5, so it writes what its users would: Parquet with zstd."""

from duckdb_to_parquet import to_parquet
from peer import read_job

job = read_job()
quote = '"' if job.is_quoted else ""
text = dict.fromkeys(job.text_columns, "VARCHAR")
options = {"header": job.has_header, "names": job.names, "quotechar": quote, "escapechar": quote}
to_parquet(job.source, job.output, **options, **({"dtype": text, "force_not_null": list(text)} if text else {}))
