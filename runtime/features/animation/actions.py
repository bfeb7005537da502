"""A state machine for characters: one Action is current, and plays its clip."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, TypedDict, Unpack

from greenroom.assets.cache import Assets
from greenroom.core.errors import InvalidTypeError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.core.paths import field_path
from greenroom.scene.component import NO_FILE, Component, key_of_users_class, short_name
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import ListOf
from greenroom.scene.field_types import FieldType
from greenroom.scene.fields import field, unshare_defaults
from greenroom.scene.hooks import check_hooks
from greenroom.scene.objects import GameObject
from greenroom.scene.values import ClassKey, shown, text

from .playback import checked_callback

if TYPE_CHECKING:
    from greenroom.api import Scene


class Action:
    """One state of a character's state machine. Subclass it, set the attributes that apply, and define its hooks.

    Each `Actions` component makes one instance of the class, with no arguments, and keeps it.
    """

    clip: str | None = None
    """The clip that the character's Animator2D, Animator3D or Timeline plays while this is current."""
    loop: bool | None = None
    """Whether the clip loops. By default it plays once if `then` is set, and otherwise uses the animator's setting."""
    speed: float = 1.0
    """Multiplies the animator's speed."""
    fade: float = 0.0
    """The cross-fade time of a 3D clip, in seconds."""
    then: str | type[Action] | None = None
    """The action that follows when the clip ends."""
    time_events: ClassVar[Mapping[str, float]] = {}
    """Events to emit, each with its time in the clip in seconds."""
    frame_events: ClassVar[Mapping[str, int]] = {}
    """Events to emit, each when a 2D clip enters that frame, counted from 0."""
    actions: Actions
    """The component that this belongs to."""
    time: float = 0.0
    """Seconds since this last became current."""

    def __init_subclass__(cls) -> None:
        unshare_defaults(cls)

    @property
    def object(self) -> GameObject:
        """The character."""
        return self.actions.object

    @property
    def scene(self) -> Scene:
        """The scene that the character is in."""
        return self.actions.scene

    def start(self) -> None:
        """Called when this becomes current, just after its clip has been started."""

    def update(self, dt: float) -> None:
        """Called every step while this is current, after the scripts' `update`."""

    def end(self) -> None:
        """Called when another action takes over, or the character is destroyed."""

    def on_event(self, name: str, *arguments: Any) -> None:
        """Called for each event that is emitted while this action is current."""

    def on_clip_end(self) -> None:
        """Called when the clip ends. Unless overridden, it goes on to `then`."""
        if self.then is not None:
            self.actions.set(self.then, restart=True)


class ActionType(FieldType):
    """The field type of an Action class. It is stored as `file.py:Class`, so that loading a scene runs no code."""

    blank, names_classes = "", True

    def check(self, value: Any, what: str) -> str:
        if isinstance(value, type) and issubclass(value, Action):
            key = ClassKey(key_of_users_class(value))
            key.cls = value if key.startswith(NO_FILE) else None
            return key
        if not isinstance(value, str):
            raise InvalidTypeError(f"{what} takes a subclass of Action or 'file.py:Class', not {shown(value)}.")
        file, _, name = text(value, what).rpartition(":")
        if value and (not file or "\0" in file or not all(part.isidentifier() for part in name.split("."))):
            raise InvalidValueError(
                f"{what} names a file and a class in it, such as 'hero.py:Idle', not {shown(value)}."
            )
        return value

    def anchored(self, stored: Any, folder: str) -> Any:
        if type(stored) is ClassKey or not stored:
            return stored
        return ClassKey(f"{field_path(folder, stored.rpartition(':')[0])}:{short_name(stored)}")


ActionClass = Annotated[Any, ActionType()]


class ActionRunner(Protocol):
    """The interface of the system that runs Actions."""

    def current(self, actions: Actions) -> str | None: ...
    def action(self, actions: Actions) -> Action | None: ...
    def set(self, actions: Actions, name: str, restart: bool) -> None: ...
    def emit(self, actions: Actions, name: str, arguments: tuple[Any, ...]) -> None: ...


def check_action_hooks(cls: type) -> None:
    check_hooks(cls, Action, ("start", "update", "end", "on_event", "on_clip_end"))


def action_name(key: str) -> str:
    return short_name(key).rpartition(".")[2]


class ActionsState(ComponentState["Actions"]):
    moves = "surely"

    @cached_property
    def listeners(self) -> list[tuple[str | None, Callable[..., Any]]]:
        """Pairs of an event name and a callback. The name is None for `on_change` callbacks."""
        return []

    @property
    def runner(self) -> ActionRunner:
        return self.system  # type: ignore[no-any-return]

    @property
    def class_keys(self) -> dict[str, ClassKey]:
        return {action_name(key): key for key in self.stored("classes") if key}

    def name_of(self, action: str | type[Action]) -> str:
        if not isinstance(action, (str, type)):
            raise InvalidTypeError(f"An action is chosen by its class or its name, not by {shown(action)}.")
        name, names = action if isinstance(action, str) else action.__name__, self.class_keys
        if name not in names:
            hint = did_you_mean(name, names) or f" Its actions are: {', '.join(names) or 'none'}."
            raise NotFoundError(f"{self.component.object.name!r} has no action {name!r}.{hint}")
        return name

    def listen(self, event: str | None, callback: Callable[..., Any]) -> Callable[[], None]:
        def cancel() -> None:
            self.listeners[:] = [each for each in self.listeners if each is not entry]

        self.listeners.append(entry := (event, checked_callback(callback)))
        return cancel

    def problems(self, assets: Assets) -> Iterator[str]:
        keys = list(dict.fromkeys(filter(None, self.stored("classes"))))
        for name in dict.fromkeys(action_name(key) for key in keys if self.class_keys[action_name(key)] != key):
            yield f"Actions.classes: two actions are called {name!r}, and only the last is used."
        if self.component.initial and self.component.initial not in self.component.names:
            hint = did_you_mean(self.component.initial, self.component.names)
            yield f"Actions.initial: there is no action {self.component.initial!r}.{hint}"


class _Keywords(TypedDict, total=False):
    enabled: bool
    classes: Iterable[type[Action] | str]
    initial: str
    animator: GameObject | None


class Actions(Component):
    """A state machine that runs one of a character's actions at a time: `Actions(Idle, Run, Attack)`."""

    __slots__ = ()
    __greenroom__: ClassVar[ActionsState]

    classes: ListOf[ActionClass] = field([], help="The actions, each a subclass of Action, as 'hero.py:Idle'.")
    initial: str = field("", help="The name of the action to start with. Leave it empty for the first.")
    animator: GameObject | None = field(
        None,
        help="The object whose animator plays the clips. By default this one, or the nearest below it that has one.",
    )

    def __init__(self, *actions: type[Action] | str, **values: Unpack[_Keywords]) -> None:
        given: dict[str, Any] = {"classes": actions} if actions else {}
        super().__init__(**given, **values)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the actions, which are their class names."""
        return tuple(state_of(self).class_keys)

    @property
    def current(self) -> str | None:
        """The current action's name. Assigning a name or a class is the same as `set`."""
        return state_of(self).runner.current(self)

    @current.setter
    def current(self, action: str | type[Action]) -> None:
        self.set(action)

    @property
    def action(self) -> Action | None:
        """The current Action instance. If none has started yet, reading this starts the initial one."""
        return state_of(self).runner.action(self)

    def set(self, action: str | type[Action], *, restart: bool = False) -> None:
        """End the current action and start another, now. Setting the current one does nothing, unless `restart`."""
        state_of(self).runner.set(self, state_of(self).name_of(action), restart)

    def emit(self, event: str, *arguments: Any) -> None:
        """Call the current action's `on_event`, and then every callback registered for the event."""
        state_of(self).runner.emit(self, text(event, "event"), arguments)

    def on(self, event: str, callback: Callable[..., Any]) -> Callable[[], None]:
        """Call `callback(*arguments)` whenever the event is emitted. Returns a function that unsubscribes."""
        return state_of(self).listen(text(event, "event"), callback)

    def on_change(self, callback: Callable[[str | None, str], Any]) -> Callable[[], None]:
        """Call `callback(former, current)` with the names when an action starts.

        Returns a function that unsubscribes.
        """
        return state_of(self).listen(None, callback)
