"""Reads the HDF5 files that tsv2h5 writes as one table, fast enough to train from.

>>> pairs = tsv2h5.open("out/C4_200M.h5-*")
>>> pairs[123_456_789]
{'input': '…', 'labels': '…'}
"""

from .batches import Batches
from .errors import DamagedFileError, FormatError, MissingColumnsWarning, SlowReadWarning
from .skipped_lines import SkippedLine
from .table import Table
from .table import open_table as open

__all__ = [
    "Batches",
    "DamagedFileError",
    "FormatError",
    "MissingColumnsWarning",
    "SkippedLine",
    "SlowReadWarning",
    "Table",
    "open",
]
