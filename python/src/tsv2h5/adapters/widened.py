"""A column read as a wider type, because other files of its table need that one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Values
from ..bounds import Bounds
from ..encodings import Cells, Column, ColumnType, NumberType, TimeType
from ..encodings.time import out_of_reach, ratio
from ..rows import Rows
from .adapter import Adapter, MisfitError

if TYPE_CHECKING:
    import pyarrow as pa

# float64 holds every integer up to this size, and only some beyond it.
LARGEST_SAFE_INTEGER = 2**53


def widened(stored: Column, wider: ColumnType, misfit: MisfitError) -> Column:
    if stored.type == wider:
        return stored
    if isinstance(wider, NumberType):
        return WidenedNumbers(stored, wider, misfit)
    return FinerTimes(stored, wider) if isinstance(wider, TimeType) else CategoriesAsText(stored, wider)


class WidenedNumbers(Adapter):
    def __init__(self, stored: Column, wider: NumberType, misfit: MisfitError) -> None:
        super().__init__(stored, wider)
        assert isinstance(stored.type, NumberType)
        self._wider, self._misfit, self._may_round = wider, misfit, wider.may_round(stored.type)
        self.row_bytes = (wider.dtype.itemsize + wider.is_nullable) * prod(wider.row_shape)

    def bounds(self) -> Bounds | None:
        bounds, dtype = self._stored.bounds(), self._wider.dtype
        if bounds is None:
            return None
        return replace(bounds, least=bounds.least.astype(dtype), greatest=bounds.greatest.astype(dtype))

    def _convert(self, cells: Cells) -> Cells:
        stored = np.asarray(cells)
        if self._may_round:
            self._check_exact(stored)
        values = stored.astype(self._wider.dtype, copy=False)
        if self._wider.is_nullable:
            return np.ma.MaskedArray(values, np.ma.getmaskarray(cells))
        if np.ma.isMaskedArray(cells):
            values[np.ma.getmaskarray(cells)] = np.nan
        return values

    def _check_exact(self, integers: Values) -> None:
        is_large = np.greater_equal(np.abs(integers.astype(np.float64)), LARGEST_SAFE_INTEGER)
        for integer in integers[is_large].tolist():
            if float(integer) != integer:
                raise self._misfit(integer)

    def row_reader(self) -> Callable[[int], object]:
        read_in_block = super().row_reader()
        if self._wider.row_shape and (self._wider.is_nullable or self._may_round):
            return read_in_block
        read_stored, dtype, may_round = self._stored.row_reader(), self._wider.dtype, self._may_round
        widen: Callable[[object], Any] = partial(np.asarray, dtype=dtype) if self._wider.row_shape else dtype.type
        gap = None if self._wider.is_nullable or dtype.kind != "f" else np.asarray(np.nan, dtype)[()]

        def read_cell(row: int) -> object:
            if (stored := read_stored(row)) is None:
                return gap
            cell = widen(stored)
            return read_in_block(row) if may_round and abs(cell) >= LARGEST_SAFE_INTEGER else cell

        return read_cell


class FinerTimes(Adapter):
    def __init__(self, stored: Column, finer: TimeType) -> None:
        super().__init__(stored, finer)
        assert isinstance(stored.type, TimeType)
        self._dtype = finer.dtype
        self._largest_count = np.iinfo(np.int64).max // ratio(stored.type.dtype, finer.dtype)

    def bounds(self) -> Bounds | None:
        """They keep the file's own unit, as cells may."""
        return self._stored.bounds()

    def _convert(self, cells: Cells) -> Cells:
        """Times that the finer unit does not reach keep their own, so that they can still be read by themselves."""
        times = np.asarray(cells)
        return times if len(out_of_reach(times, self._dtype)) else times.astype(self._dtype)

    def row_reader(self) -> Callable[[int], object]:
        read, dtype, largest_count = self._stored.read, self._dtype, self._largest_count

        def read_cell(row: int) -> object:
            times = np.asarray(read(row, row + 1))
            is_in_reach = abs(times.view(np.int64).item()) <= largest_count
            return (times.astype(dtype) if is_in_reach else self._convert(times))[0]

        return read_cell


class CategoriesAsText(Adapter):
    """The cells are the same. Only pandas gets another type."""

    def __init__(self, stored: Column, text: ColumnType) -> None:
        super().__init__(stored, text)
        self.empty_is_missing = stored.empty_is_missing

    def _convert(self, cells: Cells) -> Cells:
        return cells

    def to_arrow(self, rows: Rows) -> "pa.Array":
        return self._stored.to_arrow(rows)

    def bounds(self) -> Bounds | None:
        return self._stored.bounds()

    def row_reader(self) -> Callable[[int], object]:
        return self._stored.row_reader()
