"""Checks each heap collection as HDF5 loads it, because HDF5 loops for ever on one whose objects do not advance."""

import struct
from collections.abc import Callable

# As in heap.py.
COLLECTION_START = b"GCOL\x01\0\0\0"
HEADER_BYTES = 16

_unpack_header = struct.Struct("<H6xQ").unpack_from


def is_sound_collection(address: int, file_size: int, fetch: Callable[[int, int], bytes]) -> bool:
    """Walks its objects as HDF5 does. Object 0 is the free space, whose length counts its own header."""
    if address + HEADER_BYTES > file_size:
        return False
    _, size = _unpack_header(fetch(address, address + HEADER_BYTES))
    if address + size > file_size:
        return False
    collection, at = fetch(address, address + size), HEADER_BYTES
    while at + HEADER_BYTES <= size:
        index, length = _unpack_header(collection, at)
        if index == 0 and length == 0:
            return False
        at += length if index == 0 else HEADER_BYTES + -(-length // 8) * 8
    return bool(at <= size)
