"""Gives cells in forms that PyTorch's DataLoader takes with no `collate_fn`. It never imports torch."""

import sys
from collections.abc import Sequence

import numpy as np

from .encodings import Cells
from .encodings.time import TimeColumn
from .gaps import masked_safely


class Times(np.ndarray[tuple[int, ...], np.dtype[np.datetime64]]):
    """An array of datetime64. A DataLoader passes it on, where it would fail to make a tensor of a plain one."""


def for_training(cells: Cells) -> Cells:
    """Gaps are NaN, with no mask. Integers with gaps that a float might round are text, as in the default layout."""
    cells = masked_safely(cells)
    if isinstance(cells, np.ma.MaskedArray):
        if cells.dtype.hasobject and cells.ndim == 1:
            return ["" if cell is None else str(cell) for cell in cells.tolist()]
        return np.asarray(cells)
    return cells.view(Times) if isinstance(cells, np.ndarray) and cells.dtype.kind == "M" else cells


def teach_torch() -> None:
    """Adds the scalars that PyTorch cannot collate to the table that it keeps for that purpose."""
    module = sys.modules.get("torch.utils.data._utils.collate")
    collate_functions = getattr(module, "default_collate_fn_map", {})
    collate_functions.setdefault(np.datetime64, _collate_times)
    collate_functions.setdefault(np.uint64, _collate_unsigned)


def _collate_times(cells: Sequence[np.datetime64], **options: object) -> Cells:
    return for_training(TimeColumn.join([np.array([cell]) for cell in cells]))


def _collate_unsigned(cells: Sequence[np.uint64], **options: object) -> object:
    return sys.modules["torch"].from_numpy(np.array(cells))
