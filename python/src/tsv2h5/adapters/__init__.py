"""Columns that give the type of a whole table, where one of its files stores another type, or nothing."""

from .adapter import MisfitError
from .constant import ConstantColumn
from .reordered import ReorderedMatrix
from .unitless import UnitlessColumn
from .untyped import UntypedColumn, may_be_untyped
from .widened import widened

__all__ = [
    "ConstantColumn",
    "MisfitError",
    "ReorderedMatrix",
    "UnitlessColumn",
    "UntypedColumn",
    "may_be_untyped",
    "widened",
]
