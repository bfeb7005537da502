"""A program written against a release keeps working, and a file that leaves a default out keeps its meaning."""

import inspect
import subprocess
import sys
from pathlib import Path

import greenroom as gr
from greenroom.scene.component_state import class_info
from support import surface

RELEASED = Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()


def test_nothing_that_was_released_has_gone_or_changed():
    assert sorted(set(RELEASED) - set(surface.lines())) == []


def test_nothing_has_become_public_by_accident():
    assert sorted(set(surface.lines()) - set(RELEASED)) == [], "if it is meant to be, see support/surface.py"


def test_every_public_class_method_property_and_field_is_explained():
    bare = [cls.__name__ for cls in surface.classes() if not cls.__doc__]
    for cls in surface.classes():
        for name, member in surface.members(cls).items():
            if inspect.isfunction(member) or isinstance(member, (property, classmethod)):
                bare += [] if inspect.getdoc(getattr(cls, name)) else [f"{cls.__name__}.{name}"]
            elif issubclass(cls, gr.Component) and name in class_info(cls).fields:
                bare += [] if member.declared.help else [f"{cls.__name__}.{name}"]
    assert bare == []


def test_every_name_imports_in_a_new_process_and_render_stays_the_function():
    program = "from greenroom import *; import greenroom.render.pipeline, greenroom as gr; assert gr.render is render"
    subprocess.run([sys.executable, "-I", "-c", program], check=True)
