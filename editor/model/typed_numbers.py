"""Parsing and formatting the numbers in number fields."""

import ast
import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from greenroom.core.errors import InvalidValueError
from greenroom.scene.values import shown

Change = Callable[[Any], Any]
"""A function from the current value to the new one. For numbers, it also works on an array."""

_SIGNS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_RELATIVE = {"+=": operator.add, "-=": operator.sub, "*=": operator.mul, "/=": operator.truediv}
_LONGEST = 200


def typed_change(text: str, unit: str = "") -> Change:
    """Parse typed text. `2.5`, `2,5`, `90°` and `360/7` set a value; `+=1` and `*=2` modify the current one."""
    plain = _plain(text).removesuffix(_plain(unit))
    if re.search(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)", plain):
        raise InvalidValueError(f"The comma in {shown(text)} could mark thousands or decimals. Use a point, or none.")
    combine = _RELATIVE.get(plain[:2])
    with suppress(SyntaxError, ValueError, ArithmeticError, KeyError):
        sum_text = re.sub(r"(?<![\w.])0+(?=\d)", "", plain[2 if combine else 0 :].strip().replace(",", "."))
        number = _evaluated(ast.parse(sum_text, mode="eval").body) if len(text) <= _LONGEST else math.nan
        if math.isfinite(number) and not (combine is operator.truediv and number == 0):
            return lambda old: combine(old, number) if combine else number
    raise InvalidValueError(f"{shown(text)} is not a finite number. Type one such as 2.5, 360/7 or +=1.")


def _plain(text: str) -> str:
    return normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").lower().strip()


def _evaluated(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return value
        case ast.Name("pi"):
            return math.pi
        case ast.UnaryOp(sign, operand):
            return _SIGNS[type(sign)](_evaluated(operand))
        case ast.BinOp(left, sign, right):
            return _SIGNS[type(sign)](_evaluated(left), _evaluated(right))
    raise ValueError


def exact_text(number: float) -> str:
    """Text that parses back to exactly the same number."""
    return repr(number).removesuffix(".0")


def short_text(number: float, room: int = 9) -> str:
    """Format a number in about `room` characters. A nonzero value shows as 0 only if it is rounding noise."""
    if isinstance(number, int):
        return str(number)
    # Imported models are float32, whose noise around zero reaches about 1e-7.
    if abs(number) < 5e-7:
        return "0"
    whole_part = len(f"{number:.0f}")
    if whole_part > max(room, 7):
        return f"{number:.2g}"
    text = f"{number:.{min(max(room - whole_part - 1, 0), 4)}f}"
    if float(text) == 0:
        return f"{number:.1g}"
    return text.rstrip("0").rstrip(".") if "." in text else text
