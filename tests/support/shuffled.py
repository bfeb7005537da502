"""Random scenes with nested prefabs, and ways to compare scenes."""

import contextlib

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.scene.component_state import class_info
from greenroom.scene.snapshots import snapshot
from greenroom.scene.values import Ref
from support.random_edits import random_edit


def shuffle(rng, scene, count, sources=()):
    for _ in range(count):
        with contextlib.suppress(gr.GreenroomError):
            random_edit(rng, scene, sources)


def level_with_prefabs(rng, folder):
    """An open level that holds two prefabs, of which the second holds the first. Gives it and their paths."""
    sources = []
    for name in ("inner", "outer"):
        source = gr.Scene()
        source.save(folder / "parts" / f"{name}.scene.json")
        source.create("A").create("B").create("C")
        for each in sources:
            source.instantiate(each)
        shuffle(rng, source, 15, sources)
        source.save()
        sources.append(source.path)
    level = gr.Scene()
    for each in (*sources, sources[1]):
        level.instantiate(each)
    level.save(folder / "level.scene.json")
    return Document.open(str(level.path)), sources


def names_are_settled(scene):
    """False while an object of a link goes by another name, because one of the scene's holds its own."""
    return not any("was taken" in note for preserved in scene._graph.preserved.values() for note in preserved.notes)


def look(top, *, ids=True, names=True):
    """Everything about a subtree but its links. Without `ids`, objects are known by their place in it."""
    records = snapshot(getattr(top, "root", top))
    known_as = {record.id: record.id if ids else place for place, record in enumerate(records)}

    def plain(value):
        if type(value) is Ref:
            return known_as.get(value.id)
        if isinstance(value, dict):
            return {name: plain(item) for name, item in value.items()}
        return tuple(map(plain, value)) if type(value) is tuple else value

    def fields(component):
        defaults = (
            {}
            if ":" in component.key
            else {name: each.default for name, each in class_info(component.cls).fields.items()}
        )
        return {name: plain(value) for name, value in (defaults | component.unknown_fields | component.values).items()}

    own = (*["name"] * names, "actor", "active", "tags", "position", "rotation", "scale", "shear")
    return [
        {"id": known_as[record.id], "parent": known_as.get(record.parent)}
        | {name: getattr(record, name) for name in own}
        | {each.key: fields(each) for each in record.components}
        for record in records
    ]
