"""One epoch of a table for one rank, in batches.

The table is cut into blocks of neighbouring rows, and the blocks are shuffled. Each rank takes an equal stretch of that
order, and cuts it into windows of a whole number of batches. A window is read at once, and its rows are shuffled.
So any batch follows from its number alone: nothing before it has to be read.
"""

import operator
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from . import reading
from .collating import for_training
from .encodings import TextType
from .parts import Parts
from .randomness import permutation
from .reading import Columns, pick, read_rows
from .selections import AllRows, Selection
from .shared_integers import SharedIntegers
from .source import Integers

# The rows of a window's blocks are shuffled together. It has as many as fit these bytes, within these limits.
WINDOW_BYTES = 128 << 20
FEWEST_WINDOW_BLOCKS, MOST_WINDOW_BLOCKS = 4, 64
# A remote block is at least this many times as long as a local one, so that it is worth its requests.
REMOTE_BLOCK_FACTOR = 16


def _usual_block_rows(parts: Parts) -> int:
    """A remote block also covers a compressed chunk, which would otherwise be fetched again for each of its blocks."""
    local = reading.block_rows(parts)
    if not parts.is_remote:
        return local
    longest = int(np.argmax(parts.rows))
    return max(REMOTE_BLOCK_FACTOR * local, *(column.inflated_rows for column in parts.columns(longest).values()))


def _window_blocks(parts: Parts, block_rows: int) -> int:
    if block_rows <= reading.block_rows(parts):
        return MOST_WINDOW_BLOCKS
    # A category's cells share their strings, so each takes only a reference.
    row_bytes = sum(
        8 if field.type == TextType(is_category=True) else field.row_bytes for field in parts.fields.values()
    )
    return min(max(FEWEST_WINDOW_BLOCKS, WINDOW_BYTES // max(1, block_rows * row_bytes)), MOST_WINDOW_BLOCKS)


class Batches:
    """What `Table.batches` gives: a sequence of batches, each a dict of columns. It is read fastest in order."""

    def __init__(
        self,
        parts: Parts,
        selection: Selection,
        batch_size: int,
        *,
        shuffle: bool,
        seed: int,
        epoch: int,
        rank: int,
        world_size: int,
        start: int,
        drop_last: bool,
        workers: int,
        block_rows: int | None,
    ) -> None:
        block_rows = _usual_block_rows(parts) if block_rows is None else block_rows
        counts = {"batch_size": batch_size, "world_size": world_size, "workers": workers, "block_rows": block_rows}
        for name, value in counts.items():
            if operator.index(value) < 1:
                raise ValueError(f"{name} must be 1 or more, not {value}")
        if not 0 <= operator.index(rank) < world_size:
            raise ValueError(f"rank must be from 0 to {world_size - 1} where world_size is {world_size}, not {rank}")
        self._parts, self._selection = parts, selection.in_file_order() if shuffle else selection
        self._batch_size, self._block_rows = batch_size, block_rows
        self._shuffle, self._seed, self._rank = shuffle, seed, rank
        # With the epoch, these fix every rank's batches.
        self._arguments = {**counts, "shuffle": shuffle, "seed": seed, "drop_last": drop_last, "rows": selection.count}

        share = selection.count // world_size
        self._first_row = rank * share
        self._rows = share - share % batch_size if drop_last else share
        self._batches = -(-self._rows // batch_size)
        if shuffle:
            self._workers, window_rows = workers, block_rows * _window_blocks(parts, block_rows)
        else:
            # Batches stay in the table's order, so a worker has no use for the rows that follow its batch.
            self._workers, window_rows = 1, block_rows if workers == 1 else batch_size
        self._window_batches = -(-window_rows // batch_size)
        # Two workers both read a window that they share. That is cheap only where blocks are short.
        self._shares_windows = block_rows <= reading.BLOCK_ROWS
        # The last window that each worker's batches came from: its epoch and batches, its cells, and its rows' order.
        self._windows: dict[int, tuple[tuple[int, range], Columns, Integers]] = {}
        # By epoch, for the last one only.
        self._block_orders: dict[int, tuple[Integers, Integers]] = {}
        self._epoch_and_start = SharedIntegers([0, 0])
        self._move_to(epoch, start)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_windows": {}, "_block_orders": {}}

    def __len__(self) -> int:
        return self._batches - self._epoch_and_start.get()[1]

    def __iter__(self) -> Iterator[Columns]:
        try:
            for number in range(len(self)):
                batch = self[number]
                self._done = number + 1
                yield batch
        finally:
            self._windows.clear()

    def __getitem__(self, number: int) -> Columns:
        epoch, start = self._epoch_and_start.get()
        count = self._batches - start
        if not -count <= number < count:
            raise IndexError(f"there is no batch {number} among {count}")
        # A DataLoader deals batches to its workers in turn. Each worker's batches are one stretch of the rank's.
        turn, worker = divmod(start + number % count, self._workers)
        least, with_one_more = divmod(self._batches, self._workers)
        first, end = (each * least + min(each, with_one_more) for each in (worker, worker + 1))
        stretch = range(self._batches) if self._shares_windows else range(first, end)
        place = first + turn - stretch.start
        within = place % self._window_batches
        window = stretch[place - within : place - within + self._window_batches]

        held = self._windows.get(worker)
        if held is None or held[0] != (epoch, window):
            held = self._windows[worker] = (epoch, window), *self._read_window(epoch, window)
        _, columns, order = held
        batch = pick(self._parts, columns, order[within * self._batch_size : (within + 1) * self._batch_size])
        return {name: for_training(cells) for name, cells in batch.items()}

    def set_epoch(self, epoch: int) -> None:
        """Goes to the start of another epoch. The current epoch is left as it is, so a resumed one stays resumed."""
        if epoch != self._epoch_and_start.get()[0]:
            self._move_to(epoch, 0)

    def state_dict(self, done: int | None = None) -> dict[str, int]:
        """Where the epoch has got to, for `load_state_dict`. It is the same for every rank.

        Iterating counts the batches. A DataLoader reads ahead in other processes, so with one give `done`: how many
        batches the loop has taken from it.
        """
        epoch, start = self._epoch_and_start.get()
        done = self._done if done is None else done
        if not 0 <= operator.index(done) <= len(self):
            raise ValueError(f"done must be from 0 to {len(self)}, not {done}")
        return {name: int(value) for name, value in {**self._arguments, "epoch": epoch, "start": start + done}.items()}

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        """Resumes after the last batch that was done, without reading those before it."""
        for name, own in self._arguments.items():
            if state[name] != own:
                raise ValueError(f"the state is of batches whose {name} is {state[name]}, and here it is {int(own)}")
        self._move_to(state["epoch"], state["start"])

    def _move_to(self, epoch: int, start: int) -> None:
        if self._shuffle and min(operator.index(self._seed), operator.index(epoch)) < 0:
            raise ValueError("seed and epoch must be 0 or more")
        if not 0 <= operator.index(start) <= self._batches:
            raise ValueError(f"start must be from 0 to {self._batches}, the batches in an epoch, not {start}")
        self._epoch_and_start.set([epoch, start])
        self._done = 0

    def _read_window(self, epoch: int, batches: range) -> tuple[Columns, Integers]:
        first, end = (self._first_row + min(self._rows, at * self._batch_size) for at in (batches.start, batches.stop))
        spans = sorted(self._spans(epoch, first, end), key=lambda span: span.start)
        columns = read_rows(self._parts, [self._selection.rows_at(span) for span in spans])
        number = batches.start // self._window_batches if self._shares_windows else batches.start
        return columns, self._order(epoch, end - first, self._rank, number)

    def _spans(self, epoch: int, first: int, end: int) -> Iterator[range]:
        """The ranges of the table that make up this stretch of the epoch's order."""
        if not self._shuffle:
            yield range(first, end)
            return
        table_starts, epoch_starts = self._blocks(epoch)
        block = int(np.searchsorted(epoch_starts, first, side="right")) - 1
        while first < end:
            start = int(table_starts[block] + first - epoch_starts[block])
            count = min(end, int(epoch_starts[block + 1])) - first
            yield range(start, start + count)
            first, block = first + count, block + 1

    def _blocks(self, epoch: int) -> tuple[Integers, Integers]:
        """For each block in the epoch's order, where it starts in the table, and where in that order."""
        if epoch not in self._block_orders:
            edges = self._parts.starts if isinstance(self._selection, AllRows) else [0, self._selection.count]
            starts = np.concatenate([np.arange(a, b, self._block_rows, dtype=np.int64) for a, b in pairwise(edges)])
            lengths = np.diff(starts, append=edges[-1])
            order = self._order(epoch, len(starts))
            self._block_orders = {epoch: (starts[order], np.r_[0, np.cumsum(lengths[order])])}
        return self._block_orders[epoch]

    def _order(self, epoch: int, count: int, *purpose: int) -> Integers:
        return permutation(count, (self._seed, epoch), purpose) if self._shuffle else np.arange(count, dtype=np.int64)
