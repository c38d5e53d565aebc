"""Many files as one table of rows."""

import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .batches import Batches
from .locations import Location, find_files
from .parts import Parts
from .reading import Columns, block_rows, join, read_range, spans, split, take
from .skipped_lines import SkippedLine, read_skipped_lines
from .source import Integers, Source
from .survey import survey

if TYPE_CHECKING:
    import pandas as pd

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

    def __init__(self, parts: Parts, sources: Sequence[Source]) -> None:
        self._parts = parts
        # Unlike the parts, these include files with no rows, which may still have skipped lines.
        self._sources = sources
        self._rows = parts.starts[-1]
        self._is_remote = any(source.is_remote for source in parts.sources)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "skipped_lines"}

    def __len__(self) -> int:
        return self._rows

    def __repr__(self) -> str:
        return f"<tsv2h5.Table: {self._rows:,} rows, {len(self.columns):,} columns, {len(self._parts.sources):,} files>"

    @property
    def columns(self) -> list[str]:
        return list(self._parts.fields)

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
        if type(key) is not int or not 0 <= key < self._rows:
            return self._select(key)
        parts = self._parts
        part = bisect_right(parts.starts, key) - 1
        row = key - parts.starts[part]
        cells = {}
        for name, read_cell in parts.row_readers[part] or parts.make_row_readers(part):
            cells[name] = read_cell(row)
        return cells

    def __getitems__(self, rows: Sequence[int]) -> list[Row]:
        """The rows of one batch, as PyTorch's DataLoader asks for them."""
        if self._is_remote:
            return split(self._parts, self[rows])
        return [self[row] for row in rows]

    def __iter__(self) -> Iterator[Row]:
        step = block_rows(self._parts)
        for start in range(0, self._rows, step):
            yield from split(self._parts, self[start : start + step])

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
    ) -> Batches:
        """One epoch for one rank, as dicts of columns. It reads whole blocks, which suits compressed and remote files.

        Each rank gets `len(self) // world_size` rows, and so the same number of batches. The last batch may be short,
        unless `drop_last` is set. With `shuffle`, `seed` and `epoch` fix the order, and every rank must give the same.
        `start` skips that many batches without reading them, to resume an epoch.

        To read in other processes, give it to `DataLoader(batches, batch_size=None, num_workers=n)` with `workers=n`.
        That deals the batches so that each worker reads its own blocks.
        """
        return Batches(
            self._parts,
            batch_size,
            seeds=(seed, epoch) if shuffle else None,
            rank=rank,
            world_size=world_size,
            start=start,
            drop_last=drop_last,
            workers=workers,
        )

    def to_pandas(self, start: int | None = None, stop: int | None = None) -> "pd.DataFrame":
        """Rows `start` up to `stop`, as in a slice, indexed by their numbers. A matrix gives all of its columns."""
        import pandas as pd

        rows = range(self._rows)[start:stop]
        frames: dict[str, list[pd.DataFrame]] = {name: [] for name in self._parts.fields}
        for part, first, end in spans(self._parts, rows.start, rows.start + len(rows)):
            for name, column in self._parts.columns(part).items():
                frames[name].append(column.to_pandas(name, first, end))
        columns = [field.encoding.join_pandas(frames[name]) for name, field in self._parts.fields.items()]
        return pd.concat(columns, axis=1).set_axis(pd.RangeIndex(rows.start, rows.start + len(rows)))

    def close(self) -> None:
        """Closes the files that are open. A later read opens them again."""
        self._parts.close()

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _select(self, key: SupportsIndex | slice | RowNumbers) -> Row | Columns:
        if isinstance(key, slice):
            rows = range(self._rows)[key]
            if rows.step == 1:
                return join(self._parts, read_range(self._parts, rows.start, rows.start + len(rows)))
            return take(self._parts, np.arange(rows.start, rows.stop, rows.step, dtype=np.int64))
        if isinstance(key, str):
            raise TypeError(f"a table is indexed by rows: for a column, use table[:][{key!r}] or open it with columns=")
        # Arrays and tensors have __index__ too, and a tensor of one element would pass for a number.
        if isinstance(key, int | np.integer | SupportsIndex) and not getattr(key, "ndim", 0):
            row = operator.index(key)
            if not -self._rows <= row < self._rows:
                raise self._out_of_range(row)
            return self[row % self._rows]
        return take(self._parts, self._row_numbers(key))

    def _row_numbers(self, key: object) -> Integers:
        rows = np.asarray(key)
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
