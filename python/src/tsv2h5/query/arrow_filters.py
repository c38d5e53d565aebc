"""Finds the columns and the condition in a pyarrow Expression.

pyarrow has no way to look inside one, except that it pickles as an Arrow file. The schema's metadata lists the nodes in
prefix order, and the one batch holds the constants. If that form ever changes, filters read every column and row.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from .conditions import MIRRORED, Combined, Comparison, Condition, IsGap, IsIn, Unknown

NEEDS_ALL = {"and": True, "and_kleene": True, "or": False, "or_kleene": False}


class Call(NamedTuple):
    function: str
    arguments: Sequence["Node"]
    options: pa.StructScalar | None


# A string is a column's name.
Node: TypeAlias = Call | str | pa.Scalar


def analyze(expression: pc.Expression, all_names: Sequence[str]) -> tuple[list[str], Condition]:
    """The columns that a filter needs, and its condition."""
    try:
        _, (serialized,) = expression.__reduce__()
        file = pa.ipc.open_file(serialized)
        entries = _metadata_of(file.schema)
        root = _parse(next(entries), entries, file.get_batch(0))
    except (pa.ArrowException, ValueError, TypeError, LookupError, StopIteration, struct.error):
        return list(all_names), Unknown()
    used = set(_names_in(root))
    return [name for name in all_names if name in used], _condition_of(root)


def _metadata_of(schema: pa.Schema) -> Iterator[tuple[str, str]]:
    """`schema.metadata` drops repeated keys, so this reads the flatbuffer that Arrow's IPC format defines."""
    message = schema.serialize().to_pybytes()[8:]

    def number(at: int, form: str = "<I") -> int:
        return int(struct.unpack_from(form, message, at)[0])

    def follow(at: int) -> int:
        return at + number(at)

    def member(table: int, index: int) -> int:
        return follow(table + number(table - number(table, "<i") + 4 + 2 * index, "<H"))

    def text(at: int) -> str:
        return str(message[at + 4 : at + 4 + number(at)], "utf-8")

    # A message's third member is its schema, whose third is a vector of keys and values.
    pairs = member(member(follow(0), 2), 2)
    for index in range(number(pairs)):
        pair = follow(pairs + 4 + 4 * index)
        yield text(member(pair, 0)), text(member(pair, 1))


def _parse(entry: tuple[str, str], following: Iterator[tuple[str, str]], constants: pa.RecordBatch) -> Node:
    kind, value = entry
    if kind == "field_ref":
        return value
    if kind == "literal":
        return constants.column(int(value))[0]
    if kind != "call":
        raise ValueError(f"an expression has a node of the kind {kind!r}")
    arguments, options = [], None
    while (entry := next(following))[0] != "end":
        if entry[0] == "options":
            options = constants.column(int(entry[1]))[0]
        else:
            arguments.append(_parse(entry, following, constants))
    return Call(value, arguments, options)


def _names_in(node: Node) -> Iterator[str]:
    if isinstance(node, Call):
        yield from (name for argument in node.arguments for name in _names_in(argument))
    elif isinstance(node, str):
        yield node


def _condition_of(node: Node) -> Condition:
    match node:
        case str(column):
            return _comparison(column, "equal", pa.scalar(True))
        case Call(function, arguments) if function in NEEDS_ALL:
            return Combined([_condition_of(argument) for argument in arguments], NEEDS_ALL[function])
        case Call("invert", [argument]):
            return _condition_of(argument).negated()
        case Call("is_null" | "is_valid" as function, [str(column)]):
            return IsGap(column=column, is_negated=function == "is_valid")
        case Call("is_in", [str(column)], pa.StructScalar() as options) if "value_set" in options:
            return IsIn(column=column, members=options["value_set"].values)
        case Call(function, [str(column), pa.Scalar() as constant]) if function in MIRRORED:
            return _comparison(column, function, constant)
        case Call(function, [pa.Scalar() as constant, str(column)]) if function in MIRRORED:
            return _comparison(column, MIRRORED[function], constant)
    return Unknown()


def _comparison(column: str, operator: str, constant: pa.Scalar) -> Condition:
    return Comparison(
        column=column, operator=operator, compare=lambda name, values: pc.call_function(name, [values, constant])
    )
