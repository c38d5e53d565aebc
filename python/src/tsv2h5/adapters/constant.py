"""A column that a file does not store: a partition's value, the file's own name, or gaps."""

from collections.abc import Callable, Sequence

import numpy as np

from ..encodings import Cells, Column, ColumnType, Constant, encoding_of
from ..source import Integers


class ConstantColumn(Column):
    def __init__(self, value: Constant, column_type: ColumnType, rows: int, labels: Sequence[str]) -> None:
        self._value = value
        self.type, self.rows, self.labels = column_type, rows, labels

    def take(self, rows: Integers) -> Cells:
        return self.type.repeated(self._value, len(rows))

    def row_reader(self) -> Callable[[int], object]:
        (cell,) = encoding_of(self.type).split(self.read(0, 1))
        # A matrix's row is the caller's to change.
        return (lambda row: cell.copy()) if isinstance(cell, np.ndarray) else (lambda row: cell)
