"""Reads a dataset's chunks without the HDF5 library, once h5py has said where they are."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass

import h5py
import numpy as np

from .arrays import Array, Values
from .source import ByteRanges, Bytes, Integers, Source

SHUFFLE, DEFLATE = h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE
KNOWN_FILTERS = ((), (DEFLATE,), (SHUFFLE, DEFLATE))


@dataclass(frozen=True)
class Chunks:
    """Where a dataset's chunks are, in the order of their rows. A contiguous dataset counts as one chunk."""

    rows_each: int
    addresses: Integers
    stored_bytes: Integers
    filters: tuple[int, ...] = ()


def locate_chunks(source: Source, dataset: h5py.Dataset) -> Chunks | None:
    """Gives None unless each row lies whole in a chunk that has been written, with no filter but gzip and shuffle."""
    rows, *row_shape = dataset.shape
    if dataset.chunks is None:
        address = dataset.id.get_offset()
        if address is None or rows == 0:
            return None
        return Chunks(rows, np.array([address], np.int64), np.array([dataset.id.get_storage_size()], np.int64))

    properties = dataset.id.get_create_plist()
    filters = tuple(properties.get_filter(at)[0] for at in range(properties.get_nfilters()))
    rows_each, *chunk_row_shape = dataset.chunks
    # h5py has chunk_iter only where its HDF5 is 1.10.10, 1.12.3 or later.
    if filters not in KNOWN_FILTERS or chunk_row_shape != row_shape or not hasattr(dataset.id, "chunk_iter"):
        return None
    found = array("Q")
    dataset.id.chunk_iter(
        lambda chunk: found.extend((chunk.chunk_offset[0], chunk.filter_mask, chunk.byte_offset, chunk.size))
    )
    first_rows, skipped_filters, addresses, stored_bytes = np.frombuffer(found, np.int64).reshape(-1, 4).T
    if (np.diff(first_rows) <= 0).any() or not _lie_apart(addresses, stored_bytes, source.size):
        raise source.damaged(f"the chunk index of {dataset.name!r} is broken")
    if rows == 0 or skipped_filters.any() or len(first_rows) != -(-rows // rows_each):
        return None
    if not np.array_equal(first_rows, np.arange(0, rows, rows_each)):
        return None
    return Chunks(rows_each, addresses.copy(), stored_bytes.copy(), filters)


def _lie_apart(addresses: Integers, sizes: Integers, file_size: int) -> bool:
    """Whether these ranges lie within the file, after its first byte, and do not overlap."""
    order = np.argsort(addresses)
    return bool((np.r_[1, (addresses + sizes)[order]] <= np.r_[addresses[order], file_size]).all())


def rows_at_every_byte(buffer: Bytes, dtype: np.dtype[np.generic], row_shape: tuple[int, ...] = ()) -> Values:
    """A view of the buffer whose item `n` is the row that starts at byte `n`, so that addresses can index it."""
    row = np.empty(row_shape, dtype)
    return np.ndarray((max(0, len(buffer) - row.nbytes + 1), *row_shape), dtype, buffer, strides=(1, *row.strides))


class ChunkedArray(Array):
    """Chunks with no filter, whose rows are read where they lie."""

    def __init__(self, source: Source, dataset: h5py.Dataset, dtype: np.dtype[np.generic], chunks: Chunks) -> None:
        super().__init__(source, dataset, dtype)
        self.chunks = chunks
        if not chunks.filters and (chunks.stored_bytes != chunks.rows_each * self.row_bytes).any():
            raise source.damaged(f"a chunk of {self.path!r} has the wrong length")

    def _gather(self, rows: Integers, counts: Integers | int) -> tuple[Bytes, Integers]:
        """Gives a buffer with these runs of rows, each within one chunk, and where each starts in it."""
        chunk, within = np.divmod(rows, self.chunks.rows_each)
        return self.source.gather(self.chunks.addresses[chunk] + within * self.row_bytes, counts * self.row_bytes)

    def byte_ranges(self, rows: range) -> ByteRanges:
        firsts, counts = cut_at_multiples(np.array([rows.start]), np.array([rows.stop]), self.chunks.rows_each)
        chunk, within = np.divmod(firsts, self.chunks.rows_each)
        return self.chunks.addresses[chunk] + within * self.row_bytes, counts * self.row_bytes

    def take(self, rows: Integers) -> Values:
        buffer, positions = self._gather(rows, 1)
        return rows_at_every_byte(buffer, self.dtype, self.row_shape)[positions]

    def read_ranges(self, starts: Integers, stops: Integers) -> Values:
        run_starts, counts = cut_at_multiples(starts, stops, self.chunks.rows_each)
        buffer, positions = self._gather(run_starts, counts)
        view, ends = memoryview(buffer), positions + counts * self.row_bytes
        joined = bytearray().join([view[a:b] for a, b in zip(positions.tolist(), ends.tolist(), strict=True)])
        return np.frombuffer(joined, self.dtype).reshape(-1, *self.row_shape)

    def row_reader(self) -> Callable[[int], object]:
        mapped = self.source.mapped
        if mapped is None:
            return super().row_reader()
        view = rows_at_every_byte(mapped, self.dtype, self.row_shape)
        addresses, rows_each, row_bytes = self.chunks.addresses.data, self.chunks.rows_each, self.row_bytes

        def read_row(row: int) -> Values:
            values: Values = view[addresses[row // rows_each] + row % rows_each * row_bytes]
            return values

        return (lambda row: read_row(row).copy()) if self.row_shape else read_row

    def bytes_reader(self) -> Callable[[int, int], bytes]:
        mapped, read_across_chunks = self.source.mapped, super().bytes_reader()
        if mapped is None:
            return read_across_chunks
        addresses, rows_each, row_bytes = self.chunks.addresses.data, self.chunks.rows_each, self.row_bytes

        def read_bytes(start: int, stop: int) -> bytes:
            within = start % rows_each
            if not 0 < stop - start <= rows_each - within:
                return read_across_chunks(start, stop)
            address = addresses[start // rows_each] + within * row_bytes
            return mapped[address : address + (stop - start) * row_bytes]

        return read_bytes


def cut_at_multiples(starts: Integers, stops: Integers, step: int) -> tuple[Integers, Integers]:
    """Cuts ranges wherever they cross a multiple of `step`. Gives each piece's start and length, and no empty piece."""
    pieces = np.where(stops > starts, (stops - 1) // step - starts // step + 1, 0)
    owner = np.repeat(np.arange(len(starts)), pieces)
    nth_of_owner = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
    floors = (starts[owner] // step + nth_of_owner) * step
    piece_starts = np.maximum(floors, starts[owner])
    return piece_starts, np.minimum(floors + step, stops[owner]) - piece_starts
