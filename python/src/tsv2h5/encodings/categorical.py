"""`categorical`: a group in which row `i` holds `categories[codes[i]]`. The code -1 is a gap."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..arrays import Values
from ..bounds import Bounds
from ..member import Member
from ..rows import Rows
from ..source import Integers
from ..strings import with_nuls
from .array import number_bounds
from .column import Column
from .types import TextType

if TYPE_CHECKING:
    import pyarrow as pa


class CategoricalColumn(Column):
    type = TextType(is_category=True)

    def __init__(self, member: Member) -> None:
        self._codes = member.child("codes").array()
        categories = member.child("categories")
        self._count, self._strings = len(categories.dataset), with_nuls(categories.strings(), member.nul_symbol)
        if self._codes.dtype.kind not in "iu" or self._codes.row_shape:
            raise member.damaged("does not hold integer codes")
        self.rows, self.arrays = self._codes.rows, [self._codes]

    @cached_property
    def _categories(self) -> list[str]:
        return self._strings.read(range(self._count)) if self._count else []

    @cached_property
    def _category_objects(self) -> NDArray[np.object_]:
        """The last is a gap's text, which the code -1 thus finds."""
        return np.array([*self._categories, ""], object)

    @cached_property
    def empty_is_missing(self) -> bool:  # type: ignore[override]  # It reads the file, so it waits until it is needed.
        return "" not in self._categories

    @cached_property
    def _decode_to_arrow(self) -> Callable[[Values], "pa.Array"]:
        from ..arrow import decoder, from_cells

        direct = self._strings.to_arrow(range(self._count))
        return decoder(from_cells(self.type, self._categories) if direct is None else direct)

    def _codes_at(self, rows: Rows) -> Values:
        codes = self._codes.at(rows)
        if len(codes) and (codes.min().item() < -1 or codes.max().item() >= self._count):
            raise self._codes.source.damaged(f"{self._codes.path!r} has a code that is no category's")
        return codes

    def take(self, rows: Integers) -> list[str]:
        return self._text_of(self._codes_at(rows))

    def read(self, start: int, stop: int) -> list[str]:
        return self._text_of(self._codes_at(range(start, stop)))

    def _text_of(self, codes: Values) -> list[str]:
        text: list[str] = self._category_objects[codes.astype(np.intp)].tolist()
        return text

    def row_reader(self) -> Callable[[int], object]:
        read_code, by_code = self._codes.row_reader(), dict[object, str](enumerate(self._categories))
        by_code[-1] = ""
        return lambda row: self.read(row, row + 1)[0] if (cell := by_code.get(read_code(row))) is None else cell

    def to_arrow(self, rows: Rows) -> "pa.Array":
        return self._decode_to_arrow(self._codes_at(rows))

    def coded(self, rows: Rows) -> tuple[list[str], Values]:
        return self._categories, self._codes_at(rows)

    def bounds(self) -> Bounds | None:
        """Codes are in the order of their text, unless the categories were edited or hold a symbol for NUL."""
        codes = number_bounds(self._codes)
        if codes is None or not self._count or any(a > b for a, b in pairwise(self._categories)):
            return None
        low, high = codes.least.astype(np.intp), codes.greatest.astype(np.intp)
        least, greatest = (self._category_objects[each.clip(0, self._count - 1)] for each in (low, high))
        return replace(codes, least=least, greatest=greatest, may_have_values=high >= 0, may_have_gaps=low < 0)
