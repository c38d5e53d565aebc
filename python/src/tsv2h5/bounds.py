"""What is known of a column's values without reading them, zone by zone. A zone is a run of rows, such as a chunk."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .rows import Flags
from .source import Integers


@dataclass(frozen=True)
class Bounds:
    """Each array has an entry for each zone. Text is held in arrays of objects."""

    # The zones' first rows, from 0 up.
    starts: Integers
    # Where this is false, the other entries mean nothing.
    is_known: Flags
    # No value lies outside these. They leave out gaps, and mean nothing in a zone that has only gaps.
    least: NDArray[np.generic]
    greatest: NDArray[np.generic]
    may_have_values: Flags
    may_have_gaps: Flags

    def recut(self, starts: Integers) -> "Bounds":
        """The same bounds for shorter zones, whose starts include these zones' own."""
        zones = np.searchsorted(self.starts, starts, side="right") - 1
        entries = {name: entry[zones] for name, entry in vars(self).items()}
        return Bounds(**{**entries, "starts": starts})
