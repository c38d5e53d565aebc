"""`--compact` stores integers in the narrowest type. That is only storage, so they are read as 64-bit ones.

A type that the conversion was asked for is kept. The file's settings say which those are.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from .adapters import widened
from .encodings import Column, NumberType

# Gives each name's position in the source, from 1.
Positions = Callable[[], Mapping[str, int]]


def undo_narrowing(columns: dict[str, Column], settings: Mapping[str, Any], positions: Positions) -> dict[str, Column]:
    if not settings.get("compact"):
        return columns
    positions = cache(positions)

    def restored(name: str, column: Column) -> Column:
        stored = column.type
        if not isinstance(stored, NumberType) or stored.dtype.kind not in "iu" or stored.dtype.itemsize == 8:
            return column
        if _was_asked_for(stored.dtype.name, name, column, settings, positions):
            return column
        return widened(column, replace(stored, dtype=np.dtype(np.int64)), OverflowError)

    return {name: restored(name, column) for name, column in columns.items()}


def _was_asked_for(dtype: str, name: str, column: Column, settings: Mapping[str, Any], positions: Positions) -> bool:
    for matrix in settings.get("matrix", ()):
        if matrix.partition("=")[0].strip() == name and matrix.endswith(f":{dtype}"):
            return True
    selectors = [key for key, asked in settings.get("types", {}).items() if asked.removeprefix("nullable-") == dtype]
    return any(
        positions().get(own, 0) in selected
        for selector in selectors
        for selected in _readings(selector.strip(), positions())
        for own in column.labels or [name]
    )


def _readings(selector: str, positions: Mapping[str, int]) -> Iterator[range]:
    """The positions that a name, a position or a range such as `3-7`, `3-` or `a-c` stands for."""

    def by_number(text: str) -> int | None:
        return int(text) if text.isdecimal() else None

    if single := positions.get(selector) or by_number(selector):
        yield range(single, single + 1)
        return
    for dash in (at for at, letter in enumerate(selector) if letter == "-"):
        ends = selector[:dash].strip() or "1", selector[dash + 1 :].strip() or str(max(positions.values()))
        first, last = (by_number(end) or positions.get(end) for end in ends)
        if first and last:
            yield range(first, last + 1)
