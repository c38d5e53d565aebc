"""`--compact` stores integers in the narrowest type. That is only storage, so they are read as 64-bit ones.

A type that the conversion was asked for is kept. The file's settings say which those are.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from .adapters import widened
from .encodings import Column, NumberType

# Gives each name's position in the source, from 1.
Positions = Callable[[], Mapping[str, int]]


def undo_narrowing(columns: dict[str, Column], settings: Mapping[str, Any], positions: Positions) -> dict[str, Column]:
    if not settings.get("compact"):
        return columns
    names_asked_as = cache(partial(_names_asked_as, settings, cache(positions)))

    def restored(name: str, column: Column) -> Column:
        stored = column.type
        if not isinstance(stored, NumberType) or stored.dtype.kind not in "iu" or stored.dtype.itemsize == 8:
            return column
        if stored.is_vector or names_asked_as(stored.dtype.name).intersection([name, *column.labels]):
            return column
        return widened(column, replace(stored, dtype=np.dtype(np.int64)), OverflowError)

    return {name: restored(name, column) for name, column in columns.items()}


def _names_asked_as(settings: Mapping[str, Any], positions: Positions, dtype: str) -> set[str]:
    """The matrices and the columns that the settings give this type."""
    matrices = {text.partition("=")[0].strip() for text in settings.get("matrix", ()) if text.endswith(f":{dtype}")}
    selectors = [key for key, asked in settings.get("types", {}).items() if asked.removeprefix("nullable-") == dtype]
    if not selectors:
        return matrices
    selected = {at for selector in selectors for span in _readings(selector.strip(), positions()) for at in span}
    return matrices | {name for name, position in positions().items() if position in selected}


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
