"""A table as a `pyarrow.dataset.Dataset`, to which DuckDB passes the columns and the filter of a query.

pyarrow's own methods would use a C++ object that these classes lack, so each one is overridden.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from ..parts import Parts
from ..rows import Rows
from ..selections import Selection
from .arrow_filters import analyze
from .scan import scan, schema_of

Projection = Sequence[str] | Mapping[str, pc.Expression] | None


class TableScanner:
    """It has the methods of pyarrow's Scanner, which would read a Python source far ahead, and so fill the memory."""

    def __init__(self, parts: Parts, selection: Selection, columns: Projection, filter: pc.Expression | None) -> None:
        self._parts, self._selection, self._filter = parts, selection, filter
        self._columns = list(parts.fields) if columns is None else columns
        self.dataset_schema = schema_of(parts, parts.fields)
        self.projected_schema = self._apply(self.dataset_schema.empty_table()).schema

    def _apply(self, table: pa.Table) -> pa.Table:
        if isinstance(self._columns, Mapping):
            return ds.dataset(table).to_table(dict(self._columns), filter=self._filter, use_threads=False)
        return (table if self._filter is None else table.filter(self._filter)).select(self._columns)

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        all_names, condition = list(self._parts.fields), None
        if isinstance(self._columns, Mapping):
            names = [name for expression in self._columns.values() for name in analyze(expression, all_names)[0]]
        else:
            names = list(self._columns)
        if self._filter is not None:
            filtered_by, condition = analyze(self._filter, all_names)
            names += filtered_by

        def apply(batch: pa.RecordBatch, positions: Rows) -> pa.Table:
            return self._apply(pa.Table.from_batches([batch]))

        for table in scan(self._parts, self._selection, list(dict.fromkeys(names)), apply, condition):
            yield from table.to_batches()

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.projected_schema, self.to_batches())

    def to_table(self) -> pa.Table:
        return self.to_reader().read_all()

    def count_rows(self) -> int:
        return sum(map(len, TableScanner(self._parts, self._selection, [], self._filter).to_batches()))

    def head(self, num_rows: int) -> pa.Table:
        batches, count = [], 0
        for batch in self.to_batches():
            batches.append(batch)
            if (count := count + len(batch)) >= num_rows:
                break
        return pa.Table.from_batches(batches, self.projected_schema).slice(0, num_rows)

    def take(self, indices: object) -> pa.Table:
        return self.to_table().take(indices)


class TableDataset(ds.Dataset):  # type: ignore[misc]  # pyarrow has no type annotations.
    """Options that only tune pyarrow's own readers, such as `use_threads`, are accepted and ignored."""

    def __init__(self, parts: Parts, selection: Selection, filter: pc.Expression | None = None) -> None:
        self._parts, self._selection, self._filter = parts, selection, filter

    def __reduce__(self) -> tuple[type["TableDataset"], tuple[object, ...]]:
        return TableDataset, (self._parts, self._selection, self._filter)

    @property
    def schema(self) -> pa.Schema:
        return schema_of(self._parts, self._parts.fields)

    @property
    def partition_expression(self) -> pc.Expression:
        return pc.scalar(True)

    def filter(self, expression: pc.Expression) -> "TableDataset":
        return TableDataset(self._parts, self._selection, self._and(expression))

    def _and(self, other: pc.Expression | None) -> pc.Expression | None:
        return other if self._filter is None else self._filter if other is None else self._filter & other

    def scanner(self, columns: Projection = None, filter: pc.Expression | None = None, **tuning: Any) -> TableScanner:
        return TableScanner(self._parts, self._selection, columns, self._and(filter))

    def to_batches(self, *arguments: Any, **options: Any) -> Iterator[pa.RecordBatch]:
        return self.scanner(*arguments, **options).to_batches()

    def to_table(self, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).to_table()

    def head(self, num_rows: int, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).head(num_rows)

    def take(self, indices: object, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).take(indices)

    def count_rows(self, filter: pc.Expression | None = None, **tuning: Any) -> int:
        return self.scanner(filter=filter).count_rows()

    def _needs_memory(self, *arguments: object, **options: object) -> NoReturn:
        raise NotImplementedError("a tsv2h5 dataset can only be scanned: use pyarrow.dataset.dataset(it.to_table())")

    get_fragments = replace_schema = sort_by = join = join_asof = _needs_memory
