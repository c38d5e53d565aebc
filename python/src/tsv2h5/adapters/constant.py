"""A column that a file does not store: a partition's value, the file's own name, or gaps."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..bounds import Bounds
from ..encodings import Cells, Column, ColumnType, Constant, ListType, NumberType, TextType, encoding_of
from ..rows import Rows
from ..source import Integers

if TYPE_CHECKING:
    import pyarrow as pa


class ConstantColumn(Column):
    def __init__(self, value: Constant, column_type: ColumnType, rows: int, labels: Sequence[str]) -> None:
        self._value = value
        self.type, self.rows, self.labels = column_type, rows, labels
        self.empty_is_missing = value is None and isinstance(column_type, TextType)

    def take(self, rows: Integers) -> Cells:
        return self.type.repeated(self._value, len(rows))

    def to_arrow(self, rows: Rows) -> "pa.Array":
        return super().to_arrow(range(1)).take(np.zeros(len(rows), np.int8))

    def bounds(self) -> Bounds | None:
        if isinstance(self.type, ListType) or (isinstance(self.type, NumberType) and self.type.row_shape):
            return None
        is_text = isinstance(self.type, TextType)
        value = np.array(self.read(0, 1), object if is_text else None)
        is_gap = np.array([self._value is None])
        return Bounds(np.zeros(1, np.int64), np.ones(1, bool), value, value, ~is_gap, is_gap)

    def row_reader(self) -> Callable[[int], object]:
        (cell,) = encoding_of(self.type).split(self.read(0, 1))
        # A matrix's row is the caller's to change.
        return (lambda row: cell.copy()) if isinstance(cell, np.ndarray) else (lambda row: cell)
