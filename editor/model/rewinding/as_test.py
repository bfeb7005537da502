"""Writing a moment of Play as a replay and a pytest file. The file's code is tried on a fresh scene first."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Generator
from typing import Any

import numpy as np

from greenroom.api import Scene
from greenroom.core.errors import GreenroomError, InvalidValueError, ScriptError
from greenroom.core.files import write_file
from greenroom.core.paths import AssetPath
from greenroom.engine import Engine, engine_of
from greenroom.scene import properties
from greenroom.scene.changes import FieldChange, OverrideChange, SubtreeChange
from greenroom.scene.component import short_name
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET, Ref
from greenroom.simulation.recording import SUFFIX, Recorder, fingerprint

from ..playing import split_batch
from .edit_log import Act, Applied, Deed
from .tape import Tape, silence

_MOST_ASSERTED = 8
_COMPONENT = """def component(obj, name):
    return next(each for each in obj.components if type(each).__name__ == name)
"""
_DIFFERS = (
    "the scene's file and this input lead to another moment. Either a script or a file changed during Play, the Python "
    "panel changed the run, or a script reads a clock or other random numbers than scene.random. After a change to a "
    "script, drag to the start, choose Run again, and save the test then."
)


def _refusal(reason: str) -> InvalidValueError:
    return InvalidValueError(f"No test was written: {reason}")


def replay_beside(test_file: str) -> str:
    return os.path.splitext(test_file)[0] + SUFFIX


def save_as_test(tape: Tape, scene_file: str, file: str) -> Generator[float, None, ScriptError | None]:
    """Yields the share that is done after each step. Returns the error that the test fails with, if any."""
    played, last = tape.document, tape.now
    wanted = fingerprint(played.simulation)
    engine = engine_of(scene := Scene.load(scene_file))
    engine.simulation.scripts.loader.objection = played.simulation.scripts.loader.objection
    engine.simulation.input_feed.bindings = played.simulation.input_feed.bindings
    engine.simulation.saves.start(scene.state, tape.first_saves, {})
    recorder = Recorder(engine.simulation, scene_file, 0, tape.run.dt)
    edits: dict[int, list[str]] = {}
    places = {obj: tuple(obj.position) for obj in scene.walk()}
    failure = None
    for step in range(last + 1):
        with silence():
            if not step:
                engine.simulation.scripts.wake_all()
            else:
                engine.simulation.input_feed.events += tape.events.get(step - 1, ())
                failure = _step(recorder, is_last=step == last)
            for entry in () if failure else tape.log.at(step):
                for line in _lines(engine, entry.deed):
                    _try(line, scene)
                    edits.setdefault(step, []).append(line)
        yield step / max(last, 1)
    if failure is None and fingerprint(engine.simulation) != wanted:
        raise _refusal(_DIFFERS)
    selected = [scene.by_id(each.id) for each in played.selection.objects[-_MOST_ASSERTED:] if each.parent]
    moved = [obj for obj, place in places.items() if obj.alive and place != tuple(obj.position)]
    checks = [] if failure else _checks(scene, list(filter(None, selected)) or moved)
    recorder.save(replay_beside(file))
    write_file(file, _source(file, last, edits, checks).encode())
    return failure


def _step(recorder: Recorder, *, is_last: bool) -> ScriptError | None:
    try:
        recorder.step()
    except SystemExit:
        if not is_last:
            raise _refusal(f"a script ends the game in step {recorder.recording.steps:,}.") from None
    except ScriptError as error:
        if not is_last:
            raise _refusal(f"a replay would stop at an error in step {recorder.recording.steps:,}. {error}") from error
        return error
    return None


def _try(line: str, scene: Scene) -> None:
    """The line is made of literals and of this module's own text, so running it runs nothing of the scene's."""
    try:
        exec(_COMPONENT + line, {"scene": scene})
    except (GreenroomError, AttributeError, StopIteration) as error:
        raise _refusal(f"`{line}` fails on the scene's file. {error}") from error


def _lines(engine: Engine, deed: Deed) -> list[str]:
    """An edit as Python."""
    at = f"after step {engine.simulation.steps:,}"
    advice = "Rewind to before that, or keep the edit and play again."
    if isinstance(deed, Act):
        raise _refusal(f"{deed.what} {at}, which a replay cannot hold. Rewind to before that.")
    if not isinstance(deed, Applied) or isinstance(change := deed.change, OverrideChange):
        return []
    lines = []
    for single in split_batch(change):
        new = getattr(single, deed.side)
        if not (isinstance(single, FieldChange) or (isinstance(single, SubtreeChange) and new is None)):
            raise _refusal(f"an object or a component was added, moved or removed {at}. {advice}")
        if (obj := engine.graph.objects.get(single.id)) is None:
            continue
        if isinstance(single, SubtreeChange):
            lines.append(f"{_named(obj)}.destroy()")
        elif properties.exists(obj, single.component):
            try:
                lines.append(_assignment(obj, single.component, single.field, new))
            except ValueError:
                raise _refusal(f"the edit of {single.field} {at} cannot be written as Python. {advice}") from None
    return lines


def _assignment(obj: GameObject, key: str, field: str, value: Any) -> str:
    if not field.isidentifier():
        raise ValueError(field)
    if value is UNSET:
        value = properties.declaration(obj, key, field).default
    if key != OBJECT:
        return f"component({_named(obj)}, {short_name(key)!r}).{field} = {_literal(obj, value)}"
    name = "quaternion" if field == "rotation" and len(value) == 4 else field
    return f"{_named(obj)}.{name} = {_literal(obj, value)}"


def _literal(obj: GameObject, value: Any) -> str:
    """A stored value as what its field takes. Raises ValueError for bulk data and assets in memory."""
    graph = graph_of(obj)
    if type(value) is Ref:
        return _named(graph.objects[value.id]) if value.id in graph.objects else "None"
    if type(value) is AssetPath and os.path.isabs(value):
        return repr(os.path.relpath(value, graph.folder).replace("\\", "/"))
    if isinstance(value, tuple):
        return f"({', '.join(_literal(obj, each) for each in value)}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_literal(obj, each)}' for key, each in value.items())}}}"
    if type(value) not in (type(None), bool, int, float, str, AssetPath):
        raise ValueError(value)
    return f"float('{value}')" if isinstance(value, float) and not np.isfinite(value) else repr(value)


def _named(obj: GameObject) -> str:
    names = []
    while obj.parent is not None and obj.actor is not None:
        names.append(f"[{obj.name!r}]")
        obj = obj.actor
    return "scene" + ("".join(reversed(names)) or ".root")


def _checks(scene: Scene, objects: list[GameObject]) -> list[str]:
    checks = [f"scene.time == pytest.approx({scene.time:.6f}, abs=1e-6)"]
    for obj in objects[:_MOST_ASSERTED]:
        place = tuple(round(each, 4) + 0.0 for each in obj.world_position)
        checks.append(f"tuple({_named(obj)}.world_position) == pytest.approx({place}, abs=1e-3)")
    plain = [(key, value) for key, value in scene.state.items() if _is_literal((key, value))]
    for key, value in plain[:_MOST_ASSERTED]:
        checks.append(f"scene.state[{key!r}] == {f'pytest.approx({value})' if type(value) is float else repr(value)}")
    return checks


def _is_literal(value: object) -> bool:
    try:
        return len(text := repr(value)) < 200 and bool(ast.literal_eval(text) == value)
    except (ValueError, SyntaxError):
        return False


def _source(file: str, steps: int, edits: dict[int, list[str]], checks: list[str]) -> str:
    name = re.sub(r"\W+", "_", os.path.splitext(os.path.basename(file))[0], flags=re.ASCII).removeprefix("test_")
    replay = os.path.basename(replay_beside(file))
    imports = "from pathlib import Path\n\n" + "import pytest\n\n" * bool(checks) + "import greenroom as gr\n\n"
    parts = [f"{imports}REPLAY = Path(__file__).with_name({replay!r})\n"]
    if any(line.startswith("component(") for lines in edits.values() for line in lines):
        parts.append(_COMPONENT)
    test, arguments = [f"def test_{name}():"], "REPLAY"
    if edits:
        body = ["def edit(scene, step):", '    """The edits that were made during Play."""']
        for step, lines in edits.items():
            # A drag writes a field many times. Of the writes in a row to one field, only the last counts.
            targets = [line.rpartition(" = ")[0] or object() for line in lines]
            kept = [line for at, line in enumerate(lines) if targets[at] not in targets[at + 1 : at + 2]]
            body += [f"    if step == {step}:", *(f"        {line}" for line in kept)]
        parts.append("\n".join(body) + "\n")
        arguments += ", between_steps=edit"
    test.append(f"    {'scene = ' * bool(checks)}gr.replay({arguments})  # {steps:,} steps")
    test += [f"    assert {each}" for each in checks]
    return "\n\n".join([*parts, "\n".join(test) + "\n"])
