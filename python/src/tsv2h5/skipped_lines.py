"""The lines that a conversion skipped, and kept in its output."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from .catalog import opened
from .source import Source
from .threads import map_files


class SkippedLine(NamedTuple):
    """A comment, a title or a footer: the name of the input that had it, its number there from 1, and its text."""

    source: str
    line: int
    text: str


def read_skipped_lines(sources: Sequence[Source]) -> list[SkippedLine]:
    return [line for lines in map_files(_lines_in, sources) for line in lines]


def _lines_in(source: Source) -> list[SkippedLine]:
    with opened(source) as file:
        names = dict(enumerate(entry["name"] for entry in json.loads(file.attrs["sources"])))
        # Inputs that had the same lines share a group.
        groups = json.loads(file.attrs.get("skipped_lines", "[]"))
        lines = [(at, line, text) for group in groups for at in group["sources"] for line, text in group["lines"]]
        return [SkippedLine(names[at], line, text) for at, line, text in sorted(lines)]
