"""Reads chunks under gzip, which are inflated whole. Inflating lets other threads run."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

import h5py
import numpy as np
from isal import igzip_lib

from .arrays import Values
from .bounds import Bounds
from .chunk_bounds import read_bounds
from .chunks import SHUFFLE, ChunkedArray, Chunks, cut_at_multiples
from .rows import cut_evenly
from .source import ByteRanges, Integers, Source

# Enough for rows that are read in order, where a cell may straddle two chunks.
INFLATED_CHUNKS_KEPT = 2
# A range of rows is read in pieces, many of which lie in one long chunk. All datasets share the chunks kept for this.
SHARED_CHUNKS_KEPT = 128
LARGEST_SHARED_CHUNK = 512 << 10


class DeflatedArray(ChunkedArray):
    def __init__(self, source: Source, dataset: h5py.Dataset, dtype: np.dtype[np.generic], chunks: Chunks) -> None:
        super().__init__(source, dataset, dtype, chunks)
        self.inflated_rows = chunks.rows_each
        self._chunk_bytes = chunks.rows_each * self.row_bytes
        self._bounds_attribute = None if self.row_shape else dataset.attrs.get("chunk_bounds")

    @cached_property
    def bounds(self) -> Bounds | None:
        return read_bounds(self, self._bounds_attribute) if isinstance(self._bounds_attribute, str) else None

    def byte_ranges(self, rows: range) -> ByteRanges:
        chunks = slice(rows.start // self.chunks.rows_each, -(-rows.stop // self.chunks.rows_each))
        return self.chunks.addresses[chunks], self.chunks.stored_bytes[chunks]

    def take(self, rows: Integers) -> Values:
        taken = self._empty(len(rows))
        chunks, within = np.divmod(rows, self.chunks.rows_each)
        for first, end, chunk in self._runs_in(chunks, len(rows)):
            taken[first:end] = chunk[within[first:end]]
        return taken

    def read(self, start: int, stop: int) -> Values:
        rows_each = self.chunks.rows_each
        joined, runs = self._empty(stop - start), cut_evenly(range(start, stop), rows_each)
        if len(runs) == 1 and self._is_shared(stop - start):
            joined[:] = _shared_chunk(self, start // rows_each)[start % rows_each :][: stop - start]
            return joined
        chunks = np.array([run.start // rows_each for run in runs], np.int64)
        for run, stored in zip(runs, self._stored(chunks), strict=True):
            self._inflate_into(joined[run.start - start : run.stop - start], stored, run.start % rows_each)
        return joined

    def read_ranges(self, starts: Integers, stops: Integers) -> Values:
        run_starts, counts = cut_at_multiples(starts, stops, self.chunks.rows_each)
        chunks, within = np.divmod(run_starts, self.chunks.rows_each)
        runs = list(zip(within.tolist(), counts.tolist(), strict=True))
        joined, filled = self._empty(int(counts.sum())), 0
        for first, end, chunk in self._runs_in(chunks, len(joined)):
            for start, count in runs[first:end]:
                joined[filled : filled + count] = chunk[start : start + count]
                filled += count
        return joined

    def _runs_in(self, chunks: Integers, rows_wanted: int) -> Iterator[tuple[int, int, Values]]:
        """Where each run of equal chunk numbers starts and ends, with that chunk's rows."""
        firsts = np.flatnonzero(np.diff(chunks, prepend=-1))
        if len(firsts) == 1 and self._is_shared(rows_wanted):
            yield 0, len(chunks), _shared_chunk(self, int(chunks[0]))
            return
        cuts = pairwise([*firsts.tolist(), len(chunks)])
        for (first, end), chunk in zip(cuts, self.inflate(chunks[firsts]), strict=True):
            yield first, end, chunk

    def _is_shared(self, rows_wanted: int) -> bool:
        """Whether a read within one chunk should keep it for the reads that follow."""
        return rows_wanted < self.chunks.rows_each and self._chunk_bytes <= LARGEST_SHARED_CHUNK

    def _empty(self, rows: int) -> Values:
        return np.empty((rows, *self.row_shape), self.dtype)

    def inflate(self, chunks: Integers) -> Iterator[Values]:
        for stored in self._stored(chunks):
            yield self._inflate_into(self._empty(self.chunks.rows_each), stored, 0)

    def _stored(self, chunks: Integers) -> list[memoryview]:
        sizes = self.chunks.stored_bytes[chunks]
        buffer, positions = self.source.gather(self.chunks.addresses[chunks], sizes)
        return [memoryview(buffer)[at : at + size] for at, size in zip(positions.tolist(), sizes.tolist(), strict=True)]

    def _inflate_into(self, target: Values, stored: memoryview, first_row: int) -> Values:
        """Fills the target with a chunk's rows, from this one on."""
        inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
        try:
            inflated = np.frombuffer(inflater.decompress(stored, self._chunk_bytes + 1), np.uint8)
        except igzip_lib.IsalError as error:  # type: ignore[misc]  # Its stub calls the class an instance.
            raise self.source.damaged(f"a compressed chunk of {self.path!r} is broken") from error
        if len(inflated) != self._chunk_bytes or not inflater.eof:
            raise self.source.damaged(f"a compressed chunk of {self.path!r} has the wrong length")
        elements, size = target.reshape(-1), self.dtype.itemsize
        wanted = slice(first := first_row * self.row_bytes // size, first + len(elements))
        if SHUFFLE in self.chunks.filters and size > 1:
            _unshuffle(inflated.reshape(size, -1)[:, wanted], elements)
        else:
            elements.view(np.uint8)[:] = inflated[wanted.start * size : wanted.stop * size]
        return target

    def row_reader(self) -> Callable[[int], object]:
        inflated, rows_each = self._recent_chunks(), self.chunks.rows_each
        if self.row_shape:
            return lambda row: inflated(row // rows_each)[row % rows_each].copy()
        return lambda row: inflated(row // rows_each)[row % rows_each]

    def bytes_reader(self) -> Callable[[int, int], bytes]:
        inflated, rows_each = self._recent_chunks(), self.chunks.rows_each

        def read_bytes(start: int, stop: int) -> bytes:
            return b"".join(
                inflated(first // rows_each)[max(0, start - first) : stop - first].tobytes()
                for first in range(start - start % rows_each, stop, rows_each)
            )

        return read_bytes

    def _recent_chunks(self) -> Callable[[int], Values]:
        return lru_cache(INFLATED_CHUNKS_KEPT)(lambda chunk: next(self.inflate(np.array([chunk], np.int64))))


@lru_cache(SHARED_CHUNKS_KEPT)
def _shared_chunk(dataset: DeflatedArray, chunk: int) -> Values:
    return next(dataset.inflate(np.array([chunk], np.int64)))


def _unshuffle(planes: Values, elements: Values) -> None:
    """Undoes HDF5's shuffle, which stores every element's first byte, then every element's second, and so on."""
    interleaved = elements.view(np.uint8).reshape(-1, len(planes))
    varying = np.flatnonzero(planes.min(axis=1) != planes.max(axis=1))
    # High bytes are often the same throughout, and filling is much faster than interleaving.
    if len(varying) < len(planes):
        elements[:] = planes[:, 0].copy().view(elements.dtype)
    for byte in varying:
        interleaved[:, byte] = planes[byte]
