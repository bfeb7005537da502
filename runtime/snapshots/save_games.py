"""Save games. Unlike a pickled snapshot, one is plain data: it runs no code, and outlasts a new build of the game."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from pyglm import glm

from greenroom.core.errors import FormatError, GreenroomError, InvalidTypeError, InvalidValueError, NotFoundError
from greenroom.core.files import decode_json, hold
from greenroom.core.paths import base_folder, is_within, joined_path, project_folder, write_path
from greenroom.engine import Engine
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ObjectRecord, write_id
from greenroom.scene.registry import registry, resolve
from greenroom.scene.snapshots import snapshot
from greenroom.scene.values import finite, shown
from greenroom.simulation.loop import Simulation
from greenroom.simulation.recording import Header
from greenroom.simulation.saves import ERROR, MAX_BYTES, MOST_SLOTS, flag_of, is_players_own
from greenroom.simulation.system import Phase
from greenroom.storage.embedding import Definitions, define, extracting, naming
from greenroom.storage.project import read_project
from greenroom.storage.value_format import read_id, read_value, write_value

from .level_changes import Changes, apply_changes, find_changes, is_saved
from .moved_files import moved_path, moves_of, with_moved_paths

FORMAT = "greenroom-save"
VERSION = 1
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_VECTORS: dict[int, Any] = {2: glm.dvec2, 3: glm.dvec3, 4: glm.dvec4}


class SaveGame(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    level: Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
    """From the project's top folder. Other paths start from the level's folder."""
    moves: Annotated[int, Meta(ge=0)] = 0
    """How long the project's `moved` list was. The paths follow the moves after those."""
    time: Annotated[float, Meta(ge=0, le=1e12)]
    state: Any
    changes: Changes
    systems: dict[str, list[tuple[str, Any]]]
    """What each system's `saved` gave, with the ids of its objects."""
    memory: dict[str, Any] = {}


def _checked_slot(slot: object) -> int:
    if isinstance(slot, bool) or not isinstance(slot, Integral) or not 1 <= int(slot) <= MOST_SLOTS:
        raise InvalidValueError(f"A save's slot is a whole number from 1 to {MOST_SLOTS}, not {shown(slot)}.")
    return int(slot)


def _project(engine: Engine) -> str:
    if engine.graph.path is None:
        raise InvalidValueError("A saved game names its level's file. Save this as a scene first.")
    return engine.simulation.saves.project or project_folder(engine.graph.folder)


def _fresh_level(engine: Engine, file: str) -> Engine:
    records = engine.open_level(file) or engine.prefabs.read_scene(file, stamps=True)
    # It is never stepped and loads no script, so it needs no Scene of its own.
    fresh = Engine(engine.scene, records, file, engine.prefabs)
    fresh.refreshes_files = False
    return fresh


def report(simulation: Simulation, message: str) -> None:
    """A save that cannot be written or loaded is no reason to end the player's game."""
    simulation.state[ERROR] = message
    print(message, file=sys.stderr)


def save_game(engine: Engine, slot: object) -> None:
    simulation, number = engine.simulation, _checked_slot(slot)
    if not simulation.stepping:
        _write(engine, number)
        return
    # The game's own mistakes are raised here, where they have a line.
    _project(engine)
    _plain_state(simulation)
    if simulation.is_leaving_level:
        simulation.after_step.insert(0, partial(_write_or_report, engine, number))
    else:
        simulation.before_next_level.append(partial(_write_or_report, engine, number))


def _write_or_report(engine: Engine, slot: int) -> None:
    try:
        _write(engine, slot)
    except GreenroomError as error:
        report(engine.simulation, f"The game was not saved. {error}")


def _write(engine: Engine, slot: int) -> None:
    simulation, graph, project, memory = engine.simulation, engine.graph, _project(engine), Definitions()
    with naming(memory):
        saved = SaveGame(
            level=write_path(str(graph.path), project),
            moves=len(moves_of(read_project(project))),
            time=simulation.time,
            state=_plain_state(simulation),
            changes=find_changes(_fresh_level(engine, str(graph.path)).graph, graph),
            systems={
                type(system).__name__: entries
                for system in simulation.active_systems(*Phase)
                if (entries := _entries(system.saved(), graph.folder))
            },
            memory=memory.table,
        )
    hold(len(content := msgspec.json.encode(saved)), MAX_BYTES, "The save", "bytes")
    _refuse_outside(saved, project)
    _put(engine, slot, content)
    simulation.state[flag_of(slot)] = True


def _entries(given: Iterator[tuple[GameObject, Any]], folder: str) -> list[tuple[str, Any]]:
    return [
        (write_id(obj.id), write_value(data, folder, tag_paths=True))
        for obj, data in given
        if obj.alive and is_saved(obj)
    ]


def _put(engine: Engine, slot: int, content: bytes | None) -> None:
    simulation, is_sound = engine.simulation, False
    with suppress(GreenroomError, RecursionError):
        former = _decoded(simulation.saves.files.get(slot, b""), "", _project(engine))
        is_sound = os.path.isfile(joined_path(_project(engine), former.level))
    simulation.saves.put(slot, content, is_sound=is_sound)
    simulation.state.pop(ERROR, None)


def delete_save(engine: Engine, slot: object) -> None:
    _put(engine, number := _checked_slot(slot), None)
    engine.simulation.state.pop(flag_of(number), None)


def _decoded(content: bytes, name: str, project: str) -> SaveGame:
    header = decode_json(content, name, msgspec.json.Decoder(Header).decode)
    if header.format != FORMAT:
        raise FormatError(f"{name} is not a saved game.")
    if header.version != VERSION:
        raise FormatError(f"{name} is from a newer version of the game: its format is {shown(header.version)}.")
    saved: SaveGame = decode_json(content, name, msgspec.json.Decoder(SaveGame).decode)
    if moves := moves_of(read_project(project))[saved.moves :]:
        parts = msgspec.json.decode(msgspec.json.encode([saved.changes, saved.systems, saved.memory]))
        changes, saved.systems, saved.memory = with_moved_paths(parts, saved.level, project, moves)
        saved.changes, saved.level = Changes(**changes), moved_path(saved.level, moves)
    return saved


def _refuse_outside(saved: SaveGame, project: str) -> None:
    """A save may come from anyone, so the only scripts and scenes that it can name are the game's own.

    Which text is a path depends on scripts that are not loaded yet, so all text is taken for one.
    """
    level = joined_path(project, saved.level)
    if not is_within(level, project):
        raise FormatError(f"Its level, {saved.level}, is outside the project.")
    parts: list[Any] = [saved.changes.changed, saved.changes.added, saved.systems]
    texts = set()
    for part in parts:
        if isinstance(part, str):
            texts |= {part, part.rpartition(":")[0]}
        elif isinstance(part, (dict, list, tuple)):
            parts += part.items() if isinstance(part, dict) else part
    for text in sorted(each for each in texts if "\0" not in each and not each.startswith("sample:")):
        if os.path.isfile(file := joined_path(base_folder(level), text)) and not is_within(file, project):
            raise FormatError(f"It names {text}, which is outside the project.")


def load_game(engine: Engine, slot: object) -> None:
    """The save is tried on a level of its own first, so one that fails leaves the running game as it is."""
    simulation, number, project = engine.simulation, _checked_slot(slot), _project(engine)
    if (content := simulation.saves.files.get(number)) is None:
        raise NotFoundError(f"There is no saved game in slot {number}.")
    try:
        saved = _decoded(content, simulation.saves.name_of(number), project)
        _refuse_outside(saved, project)
        if not os.path.isfile(file := joined_path(project, saved.level)):
            raise FormatError(f"It was made in {saved.level}, which this version of the game does not have.")
        fresh = _fresh_level(engine, file)
        with extracting():
            define(saved.memory)
            apply_changes(fresh, saved.changes)
            systems = {
                name: [(read_id(identity), read_value(data, fresh.graph.folder)) for identity, data in entries]
                for name, entries in saved.systems.items()
            }
        if not isinstance(_revived(saved.state, fresh.graph), dict):
            raise FormatError("Its state is no table.")
    except (GreenroomError, TypeError, ValueError, RecursionError) as error:
        simulation.saves.refused.add(number)
        raise FormatError(f"The saved game cannot be loaded, and is kept as it is. {error}") from None
    enter = partial(_enter, simulation, snapshot(fresh.graph.root), file, saved, systems)
    if simulation.stepping:
        simulation.after_step.append(enter)
    else:
        enter()


def _enter(
    simulation: Simulation, records: list[ObjectRecord], file: str, saved: SaveGame, systems: dict[str, Any]
) -> None:
    simulation.switch_level(records, file)
    own = {name: value for name, value in simulation.state.items() if is_players_own(name) and name != ERROR}
    values = _revived(saved.state, simulation.graph)
    simulation.state.clear()
    simulation.state |= {name: value for name, value in values.items() if not is_players_own(name)} | own
    simulation.time, simulation.time_scale = saved.time, 1.0
    for each in registry().systems:
        if each.name in systems or (each.serves and simulation.graph.tables.holds(each.serves)):
            system = simulation.system(resolve(each.target))
            for identity, data in systems.get(each.name, ()):
                # A clip, a field or a reaction may have left the level since.
                with suppress(GreenroomError, TypeError, ValueError, LookupError):
                    if obj := simulation.graph.objects.get(identity):
                        system.load_saved(obj, data)
            system.game_loaded()


def _plain_state(simulation: Simulation) -> Any:
    pairs = []
    for name, value in simulation.state.items():
        try:
            pairs += [] if is_players_own(name) else [[_plain(name), _plain(value)]]
        except (GreenroomError, RecursionError) as error:
            cause = error if isinstance(error, GreenroomError) else "It holds itself."
            raise InvalidTypeError(f"scene.state[{name!r}] cannot be saved. {cause}") from None
    return {"dict": pairs}


def _plain(value: Any) -> Any:
    if value is None or type(value) in (bool, int, str):
        return value
    if isinstance(value, Real):
        number = int(value) if isinstance(value, Integral) else float(value)
        return number if number - number == 0 else {"float": repr(number)}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {"dict": [[_plain(name), _plain(each)] for name, each in value.items()]}
    if type(value) in _COLLECTIONS.values():
        return {type(value).__name__: list(map(_plain, value if type(value) is tuple else sorted(value, key=repr)))}
    if isinstance(value, GameObject):
        return {"object": write_id(value.id)}
    if isinstance(value, (glm.dvec2, glm.dvec3, glm.dvec4, glm.vec2, glm.vec3, glm.vec4)):
        return {"vector": [finite(each, "A vector") for each in value]}
    raise InvalidTypeError(
        f"A save holds numbers, text, vectors, objects, and lists and dicts of those, but no {type(value).__name__}."
    )


def _revived(data: Any, graph: Graph) -> Any:
    if type(data) is list:
        return [_revived(each, graph) for each in data]
    if type(data) is not dict:
        return data
    ((kind, inner),) = data.items()
    if kind == "object":
        return graph.objects.get(read_id(inner))
    if kind == "vector" and len(inner) in _VECTORS:
        return _VECTORS[len(inner)](*inner)
    if (make := (_COLLECTIONS | {"dict": dict, "float": float}).get(kind)) is None:
        raise FormatError(f"Its state holds an unknown {shown(kind)}.")
    return make(_revived(inner, graph))
