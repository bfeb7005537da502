"""Names: any non-empty text, compared in Unicode NFC, unique within an Actor."""

from collections.abc import Container
from typing import Any
from unicodedata import normalize

from greenroom.core.errors import InvalidValueError

from .values import text


def checked_name(name: Any, what: str = "A name") -> str:
    if type(name) is str and name and name.isascii():
        return name
    if not text(name, what):
        raise InvalidValueError(f"{what} cannot be empty.")
    return normalize("NFC", text(name, what))


def name_taken(name: str, scope: str) -> InvalidValueError:
    return InvalidValueError(
        f"{scope!r} already has an object named {name!r}. Choose another name, or leave it out to get a free one."
    )


def unique_name(wanted: str, taken: Container[str], counters: dict[str, int]) -> str:
    """`wanted` if it is free, otherwise "wanted 2", "wanted 3" and so on. `counters` makes this amortized O(1)."""
    if wanted not in taken:
        return wanted
    stem, _, suffix = wanted.rpartition(" ")
    if not (stem and suffix.isascii() and suffix.isdigit() and len(suffix) < 10):
        stem = wanted
    number = counters.get(stem, 2)
    while f"{stem} {number}" in taken:
        number += 1
    counters[stem] = number + 1
    return f"{stem} {number}"
