"""Turns what was given to `open` into files."""

import errno
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import s3
from .names import COMPANION_SUFFIXES, is_hidden_folder, is_output, natural_order
from .remote import RemoteSource, filesystem_of, version_of
from .source import LocalSource, Source
from .threads import map_on_threads

Location = str | os.PathLike[str]


class File(NamedTuple):
    source: Source
    # The folders of its path that may be partitions, outermost first.
    folders: Sequence[str] = ()


def is_url(location: str) -> bool:
    return re.match(r"[a-zA-Z][\w+.-]+://", location) is not None


def find_files(given: Location | Iterable[Location], partitions: bool | None) -> list[File]:
    """Keeps the order of a list. The files of each folder or pattern are sorted, with `part-2` before `part-10`."""
    locations = [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]
    if not locations:
        raise ValueError("the list of files is empty")
    expanded = map_on_threads(_expand, locations) if any(map(is_url, locations)) else map(_expand, locations)
    files = [file for each in expanded for file in each]
    if partitions is None:
        return files
    return [File(source, _all_folders(source.location) if partitions else ()) for source, _ in files]


def _all_folders(location: str) -> list[str]:
    return location.replace(os.sep, "/").split("/")[:-1]


def _expand(location: str) -> list[File]:
    files = _expand_url(location) if is_url(location) else _expand_path(os.path.expanduser(location))
    if not files:
        raise FileNotFoundError(errno.ENOENT, "No file matches", location)
    return files


def _expand_path(path: str) -> list[File]:
    if os.path.isdir(path):
        return [
            File(LocalSource(os.path.abspath(os.path.join(path, relative))), relative.split("/")[:-1])
            for relative in _outputs_of_folder(path, _walk(Path(path)))
        ]
    # A name such as `data[1].h5` means that file if there is one, and is a pattern otherwise.
    matches = [path] if os.path.exists(path) else _matches(filter(os.path.isfile, glob.glob(path, recursive=True)))
    return [File(LocalSource(os.path.abspath(match))) for match in matches]


def _walk(folder: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[str]:
    """The relative paths of the files at any depth. It follows links, except one that leads back to an ancestor."""
    real = folder.resolve()
    if real in ancestors:
        return
    for child in folder.iterdir():
        if not child.is_dir():
            yield child.name
        elif not is_hidden_folder(child.name):
            yield from (f"{child.name}/{below}" for below in _walk(child, (*ancestors, real)))


def _expand_url(url: str) -> list[File]:
    filesystem, path = filesystem_of(url)
    if url.endswith("/") and not glob.has_magic(url):
        return _expand_remote_folder(url)
    if glob.has_magic(url) and not filesystem.exists(path):
        found = filesystem.glob(path, detail=True)
        listed = {filesystem.unstrip_protocol(name): info for name, info in found.items() if info["type"] == "file"}
        return [File(_listed_source(match, listed[match])) for match in _matches(listed)]
    info = filesystem.info(path)
    return _expand_remote_folder(url) if info["type"] == "directory" else [File(RemoteSource(url, version_of(info)))]


def _expand_remote_folder(url: str) -> list[File]:
    filesystem, path = filesystem_of(url)
    path = path.rstrip("/")
    found = s3.list_below(filesystem, path) if s3.is_s3(filesystem) else filesystem.find(path, detail=True).values()
    listed = {info["name"].removeprefix(f"{path}/"): info for info in found}
    return [
        File(_listed_source(f"{url.rstrip('/')}/{relative}", listed[relative]), relative.split("/")[:-1])
        for relative in _outputs_of_folder(url, listed)
    ]


def _listed_source(url: str, info: Mapping[str, Any]) -> RemoteSource:
    """A listing that tells versions apart saves a request for each file."""
    size, mark = version_of(info)
    return RemoteSource(url, None if mark is None else (size, mark))


def _outputs_of_folder(folder: str, relative_paths: Iterable[str]) -> list[str]:
    outputs = sorted(filter(is_output, relative_paths), key=natural_order)
    if not outputs:
        problem = "No output, named like a.h5, a.hdf5, a.hf5 or a.h5ad, is in the folder (a pattern opens other names)"
        raise FileNotFoundError(errno.ENOENT, problem, folder)
    return outputs


def _matches(paths: Iterable[str]) -> list[str]:
    return sorted((path for path in paths if not path.endswith(COMPANION_SUFFIXES)), key=natural_order)
