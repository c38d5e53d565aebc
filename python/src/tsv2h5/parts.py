"""The files of a table: where their rows start, and which of them are open."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

from .catalog import read_catalog
from .encodings import Column
from .field import Field
from .source import Source

# Each takes one file descriptor. macOS allows a process 256 by default.
MOST_OPEN_FILES = 128

RowReaders = list[tuple[str, Callable[[int], object]]]


class Parts:
    """It pickles as its constructor's arguments, and so without any chunk address or open file."""

    def __init__(self, sources: Sequence[Source], rows: Sequence[int], fields: dict[str, Field]) -> None:
        self.sources, self.fields, self._rows = sources, fields, rows
        # The table's row at which each file starts, and last the table's length.
        self.starts = [0, *accumulate(rows)]
        # For each file that is open and has been read by the row, the function that reads each column's cell.
        self.row_readers: list[RowReaders | None] = [None] * len(sources)
        # These hold no file open, and are kept so that opening a file again takes no HDF5.
        self._columns: dict[int, dict[str, Column]] = {}
        self._open: deque[int] = deque()

    def __reduce__(self) -> tuple[type["Parts"], tuple[object, ...]]:
        return Parts, (self.sources, self._rows, self.fields)

    def columns(self, part: int) -> dict[str, Column]:
        """Call it before each read of a file, which then counts as open."""
        if part not in self._open:
            self._open.append(part)
            self._release_down_to(MOST_OPEN_FILES)
        if part not in self._columns:
            self._columns[part] = self._read_columns(part)
        return self._columns[part]

    def make_row_readers(self, part: int) -> RowReaders:
        readers = [(name, column.row_reader()) for name, column in self.columns(part).items()]
        self.row_readers[part] = readers
        return readers

    def close(self) -> None:
        self._release_down_to(0)

    def _read_columns(self, part: int) -> dict[str, Column]:
        source, rows = self.sources[part], self._rows[part]
        stored_names = [name for name, field in self.fields.items() if field.constants is None]
        catalog = read_catalog(source, stored_names, is_direct=True) if stored_names else None
        return {
            name: field.stored_column(source, catalog)
            if catalog is not None and name in catalog.columns
            else field.constant_column(part, rows)
            for name, field in self.fields.items()
        }

    def _release_down_to(self, count: int) -> None:
        # No lock, which a fork could copy while it is held. Another thread may empty the queue first.
        with suppress(IndexError):
            while len(self._open) > count:
                oldest = self._open.popleft()
                self.row_readers[oldest] = None
                self.sources[oldest].release()
