"""Makes Arrow arrays of cells. A type here depends on a column's values, and never on how a file stores them."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .arrays import Values
from .encodings.time import check_reach, ratio
from .encodings.types import Cells, ColumnType, ListType, NumberType, TimeType
from .rows import Flags
from .source import Bytes, Integers


def arrow_type(column_type: ColumnType) -> pa.DataType:
    if isinstance(column_type, TimeType):
        unit, _ = np.datetime_data(_time_dtype(column_type))
        return pa.date32() if unit == "D" else pa.timestamp(unit, "UTC" if column_type.is_utc else None)
    if isinstance(column_type, NumberType):
        element = pa.from_numpy_dtype(_number_dtype(column_type))
        return pa.list_(element, prod(column_type.row_shape)) if column_type.row_shape else element
    return pa.large_list(arrow_type(column_type.element)) if isinstance(column_type, ListType) else pa.large_string()


def _time_dtype(time_type: TimeType) -> np.dtype[np.datetime64]:
    """DuckDB rounds a constant to a column's unit, so seconds would give wrong answers for a time between two."""
    is_date = time_type.dtype == np.dtype("datetime64[D]") and not time_type.is_utc
    is_kept = is_date or time_type.dtype == np.dtype("datetime64[ns]")
    return np.dtype(time_type.dtype.str if is_kept else "datetime64[us]")


def _number_dtype(number_type: NumberType) -> np.dtype[np.generic]:
    """Query engines cannot compute with float16."""
    dtype = number_type.dtype.newbyteorder("=")
    return np.dtype(np.float32) if dtype == np.float16 else dtype


def from_cells(column_type: ColumnType, cells: Cells) -> pa.Array:
    """Every gap becomes a null: a masked cell, NaN and NaT. Empty text stays as it is."""
    if isinstance(column_type, TimeType):
        return _from_times(column_type, np.asarray(cells))
    if isinstance(column_type, ListType):
        return _from_lists(column_type, list(cells))
    if not isinstance(column_type, NumberType):
        return pa.array(cells, pa.large_string())
    values = np.ascontiguousarray(cells, _number_dtype(column_type)).reshape(-1)
    gaps = np.isnan(values) if values.dtype.kind == "f" else np.ma.getmask(cells).reshape(-1)
    array = _with_gaps(pa.from_numpy_dtype(values.dtype), values, gaps)
    if not column_type.row_shape:
        return array
    has_gaps = column_type.is_vector and array.null_count
    validity = _bits(~gaps.reshape(len(cells), -1).all(axis=1)) if has_gaps else None
    return pa.Array.from_buffers(arrow_type(column_type), len(cells), [validity], children=[array])


def _from_lists(list_type: ListType, cells: Sequence[Any]) -> pa.Array:
    elements = [element for cell in cells if cell is not None for element in cell]
    edges = np.cumsum([0, *(0 if cell is None else len(cell) for cell in cells)], dtype=np.int64)
    gaps = np.array([cell is None for cell in cells], bool)
    return adjacent_lists(from_cells(list_type.element, elements), edges, gaps)


def adjacent_lists(elements: pa.Array, edges: Integers, gaps: Flags) -> pa.Array:
    """Lists whose elements lie end to end, with no copy."""
    buffers = [_bits(~gaps) if gaps.any() else None, pa.py_buffer(edges)]
    return pa.Array.from_buffers(pa.large_list(elements.type), len(gaps), buffers, children=[elements])


def empty_as_null(text: pa.Array) -> pa.Array:
    """For text that has just been made. It copies none."""
    is_filled = np.diff(_offsets_of(text)) > 0
    return pa.Array.from_buffers(text.type, len(text), [_bits(is_filled), *text.buffers()[1:]])


def _from_times(time_type: TimeType, times: Values) -> pa.Array:
    dtype, counts = _time_dtype(time_type), times.view(np.int64)
    gaps = counts == np.iinfo(np.int64).min
    if dtype == np.dtype("datetime64[D]"):
        return _with_gaps(pa.date32(), counts.astype(np.int32), gaps)
    check_reach(times, dtype)
    return _with_gaps(arrow_type(time_type), counts * ratio(times.dtype, dtype), gaps)


def _with_gaps(data_type: pa.DataType, values: Values, gaps: Flags) -> pa.Array:
    nulls = int(np.count_nonzero(gaps))
    buffers = [_bits(~gaps) if nulls else None, _bits(values) if values.dtype.kind == "b" else pa.py_buffer(values)]
    return pa.Array.from_buffers(data_type, len(values), buffers, nulls)


def _bits(flags: Values | Flags) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags.view(np.uint8), bitorder="little"))


def adjacent_cells(text: Bytes | Values, offsets: Integers) -> pa.Array:
    """Cells of bytes that lie end to end, with no copy."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def scattered_cells(text: Bytes | Values, starts: Integers, stops: Integers) -> pa.Array | None:
    """Copies cells of bytes out of a buffer. Gives None if some overlap."""
    places = np.arange(len(starts))
    if (starts[1:] < stops[:-1]).any():
        order = np.argsort(starts, kind="stable")
        starts, stops, places[order] = starts[order], stops[order], np.arange(len(order))
        if (starts[1:] < stops[:-1]).any():
            return None
    # What lies between two cells counts as a cell too, and is left behind.
    offsets = np.empty(2 * len(starts) + 1, np.int64)
    offsets[0:-1:2], offsets[1::2], offsets[-1] = starts, stops, stops.max(initial=0)
    return adjacent_cells(text, offsets).take(2 * places)


def _offsets_of(cells: pa.Array) -> Integers:
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1)


def bytes_of(cells: pa.Array) -> NDArray[np.uint8]:
    """The bytes of cells that have just been made, end to end."""
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[: _offsets_of(cells)[-1]]


def as_text(cells: pa.Array) -> pa.Array | None:
    """Gives None unless each cell is UTF-8. They are if their whole is, and none starts inside a character."""
    text, starts = bytes_of(cells), _offsets_of(cells)
    if text.max(initial=0) >= 0x80:
        try:
            adjacent_cells(text, starts[[0, -1]]).cast(pa.large_string())
        except pa.ArrowInvalid:
            return None
        if (text[starts[starts < len(text)]] & 0xC0 == 0x80).any():
            return None
    return cells.view(pa.large_string())


def decoder(categories: pa.Array) -> Callable[[Values], pa.Array]:
    """A function that gives the text of codes that are known to be in range, and a null for -1."""
    decode = _decoder_without_gaps(categories)

    def decode_with_gaps(codes: Values) -> pa.Array:
        gaps = np.less(codes, 0)
        if not gaps.any():
            return decode(codes)
        return pc.take(categories, _with_gaps(pa.from_numpy_dtype(codes.dtype), codes, gaps), boundscheck=False)

    return decode_with_gaps


def _decoder_without_gaps(categories: pa.Array) -> Callable[[Values], pa.Array]:
    widths = np.diff(_offsets_of(categories))
    if len(widths) == 0 or not 0 < widths.min() == widths.max():
        return lambda codes: pc.take(categories, codes, boundscheck=False)
    # NumPy copies cells of one width several times as fast.
    width = int(widths[0])
    cells = bytes_of(categories).view(np.dtype((np.void, width)))

    def decode(codes: Values) -> pa.Array:
        offsets = np.arange(0, (len(codes) + 1) * width, width, dtype=np.int64)
        return adjacent_cells(cells.take(codes.astype(np.intp)).view(np.uint8), offsets).view(pa.large_string())

    return decode
