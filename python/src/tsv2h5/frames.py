"""Reads a table into a pandas DataFrame. Threads fill one buffer for each column, which the frame then takes over."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .arrays import Values
from .encodings import Column, ListType, NumberType, TextType, TimeType
from .encodings.time import check_reach, out_of_reach
from .field import Field
from .parts import Parts
from .pieces import Piece, cut_selection, piece_rows
from .reading import read_pieces
from .rows import Rows, as_array, as_index, shifted
from .selections import Selection

if TYPE_CHECKING:
    import pyarrow as pa

# pandas has no longer unit.
SECONDS = np.dtype("datetime64[s]")


def read_frame(parts: Parts, selection: Selection, positions: range) -> pd.DataFrame:
    builders = {name: _builder(parts, field, len(positions)) for name, field in parts.fields.items()}

    def fill(piece: Piece, columns: Mapping[str, Column]) -> None:
        places = shifted(piece.positions, -positions.start)
        for name, builder in builders.items():
            builder.fill(places, columns[name], piece.rows)

    pieces = cut_selection(parts, selection, positions, piece_rows(parts.fields.values()))
    # An empty frame still has its first file's categories.
    deque(read_pieces(parts, list(builders), pieces if positions else [Piece(0, range(0), positions)], fill), 0)
    frame = pd.concat([builder.finish(name) for name, builder in builders.items()], axis=1)
    frame.index = pd.RangeIndex(positions.start, positions.stop)
    return frame


class Builder(ABC):
    @abstractmethod
    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        """Puts these rows of one file at these places. Threads call it at the same time, for different places."""

    @abstractmethod
    def finish(self, name: str) -> pd.DataFrame: ...


def _builder(parts: Parts, field: Field, count: int) -> Builder:
    if isinstance(field.type, ListType) or (isinstance(field.type, NumberType) and field.type.is_vector):
        return Lists(count)
    if isinstance(field.type, NumberType):
        labels = parts.columns(0, [field.name])[field.name].labels if field.type.row_shape else ()
        return Numbers(field.type, labels, count)
    if isinstance(field.type, TimeType):
        return Times(field.type, count)
    if field.type == TextType(is_category=True):
        return Categories(count)
    is_in_arrow = getattr(pd.Series([], dtype=str).dtype, "storage", None) == "pyarrow"
    return ArrowText() if is_in_arrow else PythonText(count)


class Numbers(Builder):
    def __init__(self, number_type: NumberType, labels: Sequence[str], count: int) -> None:
        self._values, self._labels = np.empty((count, *number_type.row_shape), number_type.dtype), labels
        self._gaps = np.empty(self._values.shape, bool) if number_type.is_nullable else None

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        cells = column.cells(rows)
        self._values[as_index(places)] = np.asarray(cells)
        if self._gaps is not None:
            self._gaps[as_index(places)] = np.ma.getmask(cells)

    def finish(self, name: str) -> pd.DataFrame:
        names = pd.Index([name] if self._values.ndim == 1 else self._labels or range(self._values.shape[1]))
        if self._gaps is None:
            return pd.DataFrame(self._values, columns=names, copy=False)
        masked = pd.arrays.BooleanArray if self._values.dtype.kind == "b" else pd.arrays.IntegerArray
        columns = zip(np.atleast_2d(self._values.T), np.atleast_2d(self._gaps.T), strict=True)
        frame = pd.DataFrame({at: masked(values, gaps) for at, (values, gaps) in enumerate(columns)}, copy=False)
        frame.columns = names
        return frame


class Lists(Builder):
    """Lists and vectors, as one column of objects. A gap is None."""

    def __init__(self, count: int) -> None:
        self._cells = np.empty(count, object)

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        cells = column.cells(rows)
        values = np.asarray(cells)
        if values.ndim > 1:
            gaps = np.isnan(values) if values.dtype.kind == "f" else np.ma.getmaskarray(cells)
            values = np.fromiter(values, object, len(values))
            values[gaps.all(axis=1)] = None
        self._cells[as_index(places)] = values

    def finish(self, name: str) -> pd.DataFrame:
        return pd.DataFrame({name: pd.Series(self._cells, dtype=object, copy=False)}, copy=False)


class Times(Builder):
    def __init__(self, time_type: TimeType, count: int) -> None:
        self._times: Values = np.empty(count, np.result_type(time_type.dtype, SECONDS))
        self._is_utc = time_type.is_utc
        # Pieces with a time that the table's unit does not reach, in their own unit.
        self._far: list[tuple[Rows, Values]] = []

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        times = np.asarray(column.cells(rows))
        is_far = len(out_of_reach(times, self._times.dtype)) > 0
        self._times[as_index(places)] = "NaT" if is_far else times
        if is_far:
            self._far.append((places, times))

    def finish(self, name: str) -> pd.DataFrame:
        times = pd.Series(self._in_a_coarser_unit() if self._far else self._times, copy=False)
        return pd.DataFrame({name: times.dt.tz_localize("UTC") if self._is_utc else times}, copy=False)

    def _in_a_coarser_unit(self) -> Values:
        """That of the far times, unless another time needs the table's."""
        times = self._times.astype(np.result_type(SECONDS, *(far.dtype for _, far in self._far)))
        is_exact = np.array_equal(times, self._times, equal_nan=True)
        for places, far in self._far:
            if not is_exact:
                check_reach(far, self._times.dtype)
            times[as_index(places)] = far
        return times


class Categories(Builder):
    """Each file has its own categories. The frame has them all, sorted."""

    def __init__(self, count: int) -> None:
        self._count, self._pieces = count, list[tuple[Rows, list[str], Values]]()

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        self._pieces.append((places, *column.coded(rows)))

    def finish(self, name: str) -> pd.DataFrame:
        # Not union_categoricals, which before pandas 3 compares text only as far as its first NUL.
        of_files: dict[int, list[str]] = {id(own): own for _, own, _ in self._pieces}
        categories = sorted(dict.fromkeys(chain(*of_files.values())))
        codes = np.empty(self._count, np.min_scalar_type(-len(categories) - 2))
        recodings = {key: _recoding(own, categories) for key, own in of_files.items() if own != categories}
        for places, own, own_codes in self._pieces:
            codes[as_index(places)] = recodings[id(own)][own_codes] if id(own) in recodings else own_codes
        column = pd.Categorical.from_codes(codes, pd.Index(categories, dtype=str))
        return pd.DataFrame({name: column}, copy=False)


def _recoding(own: Sequence[str], categories: Sequence[str]) -> Values:
    """The last entry keeps a gap's code, -1, as it is."""
    return np.array([*(bisect_left(categories, category) for category in own), -1], np.int32)


class PythonText(Builder):
    def __init__(self, count: int) -> None:
        self._cells = np.empty(count, object)

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        cells = np.array(column.cells(rows), object)
        if column.empty_is_missing:
            cells[cells == ""] = None
        self._cells[as_index(places)] = cells

    def finish(self, name: str) -> pd.DataFrame:
        return pd.DataFrame({name: pd.Series(self._cells, dtype=str)})


class ArrowText(Builder):
    """Where pandas keeps text in Arrow, no cell becomes a Python string."""

    def __init__(self) -> None:
        self._pieces: list[tuple[Rows, pa.Array]] = []

    def fill(self, places: Rows, column: Column, rows: Rows) -> None:
        if len(places):
            self._pieces.append((places, column.to_arrow(rows)))

    def finish(self, name: str) -> pd.DataFrame:
        import pyarrow as pa

        pieces = sorted(self._pieces, key=lambda piece: int(piece[0][0]))
        text = pa.chunked_array([cells for _, cells in pieces], pa.large_string())
        if not all(isinstance(places, range) for places, _ in pieces):
            text = text.take(np.argsort(np.concatenate([as_array(places) for places, _ in pieces])))
        return pd.DataFrame({name: pd.Series(text, dtype=str)}, copy=False)
