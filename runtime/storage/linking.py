"""Placing a source in a live scene, and bringing an instance into line with its source again."""

from collections.abc import Iterable
from typing import Any, cast

from msgspec.structs import replace

from ..scene import subtrees
from ..scene.edits import scope_below
from ..scene.graph import Graph
from ..scene.names import checked_name, name_taken, unique_name
from ..scene.objects import Actor, GameObject
from ..scene.records import LINK_ROOT, OBJECT, Link, ObjectRecord
from ..scene.references import redirect
from .aliases import Aliases, instance_aliases
from .instances import Source, instance_records
from .links import collapse, expand
from .sources import Sources, stem


def instantiate(parent: GameObject, sources: Sources, path: str, name: str | None, given: dict[str, Any]) -> Actor:
    graph, scope = parent._graph, scope_below(parent)
    if name is not None and name in scope._names:
        raise name_taken(name, scope._name)
    source = sources.get(path)
    name = name or unique_name(checked_name(stem(path)), scope._names, scope._counters)
    overrides = {LINK_ROOT: {(OBJECT, field): value for field, value in given.items()}} if given else {}
    records = instance_records(ObjectRecord(graph.new_id(), parent._id, name), Link(path, overrides), source)
    return cast(Actor, subtrees.insert(graph, records))


def relink(actor: GameObject, sources: Sources, link: Link | None = None) -> None:
    """Rebuild a linked Actor from its source as it is now, or from another link. It is one edit.

    Objects that remain keep their ids and handles, and what was added below them stays.
    """
    own = collapse(subtrees.snapshot(actor))
    own[0].link = link or own[0].link
    subtrees.replace_subtree(actor, expand(own, sources.get_or_stand_in, actor._name))


def sources_behind(links: Iterable[Link]) -> dict[str, Source]:
    """By path, the readings that these links came from, and those of the links inside them."""
    found: dict[str, Source] = {}
    waiting = {link.source: link.revision for link in links}
    while waiting:
        path, source = waiting.popitem()
        if path not in found and isinstance(source, Source):
            found[path] = source
            waiting |= {record.link.source: record.link.revision for record in source.records if record.link}
    return found


def follow_sources(graph: Graph, sources: Sources) -> None:
    """Relink each Actor whose source now holds something else than it did."""
    verdicts: dict[tuple[str, object], bool] = {}

    def is_behind(link: Link) -> bool:
        if (key := (link.source, link.revision)) not in verdicts:
            now = sources.get_or_stand_in(link.source)
            verdicts[key] = now is not link.revision and _content(now) != _content(cast(Source, link.revision))
        return verdicts[key]

    behind = [graph.objects[identity] for identity, link in graph.links.items() if is_behind(link)]
    with subtrees.collector_paused():
        # Parents first, because relinking one Actor relinks those below it.
        for actor in sorted(behind, key=lambda each: each._row):
            if is_behind(graph.links[actor._id]):
                relink(actor, sources)
        aliases: Aliases = {}
        for actor in behind:
            aliases |= instance_aliases(actor._id, cast(Source, graph.links[actor._id].revision))
        redirect(graph, {old: new for old, new in aliases.items() if old not in graph.objects})


def _content(source: Source) -> object:
    records = [
        replace(each, link=replace(each.link, revision=None, originals={})) if each.link else each
        for each in source.records
    ]
    return records, source.notes, source.failure
