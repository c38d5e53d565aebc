"""Reads many rows of a table at once, across its files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

import numpy as np

from .encodings import Cells, Column
from .parts import Parts
from .pieces import Piece, cut, piece_rows
from .prefetch import prefetched
from .rows import Rows, as_index, cut_evenly, span_of
from .source import Integers
from .threads import CORES, REQUESTS_AT_ONCE, map_on_threads

Columns = dict[str, Cells]
Result = TypeVar("Result")

# A block is the run of rows that is worth reading at once: one chunk of text, or fewer rows if they are very wide.
BLOCK_ROWS = 1024
BLOCK_BYTES = 1 << 20
# Where nothing is inflated or fetched, pieces are cut down to this, and so stay in the processor's cache.
SHORT_PIECE_BYTES = 8 << 20


def block_rows(parts: Parts) -> int:
    row_bytes = sum(field.row_bytes for field in parts.fields.values())
    return max(1, min(BLOCK_ROWS, BLOCK_BYTES // max(1, row_bytes)))


def read_rows(parts: Parts, runs: Sequence[Rows]) -> Columns:
    """The rows of each run, in the order given. Ranges are read fastest if they come in ascending order."""
    step, pieces, count = piece_rows(parts.fields.values()), list[Piece](), 0
    for rows in runs:
        pieces += cut(parts, rows, step, count)
        count += len(rows)

    def read_part(own: list[Piece]) -> list[Columns]:
        part = own[0].part
        columns = parts.columns(part)
        with prefetched(parts.sources[part], columns.values(), _dense_spans(own)):
            return [{name: column.cells(piece.rows) for name, column in columns.items()} for piece in own]

    groups = [list(own) for _, own in groupby(pieces, lambda piece: piece.part)] or [[Piece(0, range(0), range(0))]]
    results = map_on_threads(read_part, groups) if parts.is_remote else map(read_part, groups)
    joined = _join(parts, [columns for result in results for columns in result])
    if all(isinstance(piece.positions, range) for piece in pieces):
        return joined
    slots, done = np.empty(count, np.int64), 0
    for piece in pieces:
        slots[as_index(piece.positions)] = np.arange(done, done + len(piece.rows))
        done += len(piece.rows)
    return pick(parts, joined, slots)


def read_pieces(
    parts: Parts,
    names: Sequence[str],
    pieces: Iterable[Piece],
    read: Callable[[Piece, Mapping[str, Column]], Result],
) -> Iterator[Result]:
    """Calls `read` with each piece and its file's columns, on threads, and only a few pieces ahead of the caller."""

    short_rows = max(BLOCK_ROWS, SHORT_PIECE_BYTES // max(1, sum(parts.fields[name].row_bytes for name in names)))

    def opened() -> Iterator[Piece]:
        for piece in pieces:
            # A remote file of one piece is opened by its thread. Any other is opened here, so that only one does it.
            is_left_closed = parts.is_remote and parts.rows[piece.part] == len(piece.rows)
            columns = {} if is_left_closed else parts.columns(piece.part, names)
            if parts.is_remote or any(column.inflated_rows for column in columns.values()):
                yield piece
            else:
                yield from map(piece.only, cut_evenly(range(len(piece.rows)), short_rows) or [range(0)])

    def read_piece(piece: Piece) -> Result:
        source, columns = parts.sources[piece.part], parts.columns(piece.part, names)
        try:
            with prefetched(source, columns.values(), _dense_spans([piece])):
                return read(piece, columns)
        finally:
            # Mapped pages count as the process's memory until they are unmapped.
            source.release()

    threads = REQUESTS_AT_ONCE if parts.is_remote else CORES
    return map_on_threads(read_piece, opened(), threads, ahead=threads)


def _dense_spans(pieces: Iterable[Piece]) -> list[range]:
    """The ranges of which most rows are wanted, so that it pays to fetch them whole."""
    return [span for piece in pieces if len(span := span_of(piece.rows)) <= 2 * len(piece.rows)]


def _join(parts: Parts, pieces: Sequence[Columns]) -> Columns:
    if len(pieces) == 1:
        return pieces[0]
    return {name: field.encoding.join([piece[name] for piece in pieces]) for name, field in parts.fields.items()}


def pick(parts: Parts, columns: Columns, rows: Integers) -> Columns:
    return {name: field.encoding.pick(columns[name], rows) for name, field in parts.fields.items()}


def split(parts: Parts, columns: Columns) -> list[dict[str, object]]:
    """Turns a dict of columns into a dict for each row."""
    cells = [field.encoding.split(columns[name]) for name, field in parts.fields.items()]
    return [dict(zip(parts.fields, row, strict=True)) for row in zip(*cells, strict=True)]
