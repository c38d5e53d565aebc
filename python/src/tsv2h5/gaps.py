"""How integers and booleans with gaps are handed out, so that no library can take a gap for a number.

Inside this package they are masked arrays with 0 under the mask. torch, polars and `numpy.asarray` drop a mask without
a word, so users get floats with NaN, as the default layout stores such a column.
"""

import numpy as np

from .adapters.widened import LARGEST_SAFE_INTEGER
from .encodings import Cells


def masked_safely(cells: Cells) -> Cells:
    """Keeps the mask, with NaN under it. Integers that a float might round stay exact as objects, with None."""
    if not isinstance(cells, np.ma.MaskedArray):
        return cells
    gaps, values = np.ma.getmaskarray(cells), cells.data.astype(np.float64)
    if cells.dtype.itemsize == 8 and np.abs(values).max(initial=0) >= LARGEST_SAFE_INTEGER:
        return np.ma.MaskedArray(np.where(gaps, np.array(None), cells.data.astype(object)), gaps)
    values[gaps] = np.nan
    return np.ma.MaskedArray(values, gaps)
