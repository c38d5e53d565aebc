"""Tells outputs from the other files beside them, by their names, and puts them in order."""

import re

# What tsv2h5 writes beside an output, under the output's name with this added. A pattern for outputs matches them too.
COMPANION_SUFFIXES = (".rejects.tsv", ".report.json")
# An extension of HDF5, which a part's name may follow, as in `C4_200M.h5-00000-of-00010` or `a.h5.001`.
OUTPUT_NAME = re.compile(r"\.(h5|hdf5|hf5|h5ad)([-_][^.]*)?(\.(part-?)?[0-9][^.]*)*$", re.IGNORECASE)


def is_hidden_folder(name: str) -> bool:
    """Such as Spark's `_temporary`. A partition's key may start with an underscore."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def is_output(relative_path: str) -> bool:
    """Whether a file belongs to the table of a folder. The path starts below that folder, and has forward slashes."""
    *folders, name = relative_path.split("/")
    is_hidden = name.startswith((".", "_")) or any(map(is_hidden_folder, folders))
    return not is_hidden and OUTPUT_NAME.search(name) is not None


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `part-2` before `part-10`."""
    return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"([0-9]+)", name))], name
