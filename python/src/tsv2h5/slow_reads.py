"""Notices when single rows are read from all over a compressed table, where each costs a whole chunk."""

import warnings
from collections import deque
from collections.abc import Callable

from .deflated import INFLATED_CHUNKS_KEPT
from .errors import SlowReadWarning

# The warning comes after this many inflations, if few of the reads between them found their chunk inflated.
INFLATIONS_BORNE = 200
LEAST_READS_FOR_EACH = 8


class InflationWatch:
    """One serves all the files of a table, so that the warning comes once."""

    def __init__(self) -> None:
        self._reads = self._inflations = 0
        self._has_warned = False

    def watched(self, read_cell: Callable[[int], object], chunk_rows: int) -> Callable[[int], object]:
        recent: deque[int] = deque(maxlen=INFLATED_CHUNKS_KEPT)

        def read_watched(row: int) -> object:
            self._reads += 1
            if row // chunk_rows not in recent:
                # A file's first chunks must be inflated in any order of reading.
                if len(recent) == INFLATED_CHUNKS_KEPT:
                    self._count_inflation()
                recent.append(row // chunk_rows)
            return read_cell(row)

        return read_watched

    def _count_inflation(self) -> None:
        self._inflations += 1
        if self._inflations < INFLATIONS_BORNE:
            return
        is_slow = self._reads < LEAST_READS_FOR_EACH * self._inflations
        self._reads = self._inflations = 0
        if is_slow and not self._has_warned:
            self._has_warned = True
            message = (
                "This table is compressed, so each random row inflates a whole chunk of every column. To shuffle, "
                "table.batches(size, shuffle=True) is hundreds of times faster. table.split() gives parts that keep it."
            )
            warnings.warn(message, SlowReadWarning, stacklevel=4)
