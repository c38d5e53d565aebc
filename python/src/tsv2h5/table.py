"""Many files as one table of rows."""

import operator
import uuid
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .batches import Batches
from .collating import for_training, teach_torch
from .encodings import NumberType
from .extras import require
from .gaps import masked_safely
from .locations import Location, find_files
from .parts import Parts
from .reading import Columns, block_rows, read_rows, split
from .rows import Rows, as_array, as_key, cut_evenly
from .selections import AllRows, Drawn, Selection, subset_of
from .skipped_lines import SkippedLine, read_skipped_lines
from .source import Source
from .survey import survey

if TYPE_CHECKING:
    import datasets
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.dataset

    from .query.filtered import Filters

Row = dict[str, object]
RowNumbers = Sequence[int] | NDArray[np.integer] | NDArray[np.bool_]


def open_table(
    files: Location | Iterable[Location],
    *,
    columns: Iterable[str] | None = None,
    partitions: bool | None = None,
    source_column: str | None = None,
) -> "Table":
    """Opens outputs of tsv2h5 as one table, matching their columns by name.

    `files` is a file or a folder, as a path or a URL such as `s3://bucket/key`; a glob pattern; or a list of these.
    `columns` chooses the columns and their order. A matrix is one column.
    `partitions` says which `key=value` folders become columns: by default those below a folder that is opened, with
    True all in each file's path, and with False none.
    `source_column` names a column to add, which gives each row's file.
    """
    names = None if columns is None else [columns] if isinstance(columns, str) else list(columns)
    if names == []:
        raise ValueError("columns is empty: leave it out to read every column")
    found = find_files(files, partitions)
    return Table(survey(found, names, source_column), [file.source for file in found])


class Table:
    """What `tsv2h5.open` gives. It is a PyTorch map-style dataset as it stands, and can be forked and pickled."""

    def __init__(self, parts: Parts, sources: Sequence[Source], selection: Selection | None = None) -> None:
        self._parts, self._selection = parts, selection or AllRows(parts.starts[-1])
        # Unlike the parts, these include files with no rows, which may still have skipped lines.
        self._sources = sources
        self._rows = self._selection.count
        # Below this, a row's number in the table is also its number in the files. A view must look each one up.
        self._direct_rows = self._rows if selection is None else 0
        self._viewed = None if selection is None else Table(parts, sources)
        types = {name: field.type for name, field in parts.fields.items()}
        self._nullable = {name: own for name, own in types.items() if isinstance(own, NumberType) and own.is_nullable}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "skipped_lines"}

    def __len__(self) -> int:
        return self._rows

    def __repr__(self) -> str:
        return f"<tsv2h5.Table: {self._rows:,} rows, {len(self.columns):,} columns, {len(self._parts.sources):,} files>"

    @property
    def _whole(self) -> "Table":
        """The table of all the files' rows."""
        return self if self._viewed is None else self._viewed

    @property
    def columns(self) -> list[str]:
        return list(self._parts.fields)

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column that has one, such as `$` or `%`. A matrix's columns go by their own names."""
        return {
            name: unit
            for field in self._parts.fields.values()
            for name, unit in zip(field.labels or [field.name], field.units, strict=False)
            if unit is not None
        }

    @cached_property
    def skipped_lines(self) -> list[SkippedLine]:
        """The comments, titles and footers that the conversions skipped, in order of file, source and line."""
        return read_skipped_lines(self._sources)

    @overload
    def __getitem__(self, key: slice | RowNumbers) -> Columns: ...
    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    def __getitem__(self, key: SupportsIndex | slice | RowNumbers) -> Row | Columns:
        """One row as a dict of cells or, for a slice, a list of row numbers or a mask, a dict of columns."""
        if type(key) is not int or not 0 <= key < self._direct_rows:
            return self._select(key)
        parts = self._parts
        part = bisect_right(parts.starts, key) - 1
        row = key - parts.starts[part]
        cells = {}
        for name, read_cell in parts.row_readers[part] or parts.make_row_readers(part):
            cells[name] = read_cell(row)
        return cells

    def __getitems__(self, rows: Sequence[int]) -> list[Row]:
        """The rows of one batch, as PyTorch's DataLoader asks for them. It can collate them: a gap is NaN."""
        teach_torch()
        numbers = self._selection.rows_at(self._positions(list(map(operator.index, rows))))
        if self._parts.is_remote:
            batch = split(self._parts, read_rows(self._parts, [numbers]))
        else:
            self._parts.check_unchanged(as_array(numbers))
            batch = [self._whole[number] for number in as_array(numbers).tolist()]
        for name, number_type in self._nullable.items():
            cells = for_training(number_type.masked([row[name] for row in batch]))
            for row, cell in zip(batch, cells, strict=True):
                row[name] = cell
        return batch

    def __iter__(self) -> Iterator[Row]:
        for positions in cut_evenly(range(self._rows), block_rows(self._parts)):
            yield from split(self._parts, self._read(positions))

    def filter(self, filters: "Filters") -> "Table":
        """The rows that match, as a table. It takes the `filters` of `pandas.read_parquet`, and needs pyarrow.

        `[("fare", ">", 10), ("payment", "in", ["card", "cash"])]` needs both to hold. In a list of such lists, any one
        list is enough. A pyarrow Expression works too.
        """
        require("filter", "pyarrow")
        from .query.filtered import Filtered

        return self._view(Filtered(self._parts, self._selection, filters))

    def subset(self, rows: slice | RowNumbers) -> "Table":
        """These rows as a table, in the order given. It takes a slice, a list of row numbers or a mask."""
        return self._view(subset_of(self._selection, self._positions(rows)))

    def split(self, fraction: float, *, seed: int = 0) -> tuple["Table", "Table"]:
        """Two tables, as `train, test`. The second has this fraction of the rows, drawn at random. Both keep order."""
        if not 0 <= fraction <= 1:
            raise ValueError(f"fraction must be from 0 to 1, not {fraction}")
        if operator.index(seed) < 0:
            raise ValueError(f"seed must be 0 or more, not {seed}")
        drawn = round(fraction * self._rows)
        rest, held_out = (Drawn(self._selection, drawn, seed, is_rest=is_rest) for is_rest in (True, False))
        return self._view(rest), self._view(held_out)

    def _view(self, selection: Selection) -> "Table":
        return Table(self._parts, self._sources, selection)

    def batches(
        self,
        batch_size: int,
        *,
        shuffle: bool = False,
        seed: int = 0,
        epoch: int = 0,
        rank: int = 0,
        world_size: int = 1,
        start: int = 0,
        drop_last: bool = False,
        workers: int = 1,
        block_rows: int | None = None,
    ) -> Batches:
        """One epoch for one rank, as dicts of columns. It reads whole blocks, which suits compressed and remote files.

        Each rank gets `len(self) // world_size` rows, and so the same number of batches. The last batch may be short,
        unless `drop_last` is set. With `shuffle`, `seed` and `epoch` fix the order, and every rank must give the same.
        `start` skips that many batches without reading them, to resume an epoch.

        To read in other processes, give it to `DataLoader(batches, batch_size=None, num_workers=n)` with `workers=n`.
        That deals the batches so that each worker reads its own blocks.

        `block_rows` is the length of the runs of rows that are shuffled. By default it is longer for remote files.
        """
        return Batches(
            self._parts,
            self._selection,
            batch_size,
            shuffle=shuffle,
            seed=seed,
            epoch=epoch,
            rank=rank,
            world_size=world_size,
            start=start,
            drop_last=drop_last,
            workers=workers,
            block_rows=block_rows,
        )

    def to_pandas(self, start: int | None = None, stop: int | None = None) -> "pd.DataFrame":
        """Rows `start` up to `stop`, as in a slice, indexed by their numbers. A matrix gives all of its columns."""
        require("to_pandas", "pandas")
        from .frames import read_frame

        rows = range(self._rows)[start:stop]
        return read_frame(self._parts, self._selection, range(rows.start, rows.start + len(rows)))

    def to_arrow(self) -> "pa.Table":
        """The whole table in memory. A gap is a null, and a matrix or a vector is a list of a fixed size."""
        return self._arrow_stream().read_all()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's stream interface, by which `pyarrow.table(t)`, `polars.DataFrame(t)` and DuckDB take a table."""
        return self._arrow_stream().__arrow_c_stream__(requested_schema)

    def _arrow_stream(self) -> "pa.RecordBatchReader":
        require("Reading as Arrow", "pyarrow")
        from .query.scan import stream

        return stream(self._parts, self._selection)

    def to_dataset(self) -> "pyarrow.dataset.Dataset":
        """A pyarrow Dataset for DuckDB. A query reads only its columns, and only the chunks that may hold a match."""
        require("to_dataset", "pyarrow")
        from .query.dataset import TableDataset

        return TableDataset(self._parts, self._selection)

    def to_polars(self) -> "pl.LazyFrame":
        """A polars LazyFrame. A query reads only its columns, and only the chunks that may hold a match."""
        require("to_polars", "polars", "pyarrow")
        from .query.polars_source import lazy_frame

        return lazy_frame(self._parts, self._selection)

    def to_huggingface(self) -> "datasets.Dataset":
        """The whole table in memory, as a Hugging Face Dataset."""
        require("to_huggingface", "datasets")
        import datasets

        # Given no fingerprint, it would hash every cell.
        return datasets.Dataset(self.to_arrow(), fingerprint=uuid.uuid4().hex)

    def close(self) -> None:
        """Closes the files that are open. A later read opens them again."""
        self._parts.close()

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self, positions: Rows) -> Columns:
        return read_rows(self._parts, [self._selection.rows_at(positions)])

    def _select(self, key: SupportsIndex | slice | RowNumbers) -> Row | Columns:
        if isinstance(key, str):
            raise TypeError(f"a table is indexed by rows: for a column, use table[:][{key!r}] or open it with columns=")
        # Arrays and tensors have __index__ too, and a tensor of one element would pass for a number.
        if isinstance(key, int | np.integer | SupportsIndex) and not getattr(key, "ndim", 0):
            row = operator.index(key)
            if not -self._rows <= row < self._rows:
                raise self._out_of_range(row)
            position = row % self._rows
            return self._whole[int(self._selection.rows_at(range(position, position + 1))[0])]
        return {name: masked_safely(cells) for name, cells in self._read(self._positions(key)).items()}

    def _positions(self, key: object) -> Rows:
        if isinstance(key, slice):
            span = range(self._rows)[key]
            if span.step == 1:
                return range(span.start, span.start + len(span))
            return np.arange(span.start, span.stop, span.step, dtype=np.int64)
        rows = as_key(key)
        if rows.ndim != 1 or isinstance(key, tuple) or (rows.size and rows.dtype.kind not in "iub"):
            raise TypeError("a table is indexed by a row number, a slice, a list of row numbers or a mask")
        if rows.dtype.kind == "b":
            if len(rows) != self._rows:
                raise IndexError(f"the mask has {len(rows):,} entries, and the table has {self._rows:,} rows")
            rows = np.flatnonzero(rows)
        for row in (int(rows.min()), int(rows.max())) if rows.size else ():
            if not -self._rows <= row < self._rows:
                raise self._out_of_range(row)
        numbers = rows.astype(np.int64)
        return np.where(numbers < 0, numbers + self._rows, numbers)

    def _out_of_range(self, row: int) -> IndexError:
        return IndexError(f"there is no row {row:,} in a table of {self._rows:,} rows")
