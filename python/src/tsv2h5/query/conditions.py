"""A filter as far as it helps to skip rows: each condition says in which zones a row may satisfy it.

It errs only towards reading a zone. The engine's own filter decides each row, and the engine also compares a constant
with the bounds, so its rules for types, units and time zones hold in both.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa

from ..arrow import from_cells
from ..bounds import Bounds
from ..encodings import ColumnType
from ..rows import Flags

# By Arrow's names: what each comparison becomes when its two sides change places.
MIRRORED = {
    "less": "greater",
    "less_equal": "greater_equal",
    "greater": "less",
    "greater_equal": "less_equal",
    "equal": "equal",
    "not_equal": "not_equal",
}

# For the columns that have bounds, which all have the same zones.
Known = Mapping[str, tuple[ColumnType, Bounds]]
ANY_ZONE: Flags = np.ones(1, bool)


class Condition(ABC):
    @abstractmethod
    def may_hold(self, known: Known) -> Flags:
        """A flag for each zone, or one for them all."""

    @abstractmethod
    def negated(self) -> "Condition":
        """The condition that a row makes this one false, which a null does not."""

    @abstractmethod
    def columns(self) -> Iterator[str]: ...


class Unknown(Condition):
    def may_hold(self, known: Known) -> Flags:
        return ANY_ZONE

    def negated(self) -> Condition:
        return self

    def columns(self) -> Iterator[str]:
        return iter(())


@dataclass(frozen=True)
class Combined(Condition):
    parts: Sequence[Condition]
    needs_all: bool

    def may_hold(self, known: Known) -> Flags:
        return reduce(np.logical_and if self.needs_all else np.logical_or, [own.may_hold(known) for own in self.parts])

    def negated(self) -> Condition:
        return Combined([part.negated() for part in self.parts], not self.needs_all)

    def columns(self) -> Iterator[str]:
        return (name for part in self.parts for name in part.columns())


@dataclass(frozen=True, kw_only=True)
class OnColumn(Condition):
    column: str
    is_negated: bool = False

    @abstractmethod
    def _may_hold_within(self, bounds: Bounds, least: pa.Array, greatest: pa.Array) -> Flags: ...

    def may_hold(self, known: Known) -> Flags:
        if self.column not in known:
            return ANY_ZONE
        column_type, bounds = known[self.column]
        try:
            least, greatest = from_cells(column_type, bounds.least), from_cells(column_type, bounds.greatest)
            return ~bounds.is_known | self._may_hold_within(bounds, least, greatest)
        except (pa.ArrowException, OverflowError):
            # If the filter is wrong, applying it to the rows says so.
            return ANY_ZONE

    def negated(self) -> Condition:
        return replace(self, is_negated=not self.is_negated)

    def columns(self) -> Iterator[str]:
        yield self.column


@dataclass(frozen=True, kw_only=True)
class IsGap(OnColumn):
    def _may_hold_within(self, bounds: Bounds, least: pa.Array, greatest: pa.Array) -> Flags:
        return bounds.may_have_values if self.is_negated else bounds.may_have_gaps


@dataclass(frozen=True, kw_only=True)
class Comparison(OnColumn):
    operator: str
    # Compares values with the constant by one of the operators. It gives null where it cannot tell.
    compare: Callable[[str, pa.Array], pa.Array]

    def _may_hold_within(self, bounds: Bounds, least: pa.Array, greatest: pa.Array) -> Flags:
        def gives(operator: str, values: pa.Array, outcome: bool) -> Flags:
            outcomes: Flags = self.compare(operator, values).fill_null(outcome).to_numpy(zero_copy_only=False)
            return outcomes if outcome else ~outcomes

        if self.operator == ("not_equal" if self.is_negated else "equal"):
            may_hold = gives("less_equal", least, True) & gives("greater_equal", greatest, True)
        else:
            # If any value between the bounds passes, one of the bounds does.
            outcome = not self.is_negated
            may_hold = gives(self.operator, least, outcome) | gives(self.operator, greatest, outcome)
        return may_hold & bounds.may_have_values


@dataclass(frozen=True, kw_only=True)
class IsIn(OnColumn):
    members: pa.Array

    def _may_hold_within(self, bounds: Bounds, least: pa.Array, greatest: pa.Array) -> Flags:
        if not _means_the_same(self.members.type, least.type):
            return ANY_ZONE
        members, low, high = (
            each.to_numpy(zero_copy_only=False) for each in (self.members.drop_null().cast(least.type), least, greatest)
        )
        members = np.sort(members)
        has_member: Flags = np.searchsorted(members, low) < np.searchsorted(members, high, side="right")
        if self.is_negated:
            # A zone whose bounds are both 0.0 may hold -0.0, which a set tells apart.
            is_one_member: Flags = has_member & (low == high) & (not pa.types.is_floating(least.type))
            return ~is_one_member | bounds.may_have_gaps
        may_hold = has_member & bounds.may_have_values
        return may_hold | bounds.may_have_gaps if self.members.null_count else may_hold


def _means_the_same(given: pa.DataType, own: pa.DataType) -> bool:
    """Whether a cast from one to the other either fails or gives a value that every engine finds equal."""
    if pa.types.is_timestamp(given) and pa.types.is_timestamp(own):
        return (given.tz is None) == (own.tz is None)
    is_text = own == pa.large_string() and given == pa.string()
    return bool(given == own or is_text or (pa.types.is_integer(given) and pa.types.is_integer(own)))
