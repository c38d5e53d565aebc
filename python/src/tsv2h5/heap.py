"""Variable-length strings, read straight from HDF5's global heap.

    reference    u32 length | u64 collection's address | u32 object's index
    collection   "GCOL" | version 1, 0, 0, 0 | u64 size | objects...
    object       u16 index | u16 reference count | u32 0 | u64 length | bytes, padded to 8

tsv2h5 numbers each object by its place: it starts at 16 × index in its collection, or 8 bytes later. Such an object has
a reference count of 256, whose bytes 00 01 no string can hold, so text is never taken for its header. Any other object
is looked for in its collection: those of older files, of repacked files, and those that an edit has moved or added.

No string holds a NUL, so a cell with one has been overwritten or is not a cell.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .chunks import ChunkedArray, rows_at_every_byte
from .errors import DamagedFileError
from .rows import Flags, Rows
from .source import ByteRanges, Bytes, Integers
from .strings import Strings

if TYPE_CHECKING:
    import pyarrow as pa

REFERENCE = np.dtype([("length", "<u4"), ("collection", "<i8"), ("index", "<u4")])
HEADER_BYTES = 16
# A header that may start 8 bytes late lies within these bytes.
PLACE_BYTES = HEADER_BYTES + 8
SIGNATURE_AND_VERSION = b"GCOL\x01"
NUMBERED_BY_PLACE = 256 << 16
INDEX_MASK = 0xFFFF
# A false match for a header is followed within this many bytes by a NUL, which gives it away.
SHORTEST_SEARCHED = 8

_unpack_reference = struct.Struct("<IQI").unpack_from
_unpack_place = struct.Struct("<QQQ").unpack_from
_OBJECT = struct.Struct("<QQ")
_COLLECTION = struct.Struct("<5s3xQ")


class References(NamedTuple):
    lengths: Integers
    collections: Integers
    indexes: Integers


class HeapStrings(Strings):
    """The cells of one dataset. Its first `written_rows` rows are known to have been given a value."""

    array: ChunkedArray

    def __init__(self, references: ChunkedArray, written_rows: int) -> None:
        self.array = references
        self._source = references.source
        self._written_rows = written_rows

    def row_reader(self) -> Callable[[int], str]:
        mapped, chunks = self._source.mapped, self.array.chunks
        if mapped is None or chunks.filters:
            return lambda row: self.take(np.array([row], np.int64))[0]
        addresses, rows_each, search = chunks.addresses.data, chunks.rows_each, self._search

        # Every call and look-up here shows in the time for a random row, so the sizes 16 and 24 are written out.
        def read_cell(row: int) -> str:
            length, collection, index = _unpack_reference(mapped, addresses[row // rows_each] + row % rows_each * 16)
            place = collection + 16 * index
            try:
                first, second, third = _unpack_place(mapped, place)
                header = NUMBERED_BY_PLACE + index
                if first == header and second == length:
                    place += 16
                elif second == header and third == length:
                    place += 24
                else:
                    return search(row, length, collection, index)
                cell = mapped[place : place + length]
                if 0 not in cell:
                    return cell.decode()
            except (struct.error, OverflowError, UnicodeDecodeError):
                pass
            return search(row, length, collection, index)

        return read_cell

    def _references(self, rows: Rows) -> References:
        stored = self.array.at(rows).view(REFERENCE)
        return References(*(stored[field].astype(np.int64) for field in ("length", "collection", "index")))

    def _places(self, references: References) -> ByteRanges:
        """Where each object should be. A place outside the file has no such header, which `_find_placed` finds out."""
        places = np.clip(references.collections + HEADER_BYTES * references.indexes, 0, self._source.size - PLACE_BYTES)
        return places, np.minimum(PLACE_BYTES + references.lengths, self._source.size - places)

    def _find_placed(self, references: References) -> tuple[Bytes, Integers, Integers, Flags]:
        """Gives a buffer, each cell's start and stop in it, and which were in their places. The rest are empty."""
        (places, spans), lengths = self._places(references), references.lengths
        buffer, positions = self._source.gather(places, spans)
        headers = rows_at_every_byte(buffer, np.dtype((np.void, PLACE_BYTES)))[positions]
        first, second, third = headers.view("<i8").reshape(-1, 3).T
        header = NUMBERED_BY_PLACE + references.indexes
        is_late = (second == header) & (third == lengths)
        skips = np.where(is_late, PLACE_BYTES, HEADER_BYTES)
        is_placed = (is_late | ((first == header) & (second == lengths))) & (skips + lengths <= spans)
        starts = positions + skips
        return buffer, starts, np.where(is_placed, starts + lengths, starts), is_placed

    def byte_ranges(self, rows: range) -> Iterator[ByteRanges]:
        yield self.array.byte_ranges(rows)
        yield self._places(self._references(rows))

    def to_arrow(self, rows: Rows) -> "pa.Array | None":
        from .arrow import as_text, bytes_of, scattered_cells

        buffer, starts, stops, is_placed = self._find_placed(self._references(rows))
        cells = scattered_cells(buffer, starts, stops) if is_placed.all() else None
        return None if cells is None or bytes_of(cells).min(initial=1) == 0 else as_text(cells)

    def take(self, rows: Integers) -> list[str]:
        lengths, collections, indexes = references = self._references(rows)
        buffer, starts, stops, is_placed = self._find_placed(references)
        cells = [buffer[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]

        missed = np.flatnonzero(~is_placed)
        if len(missed):
            found = self._search_many(rows[missed], lengths[missed], collections[missed], indexes[missed])
            for at, cell in zip(missed.tolist(), found, strict=True):
                cells[at] = cell
        return self._decode_many(rows, cells)

    def _decode_many(self, rows: Integers, cells: list[bytes]) -> list[str]:
        with suppress(UnicodeDecodeError):
            if 0 not in b"".join(cells):
                return list(map(bytes.decode, cells))
        return [self._decode(row, cell) for row, cell in zip(rows.tolist(), cells, strict=True)]

    def _decode(self, row: int, cell: bytes) -> str:
        if 0 in cell:
            raise self._broken(row, "has been overwritten")
        try:
            return cell.decode()
        except UnicodeDecodeError as error:
            raise self._broken(row, "is not UTF-8") from error

    def _search(self, row: int, length: int, collection: int, index: int) -> str:
        """Reads a cell that is not in the place that its index names."""
        if collection == 0:
            return self._decode(row, self._unwritten(row, length))
        size = self._collection_size(row, *self._source.window(collection, HEADER_BYTES))
        buffer, start = self._source.window(collection, size)
        text = self._locate(row, buffer, start, start + size, length, index)
        return self._decode(row, buffer[text : text + length])

    def _search_many(self, rows: Integers, lengths: Integers, collections: Integers, indexes: Integers) -> list[bytes]:
        """As `_search`, but fetches each collection once, and looks for a cell first where the one before it ended."""
        addresses, first_use = np.unique(collections, return_index=True)
        addresses, first_rows = addresses[addresses != 0], rows[first_use][addresses != 0]
        buffer, starts = self._source.gather(addresses, HEADER_BYTES)
        sizes = [
            self._collection_size(row, buffer, at) for row, at in zip(first_rows.tolist(), starts.tolist(), strict=True)
        ]
        buffer, starts = self._source.gather(addresses, np.array(sizes, np.int64))
        bounds = {
            address: (at, at + size)
            for address, at, size in zip(addresses.tolist(), starts.tolist(), sizes, strict=True)
        }

        cells = []
        previous_collection = following = 0
        for row, length, collection, index in np.column_stack([rows, lengths, collections, indexes]).tolist():
            if collection == 0:
                cells.append(self._unwritten(row, length))
                continue
            start, end = bounds[collection]
            is_next = collection == previous_collection and following + HEADER_BYTES + length <= end
            if is_next and _OBJECT.unpack_from(buffer, following) == (index, length) and 0 < index <= INDEX_MASK:
                text = following + HEADER_BYTES
            else:
                text = self._locate(row, buffer, start, end, length, index)
            cells.append(buffer[text : text + length])
            previous_collection, following = collection, text + _padded(length)
        return cells

    def _collection_size(self, row: int, buffer: Bytes, start: int) -> int:
        signature, size = _COLLECTION.unpack_from(buffer, start)
        if signature != SIGNATURE_AND_VERSION or size > self._source.size:
            raise self._broken(row, "lies in a broken heap")
        return int(size)

    def _locate(self, row: int, buffer: Bytes, start: int, end: int, length: int, index: int) -> int:
        """Gives where an object's text starts, in the collection that lies from `start` up to `end` of the buffer."""
        # Searching is faster than walking. The first match is the one in use: edits leave stale copies only at the end.
        if length >= SHORTEST_SEARCHED and 0 < index <= INDEX_MASK:
            at = buffer.find(_OBJECT.pack(index, length), start + HEADER_BYTES, end - length)
            text = at + HEADER_BYTES
            if at >= 0 and (at - start) % 8 == 0 and 0 not in buffer[text : text + SHORTEST_SEARCHED]:
                return text
        unpack, at, last = _OBJECT.unpack_from, start + HEADER_BYTES, end - HEADER_BYTES - length
        while at <= last:
            header, size = unpack(buffer, at)
            header &= INDEX_MASK
            # Object 0 is the spare room, which ends the collection.
            if header == 0 or (header == index and size != length):
                break
            if header == index:
                return at + HEADER_BYTES
            at += HEADER_BYTES + _padded(size)
        raise self._broken(row, "lies in a broken heap")

    def _unwritten(self, row: int, length: int) -> bytes:
        """A reference of zeros is what HDF5 gives a row that was added and never set, and what damage often leaves."""
        if length != 0 or row < self._written_rows:
            raise self._broken(row, "has lost its reference")
        return b""

    def _broken(self, row: int, problem: str) -> DamagedFileError:
        return self._source.damaged(f"row {row} of {self.array.path!r} {problem}")


def _padded(length: int) -> int:
    return (length + 7) & -8
