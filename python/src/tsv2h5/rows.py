"""Row numbers, as a range where they are consecutive, since a range is read far faster."""

import numpy as np
from numpy.typing import NDArray

from .source import Integers

# A range here always has a step of 1.
Rows = range | Integers
Flags = NDArray[np.bool_]


def as_array(rows: Rows) -> Integers:
    return np.arange(rows.start, rows.stop, dtype=np.int64) if isinstance(rows, range) else rows


def as_key(given: object) -> NDArray[np.generic]:
    """Row numbers or a mask, from any library. A gap in a mask is false, as it is in a filter."""
    key = np.asarray(given)
    if key.dtype == bool and isinstance(given, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(given), False, key)
    # pandas, polars and pyarrow give booleans with gaps as objects.
    if key.dtype == object and {type(each).__name__ for each in key.flat} <= {"bool", "NoneType", "NAType"}:
        return np.array([each is True for each in key.flat], bool).reshape(key.shape)
    return key


def as_index(rows: Rows) -> slice | Integers:
    return slice(rows.start, rows.stop) if isinstance(rows, range) else rows


def shifted(rows: Rows, by: int) -> Rows:
    return range(rows.start + by, rows.stop + by) if isinstance(rows, range) else rows + by


def picked(rows: Rows, places: Rows) -> Rows:
    """The rows at these places among `rows`."""
    return shifted(places, rows.start) if isinstance(rows, range) else rows[as_index(places)]


def span_of(rows: Rows) -> range:
    """From the first to the last of some rows in ascending order."""
    return range(int(rows[0]), int(rows[-1]) + 1) if len(rows) else range(0)


def places_of(flags: Flags) -> Rows:
    """Where the flags are true."""
    places = np.flatnonzero(flags).astype(np.int64, copy=False)
    return span if len(span := span_of(places)) == len(places) else places


def cut_evenly(rows: range, step: int) -> list[range]:
    """Cuts a range wherever it crosses a multiple of `step`."""
    floors = range(rows.start - rows.start % step, rows.stop, step) if rows else ()
    return [range(max(rows.start, floor), min(rows.stop, floor + step)) for floor in floors]
