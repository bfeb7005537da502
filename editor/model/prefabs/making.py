"""Turning objects of a scene into a prefab and its first instance."""

from msgspec.structs import replace
from pyglm import glm

from ....api import Scene, absolute
from ....errors import InvalidValueError
from ....scene import subtrees, tree
from ....scene.objects import GameObject
from ....scene.records import LINK_ROOT, OBJECT, Link, ObjectRecord, Overrides, derived_id
from ....scene.references import redirect
from ....scene.values import ZERO, Ref, map_leaves, referred_ids, remap_refs
from ....storage.instances import instance_records
from ....storage.scene_format import SUFFIX
from ....storage.sources import stem
from .. import operations
from ..document import Document
from ..selection import topmost
from .marks import instance_of, missing_below, source_of
from .references import cut_outside, override_outside
from .rewriting import write_prefab


def make_prefab(document: Document, objects: list[GameObject], path: str) -> GameObject:
    """Save objects to a file, and put an instance of it in their place.

    One object becomes the prefab's root. Several are gathered below a new one, which stands in their midst.
    """
    path, tops = absolute(path, document.folder), operations.in_tree_order(topmost(objects))
    _check(document, tops, path)
    with document.history.step(f"Make prefab {stem(path)}"):
        actor = _hand_over(document, tops[0] if len(tops) == 1 else _gathered(document, tops, stem(path)), path)
    document.follow_sources()
    document.selection.set([actor])
    return actor


def _check(document: Document, tops: list[GameObject], path: str) -> None:
    if not tops or tops[0]._parent is None:
        raise InvalidValueError("Select some objects below the root to make a prefab of.")
    if not path.lower().endswith(SUFFIX):
        raise InvalidValueError(f"A prefab is a scene file, so its name must end in {SUFFIX}: {path}.")
    if document.is_at(path):
        raise InvalidValueError(f"{document.name} is the open scene, and cannot be a prefab in itself: a cycle.")
    inside = dict.fromkeys(obj for top in tops for obj in tree.subtree(top))
    for obj in inside:
        if (actor := instance_of(obj)) and actor not in inside:
            raise InvalidValueError(
                f"{obj.name!r} comes from the file that {actor.name!r} links to. "
                f"Make a prefab of a duplicate, or unpack {actor.name!r} first."
            )
    document.scene._sources.refuse_cycle(
        path, {link.source for obj in inside if (link := document.graph.links.get(obj._id))}
    )


def _gathered(document: Document, tops: list[GameObject], name: str) -> GameObject:
    parent = tops[0]._parent or tops[0]
    while parent._parent is not None and not all(tree.is_within(obj, parent) for obj in tops):
        parent = parent._parent
    holder = parent.create_actor(operations.free_name(name, parent))
    holder.world_position = sum((glm.dvec3(obj.world_position) for obj in tops), glm.dvec3()) / len(tops)
    if tops[0]._parent is parent:
        parent.add_child(holder, index=parent.children.index(tops[0]))
    operations.reparent(document, tops, holder)
    return holder


def _hand_over(document: Document, top: GameObject, path: str) -> GameObject:
    """The objects keep their ids in the file, which is how other scenes go on finding them. See `storage.aliases`."""
    graph, sources = document.graph, document.scene._sources
    former = subtrees.snapshot(top)
    unseen = _unseen_targets(top, former)
    root = replace(former[0], parent=0, actor=True, name=stem(path), kept=None)
    new_ids = {old: derived_id(top._id, old) for old in (*(record.id for record in former[1:]), *unseen)}
    records = [root, *map(replace, former[1:])]
    overrides = remap_refs(_withhold_outside_references(records, top), lambda old: new_ids.get(old, old))
    prefab = Scene._from_records(records, path, sources)
    if root.position != ZERO:
        prefab.root.position = ZERO
        overrides.setdefault(LINK_ROOT, {})[OBJECT, "position"] = root.position
    cut_outside(prefab._graph, former, unseen)
    write_prefab(document, path, prefab._to_save(path))
    place = ObjectRecord(top._id, former[0].parent, former[0].name, kept=former[0].kept)
    subtrees.replace_subtree(top, instance_records(place, Link(path, overrides), sources.get(path)))
    override_outside(graph, former, new_ids)
    redirect(graph, new_ids)
    return graph.objects[top._id]


def _withhold_outside_references(records: list[ObjectRecord], top: GameObject) -> dict[int, Overrides]:
    """Clear the overrides that lead out of the prefab, and give them as overrides of its first instance.

    `cut_outside` sees to those of objects that are there. These may be of objects in a missing file.
    """
    outside = top._graph.objects.keys() - {record.id for record in records}
    withheld: dict[int, Overrides] = {}

    def cut(leaf: object) -> object:
        return None if type(leaf) is Ref and leaf.id in outside else leaf

    for record in records:
        if not (record.link and source_of(top._graph.objects[record.id]).missing):
            continue
        kept = map_leaves(record.link.overrides, cut)
        for target, found in record.link.overrides.items():
            node = derived_id(record.id, target)
            if leading_out := {slot: value for slot, value in found.items() if value != kept[target][slot]}:
                withheld[LINK_ROOT if node == top._id else node] = leading_out
        record.link = replace(record.link, overrides=kept)
    return withheld


def _unseen_targets(top: GameObject, records: list[ObjectRecord]) -> set[int]:
    """The ids that these records refer to, and that may be objects of a missing file among them."""
    graph = top._graph
    if not (failure := missing_below(top)):
        return set()
    values = tuple((each.values, each.strays) for record in records for each in record.components)
    overrides = tuple(record.link.overrides for record in records if record.link)
    unseen = set(referred_ids((values, overrides))) - graph.objects.keys()
    inside = {record.id for record in records}
    if unseen and any(source_of(graph.objects[each]).missing for each in graph.links.keys() - inside):
        raise InvalidValueError(
            f"{top.name!r} refers to objects in missing files, which may lie inside or outside the prefab. {failure}"
        )
    return unseen
