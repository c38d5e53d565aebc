"""A matrix whose columns are in another order than the table's."""

from collections.abc import Sequence

import numpy as np

from ..encodings import Cells, Column
from ..units import in_order
from .adapter import Adapter


class ReorderedMatrix(Adapter):
    def __init__(self, stored: Column, labels: Sequence[str]) -> None:
        super().__init__(stored, stored.type)
        positions = {label: at for at, label in enumerate(stored.labels)}
        self._order = np.array([positions[label] for label in labels])
        self.labels, self.units = labels, in_order(stored.units, stored.labels, labels)

    def _convert(self, cells: Cells) -> Cells:
        return np.asarray(cells).take(self._order, axis=1)
