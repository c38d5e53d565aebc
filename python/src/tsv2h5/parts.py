"""The files of a table: where their rows start, and which of them are open."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

import numpy as np

from .catalog import read_catalog
from .encodings import Column
from .field import Field
from .slow_reads import InflationWatch
from .source import Integers, Source

# Each takes one file descriptor. macOS allows a process 256 by default.
MOST_OPEN_FILES = 128

RowReaders = list[tuple[str, Callable[[int], object]]]


class Parts:
    """It pickles as its constructor's arguments, and so without any chunk address or open file."""

    def __init__(self, sources: Sequence[Source], rows: Sequence[int], fields: dict[str, Field]) -> None:
        self.sources, self.fields, self.rows = sources, fields, rows
        self.is_remote = any(source.is_remote for source in sources)
        # The table's row at which each file starts, and last the table's length.
        self.starts = [0, *accumulate(rows)]
        # For each file that is open and has been read by the row, the function that reads each column's cell.
        self.row_readers: list[RowReaders | None] = [None] * len(sources)
        # These hold no file open, and are kept so that opening a file again takes no HDF5.
        self._columns: dict[int, dict[str, Column]] = {}
        self._open: deque[int] = deque()
        self._watch = InflationWatch()

    def __reduce__(self) -> tuple[type["Parts"], tuple[object, ...]]:
        return Parts, (self.sources, self.rows, self.fields)

    def columns(self, part: int, names: Sequence[str] | None = None) -> dict[str, Column]:
        """Those with these names, or all. Call it before each read of a file, which then counts as open."""
        self.sources[part].check_unchanged()
        if part not in self._open:
            self._open.append(part)
            self._release_down_to(MOST_OPEN_FILES)
        known, wanted = self._columns.setdefault(part, {}), self.fields if names is None else names
        if missing := [name for name in wanted if name not in known]:
            known.update(self._read_columns(part, missing))
        return {name: known[name] for name in wanted}

    def make_row_readers(self, part: int) -> RowReaders:
        columns = self.columns(part)
        readers = {name: column.row_reader() for name, column in columns.items()}
        # The column with the shortest chunks inflates one most often.
        if compressed := [(own.inflated_rows, name) for name, own in columns.items() if own.inflated_rows]:
            chunk_rows, name = min(compressed)
            readers[name] = self._watch.watched(readers[name], chunk_rows)
        made = self.row_readers[part] = list(readers.items())
        return made

    def check_unchanged(self, rows: Integers) -> None:
        """Checks the files of these rows, as `columns` does. Row readers are too fast to do so for each row."""
        for part in set((np.searchsorted(self.starts, rows, side="right") - 1).tolist()):
            self.sources[part].check_unchanged()

    def close(self) -> None:
        self._release_down_to(0)

    def _read_columns(self, part: int, names: Sequence[str]) -> dict[str, Column]:
        source, fields = self.sources[part], [self.fields[name] for name in names]
        stored_names = [field.name for field in fields if field.constants is None]
        catalog = read_catalog(source, stored_names, is_direct=True) if stored_names else None
        return {
            field.name: field.stored_column(source, catalog)
            if catalog is not None and field.name in catalog.columns
            else field.constant_column(part, self.rows[part])
            for field in fields
        }

    def _release_down_to(self, count: int) -> None:
        # No lock, which a fork could copy while it is held. Another thread may empty the queue first.
        with suppress(IndexError):
            while len(self._open) > count:
                oldest = self._open.popleft()
                self.row_readers[oldest] = None
                self.sources[oldest].release()
