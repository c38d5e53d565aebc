"""What a user can see of the package. Run with the folder of a release's fixtures, it prints that as JSON."""

import gzip
import inspect
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import tsv2h5

# Users never call a constructor: `open` and `batches` make the objects.
SPECIAL_METHODS = {"__len__", "__getitem__", "__getitems__", "__iter__", "__enter__", "__exit__"}


def read_json(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def unpacked(fixtures, expected, folder):
    """Unpacks into `folder` the stored output that a file of `expected/` describes."""
    path = Path(folder, Path(expected["file"]).name)
    path.write_bytes(gzip.decompress((fixtures / f"{expected['file']}.gz").read_bytes()))
    return path


def parameters_of(function):
    return [
        {"name": each.name, "kind": each.kind.name} | ({} if each.default is each.empty else {"default": each.default})
        for each in inspect.signature(function).parameters.values()
    ]


def public_surface():
    """Each public name, with a function's parameters or a class's bases."""
    surface = {}
    for name in tsv2h5.__all__:
        value = getattr(tsv2h5, name)
        if not inspect.isclass(value):
            surface[name] = {"parameters": parameters_of(value)} if callable(value) else {}
            continue
        surface[name] = {"bases": [base.__name__ for base in value.__mro__[1:]]}
        for member_name, member in inspect.getmembers(value):
            is_public = member_name in SPECIAL_METHODS or not member_name.startswith("_")
            if is_public and not hasattr(value.__base__, member_name):
                surface[f"{name}.{member_name}"] = {"parameters": parameters_of(member)} if callable(member) else {}
    return surface


def types_in(table):
    """Each column's key, the type of its cells, and their shape."""
    return [
        [key, "list", [len(cells)]]
        if isinstance(cells, list)
        else [key, "masked " * np.ma.isMaskedArray(cells) + cells.dtype.name, list(cells.shape)]
        for key, cells in table[:].items()
    ]


if __name__ == "__main__":
    fixtures = Path(sys.argv[1])
    types = {}
    for path in sorted(fixtures.glob("expected/*")):
        with tempfile.TemporaryDirectory() as folder, tsv2h5.open(unpacked(fixtures, read_json(path), folder)) as table:
            types[path.name] = types_in(table)
    json.dump({"surface": public_surface(), "types": types}, sys.stdout)
