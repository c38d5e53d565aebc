"""Which of its files' rows a table has. A row's *position* is its number in that table.

Each selection picks from a parent, so a view of a view is a chain that ends in all the rows.
"""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .randomness import permutation
from .rows import Flags, Rows, as_array, cut_evenly, picked
from .source import Integers

# A mask keeps a running count for each group of this many bits.
GROUP_BITS = 512
# A split is drawn for this many rows at a time, which bounds its memory.
DRAWN_AT_ONCE = 1 << 16
BITS_SET = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(axis=1, dtype=np.uint8)

Bits = NDArray[np.uint8]


class Selection(ABC):
    count: int
    # Whether the rows come in the files' order.
    is_ascending: bool

    @abstractmethod
    def rows_at(self, positions: Rows) -> Rows:
        """The rows' numbers across all the files."""

    def in_file_order(self) -> "Selection":
        if self.is_ascending:
            return self
        rows = np.sort(as_array(self.rows_at(range(self.count))))
        return Listed(AllRows(int(rows[-1]) + 1), rows) if len(rows) else AllRows(0)


class AllRows(Selection):
    is_ascending = True

    def __init__(self, count: int) -> None:
        self.count = count

    def rows_at(self, positions: Rows) -> Rows:
        return positions


class Listed(Selection):
    """The parent's rows at these positions, which may come in any order and repeat."""

    def __init__(self, parent: Selection, positions: Rows) -> None:
        self._parent, self._positions, self.count = parent, positions, len(positions)
        is_sorted = isinstance(positions, range) or bool((positions[1:] >= positions[:-1]).all())
        self.is_ascending = parent.is_ascending and is_sorted

    def rows_at(self, positions: Rows) -> Rows:
        return self._parent.rows_at(picked(self._positions, positions))


class Masked(Selection):
    """Some of the parent's rows, in its order, at a bit for each. It pickles as what the bits are made from."""

    def __init__(self, parent: Selection) -> None:
        self._parent, self.is_ascending = parent, parent.is_ascending

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_groups"}

    @abstractmethod
    def _make_bits(self) -> Bits:
        """A bit for each of the parent's rows, as `numpy.packbits` gives them."""

    @cached_property
    def _groups(self) -> tuple[Bits, Integers]:
        """Each group's bits; and how many are set before each group, and last in all."""
        bits = self._make_bits()
        groups = np.pad(bits, (0, -len(bits) % (GROUP_BITS // 8))).reshape(-1, GROUP_BITS // 8)
        return groups, np.r_[0, np.cumsum(BITS_SET[groups].sum(axis=1, dtype=np.int64))]

    def _count_bits(self) -> int:
        return int(self._groups[1][-1])

    def rows_at(self, positions: Rows) -> Rows:
        groups, before = self._groups
        wanted = as_array(positions)
        owners = np.searchsorted(before, wanted, side="right") - 1
        distinct, slots = np.unique(owners, return_inverse=True)
        set_bits = np.flatnonzero(np.unpackbits(groups[distinct]))
        firsts = np.searchsorted(set_bits, np.arange(len(distinct)) * GROUP_BITS)
        within = set_bits[firsts[slots] + wanted - before[owners]] % GROUP_BITS
        return self._parent.rows_at((owners * GROUP_BITS + within).astype(np.int64, copy=False))


class GivenMask(Masked):
    def __init__(self, parent: Selection, mask: Flags) -> None:
        super().__init__(parent)
        self._deflated, self.count = zlib.compress(np.packbits(mask).tobytes(), 1), int(np.count_nonzero(mask))

    def _make_bits(self) -> Bits:
        return np.frombuffer(zlib.decompress(self._deflated), np.uint8)


class Drawn(Masked):
    """One side of a random split. Each stretch of the parent gives its share of the drawn rows."""

    def __init__(self, parent: Selection, drawn: int, seed: int, *, is_rest: bool) -> None:
        super().__init__(parent)
        self._drawn, self._seed, self._is_rest = drawn, seed, is_rest
        self.count = parent.count - drawn if is_rest else drawn

    def _make_bits(self) -> Bits:
        total = self._parent.count

        def draw(stretch: range) -> Flags:
            share = stretch.stop * self._drawn // total - stretch.start * self._drawn // total
            is_drawn = permutation(len(stretch), (self._seed,), (stretch.start,)) < share
            return ~is_drawn if self._is_rest else is_drawn

        return _packed(map(draw, cut_evenly(range(total), DRAWN_AT_ONCE)))


def _packed(stretches: Iterable[Flags]) -> Bits:
    return np.concatenate([np.empty(0, np.uint8), *map(np.packbits, stretches)])


def subset_of(parent: Selection, positions: Rows) -> Selection:
    """Chooses the smaller form: a list takes 64 bits for each of its rows, and a mask one for each of the parent's."""
    if isinstance(positions, range) or 64 * len(positions) <= parent.count or (positions[1:] <= positions[:-1]).any():
        return Listed(parent, positions)
    mask = np.zeros(parent.count, bool)
    mask[positions] = True
    return GivenMask(parent, mask)
