"""A dataset or group of an open file, as an encoding sees it."""

from dataclasses import dataclass, replace

import h5py
import numpy as np

from .arrays import Array, LibraryArray
from .chunks import ChunkedArray, locate_chunks
from .deflated import DeflatedArray
from .errors import DamagedFileError
from .heap import REFERENCE, HeapStrings
from .source import Source
from .strings import ArrayStrings, Strings

TEXT = h5py.string_dtype()
TEXT_IN_MEMORY = h5py.h5t.py_create(TEXT)


@dataclass(frozen=True)
class Member:
    """It is valid only while its file is open in h5py. The arrays and strings that it gives stay valid after that."""

    source: Source
    node: h5py.Dataset | h5py.Group
    # False gives readers that ask h5py. They cost nothing to make, which suits a look at the columns' types.
    is_direct: bool
    # The rows that the conversion wrote. Any after them were appended.
    converted_rows: int = 0
    # The character that stands for NUL in this file's text, if its source had any.
    nul_symbol: str | None = None

    @property
    def path(self) -> str:
        return str(self.node.name)

    def child(self, path: str) -> "Member":
        """A member of this group or, for a path that starts with a slash, of the root."""
        if not path.startswith("/") and not isinstance(self.node, h5py.Group):
            raise self.damaged(f"has no member {path!r}")
        # Opening a table is mostly this and reading attributes, for which h5py's own methods take twice as long.
        try:
            found = h5py.h5o.open(self.node.id, path.encode())
        except KeyError as error:
            raise self.damaged(f"has no member {path!r}") from error
        is_dataset = isinstance(found, h5py.h5d.DatasetID)
        return replace(self, node=h5py.Dataset(found, readonly=True) if is_dataset else h5py.Group(found))

    def has_attribute(self, name: str) -> bool:
        return bool(h5py.h5a.exists(self.node.id, name.encode()))

    def text_attribute(self, name: str) -> str | None:
        if not h5py.h5a.exists(self.node.id, name.encode()):
            return None
        attribute, value = h5py.h5a.open(self.node.id, name.encode()), np.empty((), TEXT)
        stored = attribute.get_type()
        if not isinstance(stored, h5py.h5t.TypeStringID) or attribute.shape != ():
            raise self.damaged(f"has an attribute {name} that is not text")
        if not stored.is_variable_str():
            return str(self.node.attrs[name], "utf-8")
        self._check_characters(stored)
        attribute.read(value, mtype=TEXT_IN_MEMORY)
        return str(value.item(), "utf-8")

    def _check_characters(self, stored: h5py.h5t.TypeID) -> None:
        """HDF5 clears room for variable-length text by the size of its characters, however large that is."""
        if stored.get_super().get_size() != 1:
            raise self.damaged("has text whose type is broken")

    @property
    def dataset(self) -> h5py.Dataset:
        if not isinstance(self.node, h5py.Dataset) or not self.node.shape:
            raise self.damaged("is not a dataset of rows")
        return self.node

    @property
    def holds_text(self) -> bool:
        return h5py.check_string_dtype(self.dataset.dtype) is not None

    def array(self) -> Array:
        """The dataset's rows, with the type that h5py gives them."""
        dataset = self.dataset
        dtype = dataset.dtype
        is_stored_as_read = (
            self.is_direct and not dtype.hasobject and dataset.id.get_type() == h5py.h5t.py_create(dtype, logical=True)
        )
        return (self.chunked(dtype) if is_stored_as_read else None) or LibraryArray(self.source, dataset, dtype)

    def strings(self) -> Strings:
        if not self.holds_text or self.dataset.ndim != 1:
            raise self.damaged("is not a column of text")
        if self.dataset.dtype.hasobject:
            self._check_characters(self.dataset.id.get_type())
        references = self.chunked(REFERENCE) if self.dataset.dtype.hasobject else None
        if references is None:
            return ArrayStrings(self.array())
        # A dataset that a user put in a column's place may have rows that were never set.
        return HeapStrings(references, self.converted_rows if "encoding-type" in self.node.attrs else 0)

    def all_strings(self) -> list[str]:
        return self.strings().take(np.arange(len(self.dataset), dtype=np.int64))

    def damaged(self, problem: str) -> DamagedFileError:
        return self.source.damaged(f"{self.path!r} {problem}")

    def chunked(self, dtype: np.dtype[np.generic]) -> ChunkedArray | None:
        chunks = locate_chunks(self.source, self.dataset) if self.is_direct else None
        if chunks is None:
            return None
        return (DeflatedArray if chunks.filters else ChunkedArray)(self.source, self.dataset, dtype, chunks)
