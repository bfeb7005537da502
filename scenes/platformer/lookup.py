"""Getting a component that has to be there."""

from typing import TypeVar

import greenroom as gr

C = TypeVar("C", bound=gr.Component)


def required(obj: gr.GameObject, kind: type[C]) -> C:
    """Like `obj.get`, but what is missing is named at once."""
    component = obj.get(kind)
    if component is None:
        raise LookupError(f"{obj.name!r} needs a {kind.__name__}.")
    return component
