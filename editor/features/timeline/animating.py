"""The clip that is being edited: its playhead, its preview, and the keys that edits set."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from greenroom.components.camera import Camera
from greenroom.editor.features.animation.poses import ClipPreview, Poses
from greenroom.editor.model.document import Document
from greenroom.editor.ui.motion import note_animated
from greenroom.editor.ui.panels.viewport.pins import Pin, Pinning
from greenroom.features.timeline.curves import key_before, value_at
from greenroom.features.timeline.targets import CAMERA, find_target, path_of
from greenroom.features.timeline.timeline import Timeline
from greenroom.features.timeline.tracks import hold_key_count
from greenroom.scene import properties
from greenroom.scene.changes import BatchChange, Change, FieldChange
from greenroom.scene.component_state import state_of
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.internal import components_of
from greenroom.scene.keyed_tracks import Address, StoredKey, StoredTracks
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import PhrasedType
from greenroom.scene.records import OBJECT
from greenroom.scene.values import Ref

from .keys import Chosen, key_time, new_key, with_keys
from .pose import Binder, Bound, Place, Pose, can_pose, field_value, present_value

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

FRAME_RATES = (10, 12, 24, 30, 60)


@dataclass
class Session:
    """What one tab has open in the Timeline panel. None of it is saved."""

    owner: int = 0
    """The id of the object that has the Timeline."""
    clip: str = ""
    time: float = 0.0
    previewing: bool = False
    playing: bool = False
    recording: bool = False
    pinned: bool = False
    chosen: Chosen = field(default_factory=dict)


def is_keyable(obj: GameObject, key: str, name: str) -> bool:
    if key == "Timeline" or not can_pose(obj, key, name):
        return False
    return not isinstance(properties.declaration(obj, key, name).field_type, (ChunkedType, PhrasedType))


class Animating(Pinning):
    """Follows the selection from one Timeline to another, unless it is pinned."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._sessions: dict[Document, Session] = {}
        self._poses = editor.service(Poses)
        self._animators: set[Any] = set()
        self.opened()

    def opened(self) -> None:
        document = self.editor.document
        if document not in self._sessions:
            # A tool may commit while the pose is lent, and the journal may then write the whole scene.
            document.history.observers.insert(0, lambda changes: self._pose.exchange())
            document.history.observers += [lambda changes: self._pose.exchange(), self._warn_of_hidden_edits]
        self.session = self._sessions.setdefault(document, Session())
        self._pose, self._binder = Pose(document.graph), Binder()
        self._selection: object = document.selection.version if self.session.owner else None
        self._bound_for: object = None
        self._posed_for: object = None
        self._tracks: list[Bound] = []
        self._fields: dict[Place, list[Bound]] = {}
        self._is_rendered = True

    def closing(self) -> None:
        self.session.playing = False
        self._pose.show({})
        self._show_model_clips({})

    def closed(self, document: Document) -> None:
        self._sessions.pop(document, None)

    def pins(self) -> Iterable[Pin]:
        return ()

    @property
    def rate(self) -> int:
        """Times snap to this many frames a second."""
        rate: int = self.editor.settings.get("timeline_rate", 10)
        return rate if rate in FRAME_RATES else 10

    @property
    def snaps(self) -> bool:
        return bool(self.editor.settings.get("timeline_snap", True))

    @property
    def timeline(self) -> Timeline | None:
        owner = self.editor.document.graph.objects.get(self.session.owner)
        return owner.get(Timeline) if owner else None

    @property
    def durations(self) -> dict[str, float]:
        return state_of(timeline).catalog.durations if (timeline := self.timeline) else {}

    @property
    def length(self) -> float:
        return self.durations.get(self.session.clip, 0.0)

    @property
    def stored(self) -> StoredTracks:
        tracks: StoredTracks = state_of(timeline).stored("tracks") if (timeline := self.timeline) else ()
        return tracks

    @property
    def tracks(self) -> list[Bound]:
        """The clip's tracks. It is the same list until the scene is edited."""
        self._bind()
        return self._tracks

    @property
    def fields(self) -> dict[Place, list[Bound]]:
        self._bind()
        return self._fields

    @property
    def is_previewing(self) -> bool:
        return self.session.previewing and not self.editor.playing

    def _bind(self) -> None:
        document, session = self.editor.document, self.session
        versions = document.history.version, document.assets.version, document.graph.structure_version
        if self._bound_for == (now := (versions, session.owner, session.clip)):
            return
        timeline, self._bound_for, self._fields = self.timeline, now, {}
        self._tracks = self._binder.bind(timeline, session.clip) if timeline else []
        for track in self._tracks:
            if (target := track.target) and not track.switches and can_pose(*target[:3]):
                self._fields.setdefault((target.object.id, target.key, target.name), []).append(track)

    def open(self, timeline: Timeline | None, clip: str = "") -> None:
        session, owner = self.session, timeline.object.id if timeline else 0
        if owner != session.owner:
            self.stop()
            session.owner, session.time, session.clip, session.chosen = owner, 0.0, "", {}
        if clip and clip != session.clip:
            session.clip, session.chosen = clip, {}
        if session.clip not in (durations := self.durations):
            first = timeline.autoplay if timeline and timeline.autoplay in durations else next(iter(durations), "")
            session.clip, session.chosen = first, {}

    def follow_selection(self) -> None:
        document, present = self.editor.document, self.timeline
        is_new, self._selection = self._selection != document.selection.version, document.selection.version
        obj = document.selection.active
        self.session.pinned &= present is not None
        if obj and not self.session.pinned and (is_new or not present):
            present = self._timeline_for(obj, present)
        self.open(present)

    def keep_open(self) -> None:
        """Stay on this Timeline although the selection has just changed."""
        self._selection = self.editor.document.selection.version

    def _timeline_for(self, obj: GameObject, present: Timeline | None) -> Timeline | None:
        if own := obj.get(Timeline):
            return own
        timelines = [*([present] if present else []), *self.editor.document.graph.tables.of(Timeline)]
        for timeline in timelines:
            for track in state_of(timeline).stored("tracks"):
                if track["target"] == Ref(obj.id) or (
                    track["field"] == CAMERA and any(key[1] == Ref(obj.id) for key in track["keys"])
                ):
                    return timeline
        above = obj.parent
        while above and not above.get(Timeline):
            above = above.parent
        return above.get(Timeline) if above else None

    def seek(self, time: float) -> None:
        self.session.time, self.session.previewing, self.session.playing = key_time(time), True, False
        self.editor.keep_awake()

    def jump(self, direction: int) -> None:
        """Go to the next key, or with -1 the previous one."""
        now = self.session.time
        times = [key[0] for track in self.tracks for key in track.keys if (key[0] - now) * direction > 1e-6]
        self.seek(min(times, key=lambda time: abs(time - now), default=now))

    def stop(self) -> None:
        self.session.previewing = self.session.playing = self.session.recording = False
        self.editor.keep_awake()

    def toggle_playing(self) -> None:
        if (session := self.session).playing:
            self._pause()
        else:
            self.seek(0.0 if session.time >= self.length else session.time)
            session.playing = self.length > 0

    def _pause(self) -> None:
        """Stop on a frame, since a key may be set there next."""
        if self.session.playing:
            self.seek(round(self.session.time * self.rate) / self.rate)

    def toggle_recording(self) -> None:
        self.seek(self.session.time)
        self.session.recording = not self.session.recording

    def update(self) -> None:
        session = self.session
        if self.editor.playing:
            session.playing = False
        else:
            self.follow_selection()
        if session.playing and (timeline := self.timeline) and (length := self.length):
            time = session.time + imgui.get_io().delta_time * abs(timeline.speed)
            session.playing = timeline.loop or time < length
            session.time = key_time(time % length if timeline.loop else min(time, length))
            self.editor.keep_awake()
        self.overlay()

    def overlay(self) -> None:
        self.follow_edits()
        self._show_model_clips(dict(self._model_clips()) if self.is_previewing else {})

    def follow_edits(self) -> None:
        if self._pose.is_lent or not (self.is_previewing or self._pose.values):
            return
        fields = self.fields if self.is_previewing else {}
        if self._posed_for != (now := (self._bound_for, self.preview_version())):
            self._posed_for, self._is_rendered, objects = now, False, self.editor.document.graph.objects
            self._pose.show(
                {
                    (identity, key, name): field_value(
                        tracks, self.session.time, present_value(objects[identity], key, name)
                    )
                    for (identity, key, name), tracks in fields.items()
                }
            )

    def _model_clips(self) -> Iterator[tuple[Any, ClipPreview]]:
        time = self.session.time
        for _, keys, target in self.tracks:
            if target and target.plays_clips and (index := key_before(keys, time)) >= 0:
                animator: Any = components_of(target.object)[target.key]
                start, clip, _ = keys[index]
                if animator.enabled and (length := state_of(animator).known_clips.get(clip)) is not None:
                    played = (time - start) * animator.speed + (length if animator.speed < 0 else 0.0)
                    yield animator, ClipPreview(clip, played % length if animator.loop and length else played)

    def _show_model_clips(self, previews: dict[Any, ClipPreview]) -> None:
        for animator in self._animators - previews.keys():
            self._poses.previews.pop(animator, None)
        self._poses.previews.update(previews)
        self._animators = set(previews)

    @property
    def cut_camera(self) -> Camera | None:
        """The camera that the clip has cut to at the playhead."""
        for _, keys, target in self.tracks:
            if target and target.key == CAMERA and key_before(keys, self.session.time) >= 0:
                reference = value_at(keys, target.kind, self.session.time)
                obj = reference and self.editor.document.graph.objects.get(reference.id)
                return obj.get(Camera) if obj else None
        return None

    def preview_version(self) -> object:
        return self.is_previewing and (self.session.owner, self.session.clip, self.session.time)

    @contextmanager
    def previewing(self) -> Iterator[None]:
        self.follow_edits()
        with ExitStack() as stack:
            stack.enter_context(self._pose.swapped_in())
            if not self._is_rendered:
                # A cache may have been filled from the authored values since the pose was announced.
                self._is_rendered = True
                self._pose.announce(self._pose.values)
            if self.is_previewing and (camera := self.cut_camera):
                graph = self.editor.document.graph
                highest = max(each.priority for each in graph.tables.of(Camera))
                cut = Pose(graph)
                cut.values = {(camera.object.id, state_of(camera).key, "priority"): highest + 1}
                stack.enter_context(cut.swapped_in())
            yield

    def takes(self, place: Place) -> bool:
        """Whether an edit of the field sets a key."""
        if not self.is_previewing:
            return False
        obj = self.editor.document.graph.objects.get(place[0]) if self.session.recording else None
        return place in self.fields or (obj is not None and is_keyable(obj, *place[1:]))

    def posed(self) -> AbstractContextManager[object]:
        self.follow_edits()
        if not self.is_previewing or self._pose.is_lent:
            return nullcontext()
        return self._pose.diverting(self.takes, self._key_edits)

    def _key_edits(self, edits: dict[Place, tuple[Any, Any]]) -> None:
        objects, values, firsts = self.editor.document.graph.objects, {}, {}
        for place, (old, new) in edits.items():
            obj, key, name = objects[place[0]], *place[1:]
            paths = {track.target.axis: track.address[2] for track in self.fields.get(place, ()) if track.target}
            if not self.takes(place):
                properties.edit(obj, key, name, new)
            elif not paths:
                values[obj, path_of(key, name)], firsts[obj, path_of(key, name)] = new, old
            else:
                values |= {
                    (obj, path): new if axis is None else new[axis]
                    for axis, path in paths.items()
                    if axis is None or new[axis] != old[axis]
                }
                loose = (
                    [] if None in paths else [at for at in range(len(new)) if at not in paths and new[at] != old[at]]
                )
                if loose and self.session.recording:
                    letters = "xyzw" if next(iter(paths.values()))[-1] in "xyzw" else "rgba"
                    for axis in loose:
                        at = obj, path_of(key, name, letters[axis])
                        values[at], firsts[at] = new[axis], old[axis]
                elif loose:
                    authored = enumerate(present_value(obj, key, name))
                    properties.edit(obj, key, name, tuple([new[at] if at in loose else was for at, was in authored]))
        if values:
            self._pause()
            # A recorded track starts from the authored value, so that one drag makes a movement.
            self.set_keys(firsts, 0.0)
            self.set_keys(values, self.session.time)
        self._posed_for = None
        self.follow_edits()

    def ensure_clip(self, obj: GameObject) -> Timeline:
        """The open Timeline, to put keys in. If there is none, `obj` gets one that plays from the start."""
        if (timeline := self.timeline) is None:
            timeline = obj.get(Timeline) or obj.add(Timeline(autoplay="Clip"))
            self.session.owner = obj.id
        self.open(timeline)
        self.session.clip = self.session.clip or "Clip"
        return timeline

    def set_keys(self, values: dict[tuple[GameObject, str], Any], time: float) -> None:
        """Key fields, given as an object and a path, in the open clip. Camera cuts take any object."""
        if not values:
            return
        owner = self.editor.document.selection.active or next(iter(values))[0]
        state = state_of(self.ensure_clip(owner))
        added: dict[Address, list[StoredKey]] = {}
        for (obj, path), value in values.items():
            address = state.address(self.session.clip, obj, path)
            if not state.catalog.keys(address):
                note_animated(self.editor, obj, path)
            added[address] = [new_key(state.catalog.keys(address), time, state.target(address).check(value, path))]
        self.store(with_keys(self.stored, added))

    def store(self, tracks: StoredTracks) -> None:
        """Replace the Timeline's tracks. The open clip stays even if it loses its last key."""
        if (timeline := self.timeline) and tracks != self.stored:
            hold_key_count(sum(len(track["keys"]) for track in tracks))
            state_of(timeline).set_tracks(tracks)
            if self.session.clip not in self.durations:
                timeline.add_clip(self.session.clip)

    def key_fields(self, objects: Sequence[GameObject], key: str, names: Sequence[str]) -> None:
        """Key what these fields show at the playhead, and preview from then on."""
        self._pause()
        self.follow_edits()
        paths = [
            (obj, path)
            for obj in objects
            for name in names
            for path in [each.address[2] for each in self.fields.get((obj.id, key, name), ())] or [path_of(key, name)]
        ]
        with self._pose.swapped_in():
            values = {(obj, path): find_target(obj, path).read() for obj, path in paths}
        what = names[0].replace("_", " ") if len(names) == 1 else "the transform"
        whose = objects[0].name if len(objects) == 1 else f"{len(objects):,} objects"
        with self.editor.document.history.step(f"Key {what} of {whose}"):
            self.set_keys(values, self.session.time)
        self.seek(self.session.time)

    def _warn_of_hidden_edits(self, changes: list[Change]) -> None:
        """A command, unlike a drag or the inspector, edits the authored value, which the preview then covers."""
        for change in changes if self.is_previewing and self._pose.values else ():
            if isinstance(change, FieldChange):
                places = [(change.id, change.component, change.field)]
            elif isinstance(change, BatchChange):
                places = [(each, OBJECT, change.field) for each in change.ids.tolist()]
            else:
                continue
            for place in places:
                if any(track.target and track.target.axis is None for track in self.fields.get(place, ())):
                    name = self.editor.document.graph.objects[place[0]].name
                    text = f"That changed the authored {place[2]} of {name}, not a key. End the preview to see it."
                    self.editor.messages.add("info", text)
                    return
