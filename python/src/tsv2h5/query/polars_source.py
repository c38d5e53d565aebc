"""A table as a polars LazyFrame, to which polars passes the columns, the filter and the row limit of a query."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from ..parts import Parts
from ..rows import Rows
from ..selections import Listed, Selection
from .conditions import MIRRORED, Combined, Comparison, Condition, IsGap, IsIn, Unknown
from .scan import scan, schema_of

OPERATORS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
}


def lazy_frame(parts: Parts, selection: Selection) -> pl.LazyFrame:
    schema = pl.DataFrame(schema_of(parts, parts.fields).empty_table()).schema
    return register_io_source(partial(_frames, parts, selection), schema=schema)


def _frames(
    parts: Parts,
    selection: Selection,
    columns: list[str] | None,
    predicate: pl.Expr | None,
    row_limit: int | None,
    batch_size: int | None,
) -> Iterator[pl.DataFrame]:
    wanted = list(parts.fields) if columns is None else columns
    names = list(dict.fromkeys([*wanted, *([] if predicate is None else predicate.meta.root_names())]))
    # As in polars' own scans, the limit counts rows before the filter.
    if row_limit is not None:
        selection = Listed(selection, range(min(row_limit, selection.count)))

    def keep(batch: pa.RecordBatch, positions: Rows) -> pa.RecordBatch:
        return batch

    for batch in scan(parts, selection, names, keep, None if predicate is None else _condition_of(predicate)):
        frame = pl.DataFrame(batch)
        yield (frame if predicate is None else frame.filter(predicate)).select(wanted)


def _condition_of(node: pl.Expr) -> Condition:
    """polars gives a node's inputs but not its operation, so this builds each likely node again and compares."""
    is_same, inputs = node.meta.eq, node.meta.pop()
    if node.meta.is_column():
        return _comparison(node, "equal", pl.lit(True))
    if len(inputs) == 1:
        (only,) = inputs
        if is_same(only.not_()):
            return _condition_of(only).negated()
        if only.meta.is_column() and (is_same(only.is_null()) or is_same(only.is_not_null())):
            return IsGap(column=only.meta.output_name(), is_negated=is_same(only.is_not_null()))
    # The order of the inputs is not promised.
    for first, *others in permutations(inputs) if len(inputs) in (2, 3) else ():
        if condition := _of_two(node, first, *others) if len(others) == 1 else _of_three(node, first, *others):
            return condition
    return Unknown()


def _of_two(node: pl.Expr, left: pl.Expr, right: pl.Expr) -> Condition | None:
    is_same = node.meta.eq
    if is_same(left & right) or is_same(left | right):
        return Combined([_condition_of(left), _condition_of(right)], needs_all=is_same(left & right))
    for name, apply in OPERATORS.items():
        if is_same(apply(left, right)):
            is_mirrored = right.meta.is_column()
            return _comparison(right, MIRRORED[name], left) if is_mirrored else _comparison(left, name, right)
    if left.meta.is_column() and right.meta.is_literal() and is_same(left.is_in(right)):
        members = pl.select(right).to_series()
        if isinstance(members.dtype, pl.List) and len(members) == 1:
            return IsIn(column=left.meta.output_name(), members=members.to_arrow().flatten())
    return None


def _of_three(node: pl.Expr, column: pl.Expr, low: pl.Expr, high: pl.Expr) -> Condition | None:
    for closed in ("both", "left", "right", "none"):
        if node.meta.eq(column.is_between(low, high, closed)):
            above = _comparison(column, "greater_equal" if closed in ("both", "left") else "greater", low)
            below = _comparison(column, "less_equal" if closed in ("both", "right") else "less", high)
            return Combined([above, below], needs_all=True)
    return None


def _comparison(column: pl.Expr, operator_name: str, constant: pl.Expr) -> Condition:
    if not column.meta.is_column() or constant.meta.root_names():
        return Unknown()

    def compare(name: str, values: pa.Array) -> pa.Array:
        frame = pl.DataFrame({column.meta.output_name(): values})
        try:
            return frame.select(OPERATORS[name](column, constant)).to_series().to_arrow()
        except pl.exceptions.PolarsError:
            return pa.nulls(len(values), pa.bool_())

    return Comparison(column=column.meta.output_name(), operator=operator_name, compare=compare)
