"""Reads a dataset's attribute `chunk_bounds`, which has a line for each chunk: `least greatest gaps check`.

An edit through h5py leaves the attribute as it was. So a line counts only if its check still fits the chunk's type,
its count of rows, its stored size and its last bytes, which hold the checksum of all its elements.
"""

import zlib

import numpy as np

from .bounds import Bounds
from .chunks import ChunkedArray

CHECKED_TAIL_BYTES = 16


def read_bounds(array: ChunkedArray, attribute: str) -> Bounds:
    chunks, count = array.chunks, len(array.chunks.addresses)
    starts = np.arange(count, dtype=np.int64) * chunks.rows_each
    is_known, has_values, has_gaps = np.zeros((3, count), bool)
    least, greatest = np.zeros((2, count), array.dtype)
    # An array of the other byte order would have the same name.
    type_name = array.dtype.name if array.dtype == array.dtype.newbyteorder("<") else ""
    parse = float if array.dtype.kind == "f" else int

    tail_bytes = np.minimum(chunks.stored_bytes, CHECKED_TAIL_BYTES)
    buffer, tails = array.source.gather(chunks.addresses + chunks.stored_bytes - tail_bytes, tail_bytes)
    described = zip(attribute.splitlines(), chunks.stored_bytes.tolist(), tails.tolist(), strict=False)
    for chunk, (line, size, tail) in enumerate(described):
        figures, _, check = line.rpartition(" ")
        rows = min(chunks.rows_each, array.rows - chunk * chunks.rows_each)
        checked = buffer[tail : tail + min(size, CHECKED_TAIL_BYTES)] + f"{type_name} {rows} {size} {figures}".encode()
        if check != str(zlib.crc32(checked)):
            continue
        low, high, gaps = map(parse, figures.split())
        is_known[chunk], has_gaps[chunk] = True, gaps
        if low <= high:
            has_values[chunk], least[chunk], greatest[chunk] = True, low, high
    return Bounds(starts, is_known, least, greatest, has_values, has_gaps)
