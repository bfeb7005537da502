"""How a scene shows in a notebook: a picture, and the top of its tree."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from itertools import islice
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.engine import engine_of
from greenroom.scene.internal import components_of, first_child, next_sibling

from .frame import encoded
from .headless import render

if TYPE_CHECKING:
    from collections.abc import Iterator

    from greenroom.api import Scene
    from greenroom.scene.objects import GameObject

SIZE = (480, 320)
MOST_TRIANGLES = 5_000_000
"""More would hold up a cell for many seconds where there is no graphics card."""
MOST_ROWS, MOST_CHILDREN, MOST_LEVELS, MOST_LETTERS = 300, 20, 12, 80


def scene_html(scene: Scene) -> str:
    count = len(engine_of(scene).graph.objects) - 1
    # The classes keep MathJax from reading "$" in a name as the start of a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">'
        f'{_picture(scene)}<div style="max-height:{SIZE[1]}px;overflow:auto;line-height:1.5">'
        f"{_dim(f'{count:,} object' + 's' * (count != 1))}{_branch(scene.root, _listed(scene.root))}</div></div>"
    )


def _picture(scene: Scene) -> str:
    try:
        if (triangles := scene.stats().triangles) > MOST_TRIANGLES:
            reason = f"{triangles:,} triangles would take a while. Call gr.render(scene)."
        else:
            data = b64encode(encoded(render(scene, SIZE, quality="medium"), "PNG", "A notebook")).decode()
            return f'<img src="data:image/png;base64,{data}" width="{SIZE[0]}" alt="A picture of the scene">'
    except GreenroomError as error:
        reason = str(error)
    return f'<div style="max-width:{SIZE[0]}px">{_dim(f"No picture: {reason}")}</div>'


def _children(obj: GameObject) -> Iterator[GameObject]:
    child = first_child(obj)
    while child is not None:
        yield child
        child = next_sibling(child)


def _listed(root: GameObject) -> set[GameObject]:
    """The objects that get a row. Upper levels come first, so that one deep branch does not take every row."""
    listed: set[GameObject] = set()
    level = [root]
    for _ in range(MOST_LEVELS):
        below = (child for obj in level for child in islice(_children(obj), MOST_CHILDREN))
        listed.update(level := list(islice(below, MOST_ROWS - len(listed))))
    return listed


def _branch(obj: GameObject, listed: set[GameObject]) -> str:
    # A script's key ends in its class's name, so naming it loads nothing.
    notes = [key.rpartition(":")[2] for key in components_of(obj)] + ["inactive"] * (not obj.active)
    label = f"<bdi>{escape(_short(obj.name))}</bdi> {_dim(_short(', '.join(notes)))}"
    if not (children := list(_children(obj))):
        return f'<div style="padding-left:1.1em">{label}</div>'
    rows = [_branch(child, listed) for child in children[:MOST_CHILDREN] if child in listed]
    if left_out := len(children) - len(rows):
        rows.append(f'<div style="padding-left:1.1em">{_dim(f"… {left_out:,} more")}</div>')
    return (
        f'<details{" open" * (obj.parent is None)}><summary style="display:list-item;cursor:pointer">{label}</summary>'
        f'<div style="padding-left:1em">{"".join(rows)}</div></details>'
    )


def _short(text: str) -> str:
    return text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]}…"


def _dim(text: str) -> str:
    return f'<span style="opacity:0.6">{escape(text)}</span>'
