"""Annotations for fields that accept more types than they give back."""

import os
from collections.abc import Iterable, Set
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeAlias, TypeVar, overload

from pyglm import glm

Read = TypeVar("Read")
Given = TypeVar("Given")
Item = TypeVar("Item")


class Converted(Generic[Read, Given]):
    """Annotates a field that reads as `Read`, and takes `Given` in an assignment and in the constructor.

    Type checkers see it as a descriptor. When the program runs, `Converted[Read, Given]` is just `Read`.
    """

    if TYPE_CHECKING:

        @overload
        def __get__(self, component: None, owner: Any, /) -> Self: ...
        @overload
        def __get__(self, component: object, owner: Any, /) -> Read: ...
        def __get__(self, component: object, owner: Any, /) -> Self | Read: ...

        def __set__(self, component: object, value: Given, /) -> None: ...

    else:

        def __class_getitem__(cls, types):
            return types[0]


VectorLike: TypeAlias = Iterable[float]
"""What a vector may be given as: a tuple, a list, a glm vector or a numpy array."""
ColorLike: TypeAlias = str | Iterable[float]
"""What a colour may be given as: 3 or 4 numbers, or text such as `"#ff8800"`."""
PathLike: TypeAlias = str | os.PathLike[str]
Words: TypeAlias = list[str] | tuple[str, ...] | Set[str]
"""Not `Iterable[str]`, which would let a single word pass."""

Vector2: TypeAlias = Annotated[Converted[glm.dvec2, VectorLike], "Vector2"]
"""Declares a field that reads as a `glm.dvec2`, and takes any two numbers."""
Vector3: TypeAlias = Annotated[Converted[glm.dvec3, VectorLike], "Vector3"]
"""Declares a field that reads as a `glm.dvec3`, and takes any three numbers."""
ListOf: TypeAlias = Converted[list[Item], Iterable[Item]]
