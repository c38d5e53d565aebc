"""Dates and times: an `array` of int64 with the attributes `time_type` and `units`. They come as datetime64."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Values
from ..bounds import Bounds
from ..member import Member
from ..source import Integers
from .column import Column
from .types import Cells, TimeType

UNITS = {"days": "D", "seconds": "s", "milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}
EPOCH = " since 1970-01-01"


class TimeColumn(Column):
    row_bytes = 8

    def __init__(self, member: Member) -> None:
        self._array = member.array()
        unit = UNITS.get((member.text_attribute("units") or "").removesuffix(EPOCH))
        if unit is None or self._array.dtype != np.int64 or self._array.row_shape:
            raise member.damaged("does not hold int64 times in a known unit")
        self._dtype = np.dtype(f"datetime64[{unit}]")
        self.rows, self.arrays = self._array.rows, [self._array]
        self.type = TimeType(self._dtype, is_utc=member.text_attribute("timezone") == "UTC")

    def take(self, rows: Integers) -> Values:
        return self._array.take(rows).view(self._dtype)

    def read(self, start: int, stop: int) -> Values:
        return self._array.read(start, stop).view(self._dtype)

    def bounds(self) -> Bounds | None:
        counts = self._array.bounds
        if counts is None:
            return None
        return replace(counts, least=counts.least.view(self._dtype), greatest=counts.greatest.view(self._dtype))

    @staticmethod
    def join(pieces: Sequence[Cells]) -> Cells:
        """NumPy would let a time wrap around where the finest of the units does not reach it."""
        arrays = [np.asarray(piece) for piece in pieces]
        finest = np.result_type(*{array.dtype for array in arrays})
        for array in arrays:
            check_reach(array, finest)
        return np.concatenate(arrays)


def ratio(coarser: np.dtype[np.generic], finer: np.dtype[np.generic]) -> int:
    """How many of the finer unit make one of the coarser."""
    return int(np.ones(1, np.int64).view(coarser).astype(finer).view(np.int64)[0])


def check_reach(times: Values, finer: np.dtype[np.generic]) -> None:
    if len(far := out_of_reach(times, finer)):
        raise OverflowError(
            f"one file has the time {far[0]}, and another has nanoseconds, which reach only from "
            "1677 to 2262: read them apart, or convert with --null for a time that means a missing one"
        )


def out_of_reach(times: Values, finer: np.dtype[np.generic]) -> Values:
    """The times that are too far from 1970 to be counted in the finer unit."""
    if times.dtype == finer:
        return times[:0]
    largest = np.iinfo(np.int64).max // ratio(times.dtype, finer)
    counts = times.view(np.int64)
    if -largest <= counts.min(initial=0) and counts.max(initial=0) <= largest:
        return times[:0]
    far: Values = times[~np.isnat(times) & (abs(counts) > largest)]
    return far
