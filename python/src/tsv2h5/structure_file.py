"""The file object through which h5py reads a remote file's structure."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# HDF5 reads its structures in many small pieces, most of which lie together at the two ends of the file.
BLOCK_BYTES = 128 * 1024
BLOCKS_KEPT = 32


class StructureFile(io.RawIOBase):
    """h5py holds a global lock while it reads a file object, so a request made then stalls every other thread.

    Both ends of the file are therefore fetched here, before h5py gets it. The rest is fetched in blocks, on demand.
    """

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self._size, self._position = size, 0
        ends = [(0, size)] if size <= 2 * BLOCK_BYTES else [(0, BLOCK_BYTES), (size - BLOCK_BYTES, size)]
        self._ends = {start: fetch(start, stop) for start, stop in ends}
        self._block_at = lru_cache(BLOCKS_KEPT)(lambda start: fetch(start, min(size, start + BLOCK_BYTES)))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer).cast("B")
        filled = 0
        while filled < len(target) and self._position < self._size:
            piece = self._bytes_from(self._position)[: len(target) - filled]
            target[filled : filled + len(piece)] = piece
            filled += len(piece)
            self._position += len(piece)
        return filled

    def _bytes_from(self, position: int) -> memoryview:
        """From this position to the end of the block that holds it."""
        for start, block in self._ends.items():
            if start <= position < start + len(block):
                return memoryview(block)[position - start :]
        within = position % BLOCK_BYTES
        return memoryview(self._block_at(position - within))[within:]
