"""A column with no unit, in a table whose other files give it one. Its `0.12` may be their `12%`, so only gaps fit."""

from collections.abc import Callable, Sequence

import numpy as np

from ..encodings import Cells, Column
from .adapter import Adapter


class UnitlessColumn(Adapter):
    def __init__(self, stored: Column, places: Sequence[int], misfit: Callable[[int, object], Exception]) -> None:
        """`places` are those of a matrix's columns that lack their unit, or else 0."""
        super().__init__(stored, stored.type)
        self._places, self._misfit, self.row_bytes = places, misfit, stored.row_bytes

    def _convert(self, cells: Cells) -> Cells:
        for place in self._places:
            own = np.ma.asarray(cells)
            values = (own[:, place] if self.labels else own).compressed()
            for value in values[~np.isnan(values)] if values.dtype.kind == "f" else values:
                # A list's gap is None.
                if value is not None:
                    raise self._misfit(place, value)
        return cells
