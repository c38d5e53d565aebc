"""Cuts a table's rows into pieces, each of which is read from one file in one go."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .field import Field
from .parts import Parts
from .rows import Rows, cut_evenly, picked, shifted
from .selections import Selection

# A multiple of the usual chunk lengths, so that no chunk is inflated for two pieces.
PIECE_ROWS = 1 << 17
# About the most that one column of a piece takes.
PIECE_BYTES = 32 << 20
# Rows that lie far apart may each need a whole heap in memory, so a piece has fewer of them.
SCATTERED_ROWS = 1024
# A view's positions are turned into rows this many at a time.
STRETCH_ROWS = 1 << 20


class Piece(NamedTuple):
    part: int
    # The file's own rows, in ascending order.
    rows: Rows
    # Where each goes in the result.
    positions: Rows

    def only(self, places: Rows) -> "Piece":
        return Piece(self.part, picked(self.rows, places), picked(self.positions, places))


def piece_rows(fields: Iterable[Field]) -> int:
    widest = max((field.row_bytes for field in fields), default=1)
    return max(1, min(PIECE_ROWS, PIECE_BYTES // max(1, widest)))


def cut(parts: Parts, rows: Rows, step: int, first_position: int = 0) -> Iterator[Piece]:
    """Gives the pieces in the files' order, whatever the order of the rows. Each has `step` rows at most."""
    positions: Rows = range(first_position, first_position + len(rows))
    if not isinstance(rows, range) and (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows, kind="stable").astype(np.int64, copy=False)
        rows, positions = rows[order], order + first_position
    done = 0
    while done < len(rows):
        part = bisect_right(parts.starts, int(rows[done])) - 1
        start, stop = parts.starts[part : part + 2]
        end = min(len(rows), stop - rows.start) if isinstance(rows, range) else int(np.searchsorted(rows, stop))
        whole = Piece(part, shifted(rows[done:end], -start), positions[done:end])
        yield from (whole.only(range(first, last)) for first, last in pairwise(_cuts(whole.rows, step)))
        done = end


def _cuts(rows: Rows, step: int) -> Iterator[int]:
    """The places among one file's rows at which pieces start, and last their count."""
    if isinstance(rows, range):
        yield from (span.start - rows.start for span in cut_evenly(rows, step))
    else:
        at = 0
        while at < len(rows):
            yield at
            end_of_span = int(np.searchsorted(rows, (rows[at] // step + 1) * step))
            at += min(step, max(SCATTERED_ROWS, end_of_span - at))
    yield len(rows)


def cut_selection(parts: Parts, selection: Selection, positions: range, step: int) -> Iterator[Piece]:
    """The pieces for some positions of a table. Only an ascending selection gives them in the positions' order."""
    stretches = [positions] if isinstance(selection.rows_at(range(0)), range) else cut_evenly(positions, STRETCH_ROWS)
    for stretch in stretches:
        yield from cut(parts, selection.rows_at(stretch), step, stretch.start)
