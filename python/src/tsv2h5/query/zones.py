"""Leaves out of a scan the files and the chunks in which no row can match."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce

import numpy as np

from ..parts import Parts
from ..pieces import Piece
from ..rows import Flags, as_array, places_of, span_of
from ..source import Integers
from ..threads import map_on_threads
from .conditions import Condition


def prune(parts: Parts, pieces: Iterable[Piece], condition: Condition) -> Iterator[Piece]:
    zones_of = cache(lambda part: _zones(parts, part, condition))
    if parts.is_remote:
        list(map_on_threads(zones_of, range(len(parts.sources))))
    for piece in pieces:
        starts, may_match = zones_of(piece.part)
        span = span_of(piece.rows)
        first, last = np.searchsorted(starts, (span[0], span[-1]), side="right") - 1
        touched = may_match[first : last + 1]
        if touched.all():
            yield piece
        elif touched.any():
            places = places_of(may_match[np.searchsorted(starts, as_array(piece.rows), side="right") - 1])
            if len(places):
                yield piece.only(places)


def _zones(parts: Parts, part: int, condition: Condition) -> tuple[Integers, Flags]:
    """Where a file's zones start, and which may hold a match. A file that its folders rule out is not opened."""
    names = [name for name in dict.fromkeys(condition.columns()) if name in parts.fields]
    constants = [name for name in names if parts.fields[name].constants is not None]
    starts, may_match = _judged(parts, part, condition, constants)
    return _judged(parts, part, condition, names) if may_match.any() and names != constants else (starts, may_match)


def _judged(parts: Parts, part: int, condition: Condition, names: list[str]) -> tuple[Integers, Flags]:
    found = {name: bounds for name, column in parts.columns(part, names).items() if (bounds := column.bounds())}
    starts = reduce(np.union1d, [bounds.starts for bounds in found.values()], np.zeros(1, np.int64))
    known = {name: (parts.fields[name].type, bounds.recut(starts)) for name, bounds in found.items()}
    return starts, np.broadcast_to(condition.may_hold(known), len(starts))
