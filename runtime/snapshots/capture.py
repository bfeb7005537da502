"""Capturing everything that a run depends on, and writing it back."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from greenroom.core.checkpoint import Checkpoint, Group, Visitor, finish_groups, standard_visitor, write_groups
from greenroom.core.constant import is_ours
from greenroom.core.state_kinds import attributes_of
from greenroom.scene.checkpoints import capture_graph, graph_parts, graph_visitor, restoring_graph
from greenroom.simulation.scripting.namespaces import NAMESPACE, capture_namespaces

from .memory import memory_visitor, reach_from_fields, versions_in

if TYPE_CHECKING:
    from greenroom.engine import Engine

_visitors: WeakKeyDictionary[type, Visitor] = WeakKeyDictionary()


def visitor_for(cls: type) -> Visitor:
    if (found := _visitors.get(cls)) is None:
        found = graph_visitor(cls) or memory_visitor(cls) or standard_visitor(cls)
        # A visitor for a class with slots holds that class. Not keeping it lets a closed scene's scripts be freed.
        if all(is_ours(base) or not vars(base).get("__slots__") for base in cls.__mro__):
            _visitors[cls] = found
    return found


def fixed_parts(engine: Engine) -> list[object]:
    """The parts of a scene that the walk does not enter."""
    loader = engine.simulation.scripts.loader
    return [engine.scene, engine, engine.assets, engine.prefabs, loader, *graph_parts(engine.graph)]


def held_parts(engine: Engine) -> list[object]:
    """The captured parts that programs and windows keep hold of, so that a restore must never replace them."""
    simulation = engine.simulation
    feed = simulation.input_feed
    inputs = simulation.input, feed, feed.events
    return [simulation, simulation.scripts, *inputs, simulation.random, simulation.state, simulation.saves]


def capture(engine: Engine) -> Checkpoint:
    checkpoint = Checkpoint(visitor_for, fixed_parts(engine))
    capture_graph(checkpoint, engine.graph)
    capture_namespaces(checkpoint, engine.simulation.scripts.loader)
    # A subclass of Scene may have attributes of its own.
    if kind := attributes_of(type(engine.scene)):
        checkpoint.add(kind, [engine.scene])
    checkpoint.reach(held_parts(engine))
    checkpoint.walk()
    reach_from_fields(checkpoint)
    checkpoint.walk()
    return checkpoint


def write(engine: Engine, groups: list[Group]) -> None:
    namespaces = [each for kind, objects, _ in groups if kind is NAMESPACE for each in objects]
    versions = versions_in(groups)
    with restoring_graph(engine.graph, groups):
        write_groups(groups)
    engine.simulation.scripts.loader.keep_only([each for each in namespaces if isinstance(each, ModuleType)])
    vars(engine).pop("queries", None)
    finish_groups(groups)
    for handle, former in versions.items():
        # The restored systems hold what they derived from it, so they may never ask the cache for it.
        handle.observers.add(engine)
        if former not in (None, handle.version):
            handle.announce()
