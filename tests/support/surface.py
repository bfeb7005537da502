"""Every public name, argument, field default and command-line option, a line each.

After adding one: python tests/support/surface.py > tests/release/surface.txt
"""

import inspect
import re
from typing import get_type_hints, is_typeddict

import typer

import greenroom as gr
import greenroom.editor
import greenroom.testing
from greenroom.editor.cli.main import app
from greenroom.queries import Choice
from greenroom.scene.component_state import class_info
from greenroom.scene.objects import Initial

EDITOR = [getattr(greenroom.editor, name) for name in greenroom.editor.__all__]
KEYWORDS = [Choice, Initial]


def arguments(function):
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    return re.sub(r"<[^>]*>", "...", str(signature.replace(parameters=bare, return_annotation=signature.empty)))


def classes():
    exported = [getattr(gr, name) for name in gr.__all__]
    return [each for each in exported + EDITOR if inspect.isclass(each)]


def members(cls):
    """Those that no public base class has too. A collider's are all listed, since each kind was released with them."""
    bases = [base for base in cls.__mro__[1:] if base in classes() or base.__module__ == "builtins"]
    bases = [base for base in bases if base is not gr.Collider]
    names = {*dir(cls), *(name for base in cls.__mro__ for name in inspect.get_annotations(base))}
    own = [name for name in names if name in vars(cls) or not any(hasattr(base, name) for base in bases)]
    return {name: inspect.getattr_static(cls, name, None) for name in sorted(own) if not name.startswith("_")}


def class_lines(cls):
    made_by_hand = issubclass(cls, (gr.Component, gr.Renderer, gr.Scene)) and "__init__" in vars(cls)
    yield cls.__name__ + (arguments(cls.__init__) if made_by_hand else "")
    for name, member in members(cls).items():
        if issubclass(cls, gr.Component) and name in class_info(cls).fields:
            yield f"{cls.__name__}.{name} = {member.default!r}"
        elif inspect.isfunction(member) or isinstance(member, (classmethod, staticmethod)):
            yield f"{cls.__name__}.{name}{arguments(getattr(cls, name))}"
        else:
            yield f"{cls.__name__}.{name}{' (assignable)' if getattr(member, 'fset', None) else ''}"


def lines():
    for name, value in zip(greenroom.editor.__all__, EDITOR, strict=True):
        yield f"editor.{name}{arguments(value) if inspect.isfunction(value) else ''}"
    yield from (f"testing.{name}{arguments(getattr(greenroom.testing, name))}" for name in greenroom.testing.__all__)
    for name in gr.__all__:
        if not inspect.isclass(value := getattr(gr, name)):
            yield name + (arguments(value) if inspect.isfunction(value) else "")
    for cls in classes():
        yield from class_lines(cls)
    for keywords in filter(is_typeddict, KEYWORDS):
        yield f"**{keywords.__name__.lower()}: {', '.join(get_type_hints(keywords))}"
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        for parameter in command.params:
            yield f"greenroom {name} {' '.join(parameter.opts + parameter.secondary_opts)}"
        if not command.params:
            yield f"greenroom {name}"


if __name__ == "__main__":
    print("\n".join(lines()))
