"""The type that `tsv2h5 convert` gives a column of cells: numbers only if they lose nothing, as docs/input.md says."""

import math
import re
import sys
from collections.abc import Collection, Set
from decimal import Decimal

import numpy as np

from .encodings import ColumnType, Constant, NumberType, TextType
from .spelling import BOOLEANS, GAP_TOKENS, INFINITY, INTEGER, unpadded

PLAIN = re.compile(r"([-+]?)(0|[1-9]\d*|(?=\.\d))(?:(\.)(\d*))?(?:[eE]([-+]?)\d+)?", re.ASCII)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)
# Its point could group thousands.
POINT_OR_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}", re.ASCII)
# No list has such a comma, as in `-1,5`, `3,05` or `1,5e3`.
SURE_COMMA = re.compile(r"-.*,.*|.*,0\d.*|.*,.*[eE].*|.*\..*,.*")
SWAPPED_MARKS = str.maketrans(".,", ",.")

# Codes, such as versions, have at most this many places. A number with more is plainly measured.
MOST_CODE_PLACES = 4
SHORTEST = {f"{places} places" for places in range(1, MOST_CODE_PLACES + 1)}
# Each is the spellings that one program could have printed.
STYLES = [
    SHORTEST | {"whole"},
    SHORTEST | {"1 places, to 0"},
    SHORTEST | {"bare point"},
    {"whole", "1 places, to 0"},
    *({each, f"{each}, to 0"} for each in SHORTEST),
]
OPENINGS = {"zero first", "point first"}
# float64 keeps any 15 digits. Programs print 17, of which the last two are noise if they reach 12 places.
SAFE_DIGITS, PRINTED_DIGITS, NOISE_PLACES = 15, 17, 12


def infer(texts: Set[str]) -> tuple[ColumnType, dict[str, Constant]]:
    """The type, and the value of each cell that is no gap in it."""
    filled = {text: bare for text in texts if (bare := unpadded(text)) not in GAP_TOKENS}
    has_gaps = len(filled) < len(texts)
    if not has_gaps and all(cell.lower() in BOOLEANS for cell in filled.values()):
        return NumberType(np.dtype(bool)), {text: BOOLEANS[cell.lower()] for text, cell in filled.items()}
    cells = _with_decimal_points(list(filled.values()))
    if cells and _lose_nothing(cells):
        numbers = {text: cell.replace(",", "") for text, cell in zip(filled, cells, strict=True)}
        integers = [int(number) for number in numbers.values() if INTEGER.fullmatch(number)]
        if all(-(2**63) <= integer < 2**63 for integer in integers):
            if not has_gaps and len(integers) == len(numbers):
                return NumberType(np.dtype(np.int64)), {text: int(number) for text, number in numbers.items()}
            if all(float(integer) == integer for integer in integers):
                return NumberType(np.dtype(np.float64)), {text: float(number) for text, number in numbers.items()}
    return TextType(), {text: text for text in texts if text}


def _with_decimal_points(cells: list[str]) -> list[str] | None:
    """The cells with a point as their decimal mark, or None unless they are numbers whose marks leave no doubt."""

    def matches(cell: str) -> bool:
        return any(pattern.fullmatch(cell) for pattern in (PLAIN, GROUPED, INFINITY))

    grouped, with_points = [cell for cell in cells if "," in cell], [cell for cell in cells if "." in cell]
    if all(map(matches, cells)):
        if grouped:
            return cells if any("." in cell for cell in grouped) else None
        may_group = with_points and all(map(POINT_OR_GROUP.fullmatch, with_points))
        return None if may_group and any("whole" in _spellings(cell) for cell in cells) else cells
    swapped = [cell.translate(SWAPPED_MARKS) for cell in cells]
    is_doubtful = any(
        POINT_OR_GROUP.fullmatch(cell) or re.search(r"(?<!\d)\.|\.(?!\d)", cell) or ("," in cell and "." not in cell)
        for cell in swapped
    )
    return swapped if all(map(matches, swapped)) and any(map(SURE_COMMA.fullmatch, cells)) and not is_doubtful else None


def _lose_nothing(cells: Collection[str]) -> bool:
    spellings = {spelling for cell in cells for spelling in _spellings(cell)}
    is_one_style = not spellings >= OPENINGS and any(spellings - OPENINGS <= style for style in STYLES)
    return (is_one_style or "measured" in spellings) and all(_gives_digits_back(own.replace(",", "")) for own in cells)


def _spellings(cell: str) -> set[str]:
    """How a number is written. Zero shows no style, however it is written."""
    if (parts := PLAIN.fullmatch(cell)) is None:
        return {"measured"} if "," in cell else set()
    sign, whole, point, places, exponent_sign = parts.groups("")
    has_exponent, is_zero = parts[5] is not None, not (whole + places).strip("0")
    found = set[str]()
    if sign == "-" or len(places) > MOST_CODE_PLACES or (has_exponent and (point or exponent_sign)):
        found.add("measured")
    if is_zero:
        return found
    if sign == "+" or has_exponent:
        found.add("like a code")
    if not has_exponent and not places:
        found.add("bare point" if point else "whole")
    elif not has_exponent:
        found.add(f"{len(places)} places" + ", to 0" * places.endswith("0"))
        found.update({"": ["point first"], "0": ["zero first"]}.get(whole, []))
    return found


def _gives_digits_back(number: str) -> bool:
    if INTEGER.fullmatch(number) or INFINITY.fullmatch(number):
        return True
    value, digits = float(number), re.sub(r"[eE].*|\D", "", number).strip("0")
    if value == 0 or math.isinf(value):
        return not digits
    exact = Decimal(number)
    last_place = exact.adjusted() - len(digits) + 1
    if abs(value) >= sys.float_info.min and len(digits) <= (
        PRINTED_DIGITS if last_place <= -NOISE_PLACES else SAFE_DIGITS
    ):
        return True
    return exact in (Decimal(f"{value:.{len(digits) - 1}e}"), Decimal(repr(value)))
