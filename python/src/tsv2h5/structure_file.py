"""The file object through which h5py reads a file's structure."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from .heap_guard import COLLECTION_START, is_sound_collection

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# HDF5 reads its structures in many small pieces, most of which lie together at the two ends of the file.
BLOCK_BYTES = 128 * 1024
BLOCKS_KEPT = 32


class StructureFile(io.RawIOBase):
    """h5py holds a global lock while it reads a file object, so a request made then stalls every other thread.

    Both ends of the file are therefore fetched here, before h5py gets it. The rest is fetched in blocks, on demand.
    """

    def __init__(self, size: int, fetch: Callable[[int, int], bytes], damaged: Callable[[str], Exception]) -> None:
        self._size, self._position, self._damaged = size, 0, damaged
        ends = [(0, size)] if size <= 2 * BLOCK_BYTES else [(0, BLOCK_BYTES), (size - BLOCK_BYTES, size)]
        self._ends = {start: fetch(start, stop) for start, stop in ends}
        self._block_at = lru_cache(BLOCKS_KEPT)(lambda start: fetch(start, min(size, start + BLOCK_BYTES)))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        start, target = self._position, memoryview(buffer).cast("B")
        found = self._read(start, min(self._size, start + len(target)))
        if found.startswith(COLLECTION_START) and not is_sound_collection(start, self._size, self._read):
            raise self._damaged(f"the heap at byte {start} is broken")
        target[: len(found)] = found
        self._position += len(found)
        return len(found)

    def _read(self, start: int, stop: int) -> bytes:
        pieces = []
        while start < stop:
            pieces.append(self._bytes_from(start)[: stop - start])
            start += len(pieces[-1])
        return b"".join(pieces)

    def _bytes_from(self, position: int) -> memoryview:
        """From this position to the end of the block that holds it."""
        for start, block in self._ends.items():
            if start <= position < start + len(block):
                return memoryview(block)[position - start :]
        within = position % BLOCK_BYTES
        return memoryview(self._block_at(position - within))[within:]
