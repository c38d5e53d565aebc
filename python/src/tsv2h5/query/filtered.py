"""The rows that pass the filters of `pandas.read_parquet`."""

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import filters_to_expression

from ..parts import Parts
from ..rows import Rows, as_array
from ..selections import Bits, Masked, Selection
from ..source import Integers
from .arrow_filters import analyze
from .scan import scan, schema_of

Predicate = tuple[str, str, Any]
Filters: TypeAlias = Sequence[Predicate] | Sequence[Sequence[Predicate]] | pc.Expression


class Filtered(Masked):
    def __init__(self, parts: Parts, parent: Selection, filters: Filters) -> None:
        super().__init__(parent)
        schema = schema_of(parts, parts.fields)
        self._parts, self._expression = parts, _expression_of(filters, schema)
        # A wrong filter is an error even where no row is read.
        schema.empty_table().filter(self._expression)
        self.count = self._count_bits()

    def _make_bits(self) -> Bits:
        names, condition = analyze(self._expression, list(self._parts.fields))
        position_name = "_" * (1 + max(map(len, names), default=0))

        def matches(batch: pa.RecordBatch, positions: Rows) -> Integers:
            numbered = pa.table([*batch.columns, as_array(positions)], [*names, position_name])
            matching: Integers = numbered.filter(self._expression)[position_name].to_numpy()
            return matching

        bits = np.zeros(-(-self._parent.count // 8), np.uint8)
        for positions in scan(self._parts, self._parent, names, matches, condition):
            if len(positions):
                first_byte = int(positions.min()) // 8
                flags = np.zeros(int(positions.max()) + 1 - 8 * first_byte, bool)
                flags[positions - 8 * first_byte] = True
                packed = np.packbits(flags)
                bits[first_byte : first_byte + len(packed)] |= packed
        return bits


def _expression_of(filters: Filters, schema: pa.Schema) -> pc.Expression:
    if isinstance(filters, pc.Expression):
        return filters
    if not filters or not all(isinstance(each, list | tuple) and each for each in filters):
        raise ValueError('filters must be a list such as [("fare", ">", 10)], or a list of such lists')
    alternatives: Sequence[Any] = [filters] if isinstance(filters[0][0], str) else filters
    return filters_to_expression([[_typed(schema, *predicate) for predicate in each] for each in alternatives])


def _typed(schema: pa.Schema, name: str, operator: str, value: object) -> Predicate:
    """Reads text as a time where the column holds times, so that one filter serves with and without `--compact`."""
    if name not in schema.names:
        raise ValueError(f"the table has no column {name!r} to filter by")
    own = schema.field(name).type
    if not pa.types.is_temporal(own):
        return name, operator, value
    if isinstance(value, list | tuple | set | frozenset):
        return name, operator, [_time(each, own) for each in value]
    return name, operator, _time(value, own)


def _time(value: object, own: pa.DataType) -> object:
    """Text with no zone, beside a column in UTC, is in UTC. pyarrow cannot always compare times of two zones."""
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value.astimezone(timezone.utc)
    if not isinstance(value, str):
        return value
    try:
        return pa.scalar(value).cast(own)
    except pa.ArrowInvalid:
        if not pa.types.is_timestamp(own) or own.tz is None:
            raise
        return pa.scalar(value).cast(pa.timestamp(own.unit)).cast(own)
