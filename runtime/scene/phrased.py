"""Field types whose values read as sentences in diffs and conflicts."""

from collections.abc import Callable
from typing import Any

from .field_types import FieldType

Words = Callable[[Any], str]
"""Words a stored value, such as a reference by its object's name."""


class PhrasedType(FieldType):
    def phrase(self, stored: Any, words: Words) -> str:
        raise NotImplementedError

    def phrase_change(self, old: Any, new: Any, words: Words) -> str:
        """Like `describe_change`, for a type that has objects or files to name."""
        raise NotImplementedError
