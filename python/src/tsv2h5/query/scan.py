"""Reads a table as a stream of Arrow record batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa

from ..arrow import arrow_type
from ..encodings import Column
from ..parts import Parts
from ..pieces import STRETCH_ROWS, Piece, cut_selection, piece_rows
from ..reading import read_pieces
from ..rows import Rows, as_array, cut_evenly
from ..selections import Selection
from ..units import as_attributes
from .conditions import Condition
from .zones import prune

Result = TypeVar("Result")


def schema_of(parts: Parts, names: Iterable[str]) -> pa.Schema:
    fields = (parts.fields[name] for name in names)
    return pa.schema(
        pa.field(own.name, arrow_type(own.type), metadata=as_attributes(own.units) or None) for own in fields
    )


def scan(
    parts: Parts,
    selection: Selection,
    names: Sequence[str],
    use: Callable[[pa.RecordBatch, Rows], Result],
    condition: Condition | None = None,
) -> Iterator[Result]:
    """Gives what `use` makes of each batch and its rows' positions, in the table's order. It calls `use` on threads.

    Rows that cannot meet the condition may be left out, but the caller must still filter the others.
    """
    schema, step = schema_of(parts, names), piece_rows(parts.fields[name] for name in names)

    def pieces_of(positions: range) -> Iterator[Piece]:
        pieces = cut_selection(parts, selection, positions, step)
        return pieces if condition is None else prune(parts, pieces, condition)

    def read(piece: Piece, columns: Mapping[str, Column]) -> tuple[pa.RecordBatch, Rows]:
        if not names:
            return pa.record_batch({"rows": pa.nulls(len(piece.rows))}).select([]), piece.positions
        return pa.record_batch([columns[name].to_arrow(piece.rows) for name in names], schema=schema), piece.positions

    if selection.is_ascending:
        yield from read_pieces(parts, names, pieces_of(range(selection.count)), lambda *each: use(*read(*each)))
        return
    for stretch in cut_evenly(range(selection.count), STRETCH_ROWS):
        if results := list(read_pieces(parts, names, pieces_of(stretch), read)):
            positions = np.concatenate([as_array(own) for _, own in results])
            order, joined = np.argsort(positions), pa.concat_batches([batch for batch, _ in results])
            yield use(joined.take(order) if names else joined, positions[order])


def stream(parts: Parts, selection: Selection) -> pa.RecordBatchReader:
    """Nothing is read until a batch is asked for. DuckDB opens several streams only for their schema."""
    batches = scan(parts, selection, list(parts.fields), lambda batch, _: batch)
    return pa.RecordBatchReader.from_batches(schema_of(parts, parts.fields), batches)
