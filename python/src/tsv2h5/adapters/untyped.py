"""A column whose cells did not show the conversion their type, though the table's other files have one.

A column of nothing but gaps is stored as text or, if it was to be timestamps, as ones with no zone. Booleans with gaps
are stored as text too.
"""

from collections.abc import Sequence

import numpy as np

from ..encodings import Cells, Column, ColumnType, NumberType, TextType, TimeType
from ..spelling import BOOLEANS, GAP_TOKENS, unpadded
from .adapter import Adapter, MisfitError


def may_be_untyped(stored: ColumnType, wanted: ColumnType) -> bool:
    """Whether a column that should have the wanted type could have been stored as this one. Only its cells can tell."""
    if isinstance(wanted, TextType) or (isinstance(wanted, NumberType) and wanted.row_shape and not wanted.is_vector):
        return False
    if isinstance(stored, TimeType):
        return isinstance(wanted, TimeType) and wanted.is_utc and not stored.is_utc
    return isinstance(stored, TextType)


class UntypedColumn(Adapter):
    def __init__(self, stored: Column, wanted: ColumnType, null_tokens: Sequence[str], misfit: MisfitError) -> None:
        super().__init__(stored, wanted)
        self._gap_tokens, self._misfit = GAP_TOKENS.union(null_tokens), misfit
        self._is_boolean = isinstance(wanted, NumberType) and wanted.dtype.kind == "b"

    def _convert(self, cells: Cells) -> Cells:
        converted = self.type.repeated(None, len(cells))
        assert isinstance(converted, np.ndarray)
        for row in self._filled_rows(cells):
            value = BOOLEANS.get(str(cells[row]).strip().lower()) if self._is_boolean else None
            if value is None:
                raise self._misfit(cells[row])
            converted[row] = value
        return converted

    def _filled_rows(self, cells: Cells) -> list[int]:
        if isinstance(cells, list):
            return [row for row, cell in enumerate(cells) if unpadded(cell) not in self._gap_tokens]
        return list(map(int, np.flatnonzero(~np.isnat(cells))))
