"""The engine behind `xarray.open_dataset(files, engine="tsv2h5")`. It has every column, and reads rows on demand."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from .arrays import Values
from .encodings import NumberType, TimeType
from .encodings.time import check_reach
from .gaps import masked_safely
from .parts import Parts
from .reading import read_rows
from .rows import Rows
from .source import Source
from .table import open_table
from .units import as_attributes

ROW = "row"


class Engine(BackendEntrypoint):
    description = "Opens outputs of tsv2h5, or folders of them, as one table"
    open_dataset_parameters = ("filename_or_obj", "drop_variables", "columns", "partitions", "source_column")

    def open_dataset(
        self, filename_or_obj: Any, *, drop_variables: str | Iterable[str] | None = None, **options: Any
    ) -> xr.Dataset:
        """`options` are those of `tsv2h5.open`."""
        parts = open_table(filename_or_obj, **options)._parts
        dropped = {drop_variables} if isinstance(drop_variables, str) else set(drop_variables or ())
        variables, labels = {}, {}
        for name, field in parts.fields.items():
            if name in dropped:
                continue
            cells = ColumnArray(Parts(parts.sources, parts.rows, {name: field}))
            dimensions = (ROW, f"{name}_columns")[: len(cells.shape)]
            if len(dimensions) > 1 and (names := parts.columns(0, [name])[name].labels):
                labels[dimensions[1]] = np.array(names, object)
            attributes = as_attributes(field.units)
            variables[name] = xr.Variable(dimensions, indexing.LazilyIndexedArray(cells), attributes)
        dataset = xr.Dataset(variables, labels)
        dataset.set_close(partial(_release, parts.sources))
        return dataset


def _release(sources: Iterable[Source]) -> None:
    for source in sources:
        source.release()


class ColumnArray(BackendArray):
    """The one column of some parts. xarray has no masks, so integers and booleans with gaps are floats, with NaN."""

    shape: tuple[int, ...]

    def __init__(self, parts: Parts) -> None:
        self._parts, (field,) = parts, parts.fields.values()
        self.shape, self.dtype = (parts.starts[-1],), np.dtype(object)
        if isinstance(field.type, NumberType):
            self.shape += field.type.row_shape
            self.dtype = np.dtype(np.float64) if field.type.is_nullable else field.type.dtype
        elif isinstance(field.type, TimeType):
            # xarray has no longer unit than seconds.
            self.dtype = np.result_type(field.type.dtype, "datetime64[s]")

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER_1VECTOR, self._read)

    def _read(self, key: tuple[Any, ...]) -> Values:
        first, *others = key
        rows: Rows
        if isinstance(first, slice):
            span = range(self.shape[0])[first]
            rows = range(span.start, span.start + len(span)) if span.step == 1 else np.array(span, np.int64)
        else:
            rows = np.array(first, np.int64, ndmin=1)
        ((name, cells),) = read_rows(self._parts, [rows]).items()
        values = np.array(cells, object) if isinstance(cells, list) else np.asarray(masked_safely(cells))
        if values.dtype.hasobject and not self.dtype.hasobject:
            raise OverflowError(f"{name!r} has gaps, and integers that xarray's floats would round: use to_pandas")
        if self.dtype.kind == "M":
            check_reach(values, self.dtype)
        values = values.astype(self.dtype, copy=False)[(slice(None), *others)]
        return values[0, ...] if isinstance(first, int | np.integer) else values
