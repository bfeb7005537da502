"""Snapshot, and taking, restoring, copying and pickling with it."""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex

from greenroom.core.checkpoint import Checkpoint, Group, write_groups
from greenroom.core.collector import collector_paused
from greenroom.core.constant import Constant
from greenroom.core.errors import FormatError, GreenroomError, InvalidTypeError, InvalidValueError
from greenroom.core.version import VERSION
from greenroom.scene.values import shown
from greenroom.simulation.saves import is_players_own

from .capture import capture, fixed_parts, visitor_for, write

if TYPE_CHECKING:
    from greenroom.engine import Engine

    from .transfer import Encoded, Frozen

_MADE_BY = f"Greenroom {VERSION} on Python {sys.version_info.major}.{sys.version_info.minor}"


class Content:
    """What a Snapshot holds: the checkpoint of an engine or, once unpickled, the encoding of one."""

    def __init__(self) -> None:
        self.engine: Engine | None = None
        self.groups: list[Group] = []
        self.frozen: Frozen | None = None
        self.encoded: Encoded | None = None
        self.path: str | None = None
        self.time = 0.0
        self.asset_versions: dict[str, int] = {}


class Snapshot(Constant):
    """One moment of a scene, as `Scene.snapshot` gives it. It can be restored any number of times, and pickled."""

    __slots__ = ("__greenroom__", "__weakref__")
    __greenroom__: Content

    def __init__(self) -> None:
        raise InvalidTypeError("Take a snapshot with scene.snapshot().")

    def __repr__(self) -> str:
        return f"<Snapshot at {self.time:g} s>"

    @property
    def time(self) -> float:
        """The scene's time when it was taken."""
        return self.__greenroom__.time

    def __deepcopy__(self, _memo: object) -> Snapshot:
        return self

    def __copy__(self) -> Snapshot:
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        from .transfer import Reach, encode

        content = _taken(self)
        if (engine := content.engine) is None:
            encoded = content.encoded
        else:
            encoded = encode(engine, self, _groups(self, engine), Reach.ANYWHERE)
        # The version comes first, since another version may not even have the classes that follow.
        return _unpickled, (_MADE_BY,), (content.path, content.time, encoded and tuple(encoded))

    def __setstate__(self, state: Any) -> None:
        from .transfer import Encoded

        content = self.__greenroom__
        content.path, content.time, content.encoded = state[0], state[1], Encoded(*state[2])


def _blank() -> Snapshot:
    snapshot = object.__new__(Snapshot)
    snapshot.__greenroom__ = Content()
    return snapshot


def _unpickled(made_by: str) -> Snapshot:
    if made_by != _MADE_BY:
        raise FormatError(f"This snapshot was pickled by {made_by}, and this is {_MADE_BY}. Load it with that.")
    return _blank()


def _taken(snapshot: Snapshot) -> Content:
    content = snapshot.__greenroom__
    if content.engine is None and content.encoded is None:
        raise InvalidValueError("This snapshot is taken when the step that asked for it ends. Use it in a later step.")
    return content


def take(engine: Engine) -> Snapshot:
    """Within a step, the snapshot is filled when the step ends."""
    simulation = engine.simulation
    if not simulation.stepping:
        # A restore would otherwise put placeholders back in place of the scripts that the program has got since.
        simulation.scripts.wake_all()
        return take_now(engine)
    for waiting in simulation.after_step:
        if isinstance(waiting, partial) and waiting.func is _fill:
            return waiting.args[0]  # type: ignore[no-any-return]
    snapshot = _blank()
    snapshot.__greenroom__.time = simulation.time
    simulation.after_step.insert(0, partial(_fill, snapshot, engine))
    return snapshot


def take_now(engine: Engine) -> Snapshot:
    if engine.simulation.stepping:
        raise InvalidValueError(
            "A scene cannot be copied or pickled in the middle of its step. Call scene.snapshot() instead."
        )
    _fill(snapshot := _blank(), engine)
    return snapshot


def _fill(snapshot: Snapshot, engine: Engine) -> None:
    content = snapshot.__greenroom__
    with collector_paused():
        checkpoint = capture(engine)
        if checkpoint.opaque:
            content.frozen = _frozen(snapshot, engine, checkpoint)
    content.engine, content.groups, content.asset_versions = engine, checkpoint.groups, engine.assets.all_versions()
    content.path, content.time = engine.graph.path, engine.simulation.time


def _frozen(snapshot: Snapshot, engine: Engine, checkpoint: Checkpoint) -> Frozen:
    from .blame import refusal
    from .transfer import Frozen

    groups = checkpoint.groups
    try:
        return Frozen(engine, snapshot, groups, [states for kind, _, states in groups if kind.inner])
    except Exception:  # An object's own pickling may raise anything.
        for each in checkpoint.opaque:
            try:
                Frozen(engine, snapshot, groups, each)
            except Exception as error:
                raise refusal(engine, checkpoint, each) from error
        raise


def _groups(snapshot: Snapshot, engine: Engine) -> list[Group]:
    """The groups of a snapshot for the engine that it was taken of."""
    content = snapshot.__greenroom__
    if content.frozen is None:
        return content.groups
    thawed = iter(content.frozen.thaw(engine, snapshot))
    return [group._replace(states=next(thawed)) if group.kind.inner else group for group in content.groups]


def _groups_for(snapshot: Snapshot, engine: Engine) -> list[Group]:
    content = _taken(snapshot)
    if content.engine is engine:
        return _groups(snapshot, engine)
    from .transfer import Reach, decode, encode

    encoded = content.encoded
    if content.engine is not None:
        encoded = encode(content.engine, snapshot, _groups(snapshot, content.engine), Reach.SAME_PROCESS)
    assert encoded is not None
    # Scripts import from the scene's folder.
    path, engine.graph.path = engine.graph.path, content.path
    try:
        return decode(encoded, engine, snapshot)
    except GreenroomError as error:
        raise type(error)(f"The snapshot cannot be restored. {error}") from error
    finally:
        engine.graph.path = path


def restore(engine: Engine, snapshot: Snapshot) -> None:
    """Within a step, this happens when the step ends, and leaves the input and the count of steps as they are."""
    if not isinstance(snapshot, Snapshot):
        raise InvalidTypeError(f"restore takes what scene.snapshot() gave, not {shown(snapshot)}.")
    if engine.simulation.stepping:
        engine.simulation.after_step.append(partial(_restore_in_run, engine, snapshot))
    elif engine.graph.listener is not None:
        raise InvalidValueError("A scene cannot be restored while it is open in the editor. Use Undo.")
    else:
        restore_now(engine, snapshot)


def _restore_in_run(engine: Engine, snapshot: Snapshot) -> None:
    """The player's hands, saves and settings go on, as does a recording, whatever moment the game returns to."""
    simulation = engine.simulation
    hands, steps = Checkpoint(visitor_for, fixed_parts(engine)), simulation.steps
    hands.reach([simulation.input, simulation.saves])
    hands.walk()
    own = {name: value for name, value in simulation.state.items() if is_players_own(name)}
    restore_now(engine, snapshot)
    write_groups(hands.groups)
    simulation.steps = steps
    for name in filter(is_players_own, simulation.state.keys() - own.keys()):
        del simulation.state[name]
    simulation.state |= own


def restore_now(engine: Engine, snapshot: Snapshot) -> list[Group]:
    """Returns what was written."""
    content = snapshot.__greenroom__
    with collector_paused(), engine.graph.listening(None):
        write(engine, groups := _groups_for(snapshot, engine))
        if content.engine is not None and content.engine.assets is engine.assets:
            now, then = engine.assets.all_versions(), content.asset_versions
            if now != then and (reloaded := {path for path, version in then.items() if now[path] != version}):
                engine.assets_changed(reloaded)
                engine.follow_readable_prefabs()
    return groups


def copy_into(target: Engine, source: Engine) -> dict[int, object]:
    """Make a new engine a copy of another. Returns the copy of each captured object, by the original's `id`."""
    target.seen, target.refreshes_files, target.open_level = (
        source.seen.copy(),
        source.refreshes_files,
        source.open_level,
    )
    target.simulation.scripts.loader.follow(source.simulation.scripts.loader)
    snapshot = take_now(source)
    originals = [objects for _, objects, _ in snapshot.__greenroom__.groups if objects]
    copies = restore_now(target, snapshot)
    return {
        id(old): new
        for objects, group in zip(originals, copies, strict=True)
        for old, new in zip(objects, group.objects, strict=True)
    }
