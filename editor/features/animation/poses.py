"""Clip previews, which the viewport shows and works on, but which are never stored in the edited scene."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import GreenroomError
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.pins import Pin, Pinning
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.features.animation.playback import Playback
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.tree import subtree

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


@dataclass
class ClipPreview:
    clip: str
    time: float = 0.0
    playing: bool = False
    pinned: bool = False


class Poses(Pinning):
    """Shows a pose by leaving it in the world matrices alone.

    Every field keeps its authored value, so no save, copy or undo step can include the pose, while whatever reads a
    world position (the gizmo, snapping, reparenting) finds the posed one. The fields are posed only for a render.

    A pose set by calling `sample` at the Python prompt becomes a preview. Changing the selection ends the previews
    that are not pinned.
    """

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._stage = editor.service(Stage)
        self._kept: dict[Document, dict[Playback, ClipPreview]] = {}
        self._shown_for: object = None
        self._measured: dict[Playback, tuple[str, float]] = {}

    @property
    def previews(self) -> dict[Playback, ClipPreview]:
        """What each previewed animator of the edited scene shows."""
        return self._kept.setdefault(self.editor.document, {})

    def opened(self) -> None:
        self._selection = self.editor.document.selection.version

    def closing(self) -> None:
        self._end_unpinned()
        self._lift()
        self._release_world()
        self._remeasure({})

    def pins(self) -> Iterator[Pin]:
        for animator, preview in list(self.previews.items()):
            if preview.pinned and state_of(animator).slot >= 0:
                yield Pin(
                    animator.object,
                    f"{animator.object.name}: {preview.clip}",
                    preview.time,
                    preview.playing,
                    partial(setattr, preview, "playing", not preview.playing),
                    partial(self.unpin, animator),
                )

    def unpin(self, animator: Playback) -> None:
        """The preview goes on only while its object is selected, as any other does."""
        self.previews[animator].pinned = False
        if animator.object not in self.editor.document.selection:
            del self.previews[animator]

    def _wanted(self) -> dict[Playback, tuple[str, float]]:
        return {} if self.editor.playing else {key: (each.clip, each.time) for key, each in self.previews.items()}

    def preview_version(self) -> object:
        return self._wanted()

    @contextmanager
    def previewing(self) -> Iterator[None]:
        self._lift()
        self._release_world()
        for animator, (clip, time) in self._wanted().items():
            try:
                animator.sample(clip, time)
            except GreenroomError:
                # Its object or its clip is gone.
                del self.previews[animator]
        try:
            yield
        finally:
            transforms = self.editor.document.graph.transforms
            transforms.propagate()
            self._lift()
            self._stage.posed = set(transforms.columns.ids[transforms.hold_world()].tolist())
            self._remeasure(self._wanted())
            self._shown_for = self._state()

    def update(self) -> None:
        editor = self.editor
        self._kept = {document: kept for document, kept in self._kept.items() if document in editor.documents}
        if editor.playing or self._selection != editor.document.selection.version:
            self._end_unpinned()
        if not editor.playing:
            self._advance()
        self.overlay()

    def overlay(self) -> None:
        self._lift()
        self.follow_edits()

    def follow_edits(self) -> None:
        """An edit recomputes world matrices from the authored values, so pose again after it."""
        if (self.previews or self._measured) and self._shown_for != self._state():
            with self.previewing():
                pass

    def _state(self) -> object:
        document = self.editor.document
        return document.engine.spatial.stamp, document.assets.version, self._wanted()

    def _end_unpinned(self) -> None:
        self._selection = self.editor.document.selection.version
        self._kept[self.editor.document] = {key: each for key, each in self.previews.items() if each.pinned}

    def _advance(self) -> None:
        # A hand that went on moving would carry the sword away from under the mouse.
        is_held = self._stage.drag is not None and self.editor.document.history.has_open_edits
        for animator, preview in self.previews.items():
            if preview.playing and not is_held and state_of(animator).slot >= 0:
                length = state_of(animator).known_clips.get(preview.clip) or 1
                preview.time = (preview.time + imgui.get_io().delta_time * animator.speed) % length
                self.editor.keep_awake()

    def _lift(self) -> None:
        """Put the authored values back in the fields."""
        engine = self.editor.document.engine
        for family in engine.graph.tables.families():
            if issubclass(family, Playback):
                for animator, (clip, time) in engine.system(family).lift_poses().items():
                    preview = self.previews.setdefault(animator, ClipPreview(clip))
                    preview.clip, preview.time = clip, time

    def _release_world(self) -> None:
        graph = self.editor.document.graph
        for obj in filter(None, map(graph.objects.get, self._stage.posed)):
            graph.transforms.touch(row_of(obj))
        self._stage.posed, self._shown_for = set(), None

    def _remeasure(self, poses: dict[Playback, tuple[str, float]]) -> None:
        """Have the boxes of skinned meshes follow their poses, for framing and box selection."""
        changed = {animator for animator, _ in poses.items() ^ self._measured.items()}
        self._measured, table = poses, self.editor.document.graph.tables.of(MeshRenderer)
        for obj in (obj for each in changed if state_of(each).slot >= 0 for obj in subtree(each.object)):
            if (renderer := obj.get(MeshRenderer)) and state_of(renderer).stored("joints"):
                table.note_changed(state_of(renderer).slot)
