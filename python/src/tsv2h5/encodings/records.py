"""Records: a compound dataset with a field for each column. A field is read as its own dataset would be."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import cast

import h5py
import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, LibraryArray, Values
from ..member import Member
from ..source import ByteRanges, Integers
from ..strings import ArrayStrings, Strings
from .array import ArrayColumn
from .column import Column
from .string_array import StringColumn
from .time import TimeColumn


def columns_in(member: Member, name: str) -> dict[str, Column]:
    dataset = member.dataset
    if dataset.dtype.names is None or dataset.dtype.hasobject or dataset.ndim != 1:
        raise member.damaged("is not a table of fixed-size records")
    records = _Records(member.chunked(dataset.dtype) or LibraryArray(member.source, dataset, dataset.dtype))
    inherited = {each.name: getattr(member, each.name) for each in fields(member)}
    return {own: _column_of(_Field(**inherited, name=own, records=records)) for own in dataset.dtype.names}


def _column_of(field: "_Field") -> Column:
    if field.holds_text:
        return StringColumn(field)
    return TimeColumn(field) if field.text_attribute("time_type") else ArrayColumn(field)


class _Records:
    """The columns ask for the same rows one after another, so each thread keeps the last records that it read."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self._of_thread = threading.local()

    def read(self, request: object, read_anew: Callable[[], Values]) -> NDArray[np.void]:
        last = getattr(self._of_thread, "last", None)
        if last is None or last[0] != request:
            self._of_thread.last = last = request, read_anew()
        return cast(NDArray[np.void], last[1])


class _FieldArray(Array):
    def __init__(self, field: "_Field", dtype: np.dtype[np.generic]) -> None:
        super().__init__(field.source, field.dataset, dtype)
        self._records, self._name = field.records, field.name
        self.inflated_rows = field.records.array.inflated_rows

    def byte_ranges(self, rows: range) -> ByteRanges:
        return self._records.array.byte_ranges(rows)

    def take(self, rows: Integers) -> Values:
        return self._of(rows.tobytes(), lambda: self._records.array.take(rows))

    def read_ranges(self, starts: Integers, stops: Integers) -> Values:
        return self._of((starts.tobytes(), stops.tobytes()), lambda: self._records.array.read_ranges(starts, stops))

    def _of(self, request: object, read_anew: Callable[[], Values]) -> Values:
        return self._records.read(request, read_anew)[self._name].astype(self.dtype)


@dataclass(frozen=True, kw_only=True)
class _Field(Member):
    name: str
    records: _Records

    def has_attribute(self, name: str) -> bool:
        return super().has_attribute(f"{self.name}.{name}")

    def text_attribute(self, name: str) -> str | None:
        return super().text_attribute(f"{self.name}.{name}")

    @property
    def holds_text(self) -> bool:
        return bool(self.dataset.dtype[self.name].kind == "S")

    def array(self) -> Array:
        stored = self.dataset.id.get_type()
        is_boolean = stored.get_member_class(stored.get_member_index(self.name.encode())) == h5py.h5t.BITFIELD
        return _FieldArray(self, np.dtype(bool) if is_boolean else self.dataset.dtype[self.name])

    def strings(self) -> Strings:
        return ArrayStrings(self.array())
