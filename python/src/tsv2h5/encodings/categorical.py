"""`categorical`: a group in which row `i` holds `categories[codes[i]]`."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..arrays import Values
from ..member import Member
from ..source import Integers
from ..strings import with_nuls
from .column import Column
from .types import TextType

if TYPE_CHECKING:
    import pandas as pd


class CategoricalColumn(Column):
    type = TextType(is_category=True)

    def __init__(self, member: Member) -> None:
        self._codes = member.child("codes").array()
        categories = member.child("categories")
        self._count, self._strings = len(categories.dataset), with_nuls(categories.strings(), member.nul_symbol)
        if self._codes.dtype.kind not in "iu" or self._codes.row_shape:
            raise member.damaged("does not hold integer codes")
        self.rows = self._codes.rows

    @cached_property
    def _categories(self) -> NDArray[np.object_]:
        return np.array(self._strings.take(np.arange(self._count, dtype=np.int64)) if self._count else [], object)

    def _checked(self, stored: Values) -> Integers:
        codes = stored.astype(np.int64)
        if len(codes) and (codes.min() < 0 or codes.max() >= self._count):
            raise self._codes.source.damaged(f"{self._codes.path!r} has a code that is no category's")
        return codes

    def take(self, rows: Integers) -> list[str]:
        return list(self._categories[self._checked(self._codes.take(rows))])

    def read(self, start: int, stop: int) -> list[str]:
        return list(self._categories[self._checked(self._codes.read(start, stop))])

    def row_reader(self) -> Callable[[int], object]:
        read_code, by_code = self._codes.row_reader(), dict[object, str](enumerate(self._categories))
        return lambda row: by_code.get(read_code(row)) or self.read(row, row + 1)[0]

    def to_pandas(self, name: str, start: int, stop: int) -> "pd.DataFrame":
        import pandas as pd

        codes = self._checked(self._codes.read(start, stop))
        return pd.DataFrame({name: pd.Categorical.from_codes(codes, dtype=self._pandas_type)})

    @cached_property
    def _pandas_type(self) -> "pd.CategoricalDtype":
        import pandas as pd

        return pd.CategoricalDtype(pd.Index(self._categories, dtype=str))

    @staticmethod
    def join_pandas(frames: Sequence["pd.DataFrame"]) -> "pd.DataFrame":
        """Each file has its own categories."""
        import pandas as pd

        pieces = [frame.iloc[:, 0] for frame in frames]
        # Not union_categoricals, which before pandas 3 compares text only as far as its first NUL.
        of_files = {id(piece.cat.categories): piece.cat.categories for piece in pieces}.values()
        categories = pd.Index(sorted({category for own in of_files for category in own.tolist()}), dtype=str)
        new_codes = {id(own): categories.get_indexer(own).astype(np.int32) for own in of_files}
        codes = np.concatenate([new_codes[id(piece.cat.categories)][piece.cat.codes.to_numpy()] for piece in pieces])
        return pd.DataFrame({frames[0].columns[0]: pd.Categorical.from_codes(codes, categories)})
