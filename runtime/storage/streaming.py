"""Building a scene while its file is read, so that records never pile up: quicker, and in half the memory.

It takes a file with no links, in which parents come first and no id or name is used twice.
Any other is left to `Sources.read_scene`, which sorts it out or says what is wrong.
"""

from collections.abc import Callable

from ..scene.bulk import Tangled, append_all
from ..scene.component import built
from ..scene.graph import Graph
from ..scene.objects import Actor
from ..scene.records import ObjectRecord
from ..scene.subtrees import furnish
from .plain_lines import LINES_AT_ONCE
from .scene_format import as_root, read_objects, split_scene


def stream(data: bytes, path: str, begin: Callable[[ObjectRecord], Graph]) -> bool:
    """`begin` makes a scene of the root alone. False means that the scene, if one was begun, is of no use."""
    if b'"link' in data:
        return False
    header, lines = split_scene(data, path)
    first = read_objects(lines, 0, 1, path)
    if not first or first[0].parent or first[0].link:
        return False
    graph = begin(as_root(first[0], header))
    graph.transforms.columns.make_room(len(lines) + 1)
    actors = [graph.root]
    for start in range(1, len(lines), LINES_AT_ONCE):
        records = read_objects(lines, start, start + LINES_AT_ONCE, path)
        rich = [
            each
            for each in records
            if each.components or each.actor or each.kept or each.under or each.index is not None
        ]
        if any(each.link or each.under or each.index is not None for each in rich):
            return False
        try:
            append_all(graph, records)
        except Tangled:
            return False
        for record in rich:
            obj = furnish(graph, record, map(built, record.components))
            if isinstance(obj, Actor):
                actors.append(obj)
    # A name that is used twice is listed once.
    return sum([len(actor._names) for actor in actors]) == len(lines) - 1
