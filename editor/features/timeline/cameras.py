"""Keying a camera from the viewport's view, for a fly-through."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.editor.model import operations
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.extending import StagePart
from greenroom.editor.ui.service import Command
from greenroom.features.timeline.curves import key_before
from greenroom.features.timeline.targets import CAMERA
from greenroom.scene import geometry
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT
from greenroom.scene.values import Ref
from greenroom.spatial.view import scene_camera

from .animating import Animating
from .keys import key_time, rewritten

_LAST_LOOK = 0.1
"""Seconds from a fly-through's last key to the cut back."""


class ViewKeys(StagePart):
    def commands(self) -> Iterator[Command]:
        editor = self.editor
        yield Command(
            "Object",
            "Key transform",
            self._key_transform,
            ("I",),
            fa.ICON_FA_DIAMOND,
            lambda: not editor.playing and editor.document.selection.active and editor.service(Bar).leaves(("I",)),
            group=35,
        )
        yield Command(
            "Object",
            "Key camera from view",
            self.key_camera,
            ("Shift+I",),
            fa.ICON_FA_VIDEO,
            lambda: not editor.playing,
            group=35,
        )

    def _key_transform(self) -> None:
        objects = self.editor.document.selection.objects
        self.editor.service(Animating).key_fields(objects, OBJECT, ["position", "rotation", "scale"])

    def _camera(self) -> GameObject:
        """The selected camera, else the one that the game would show, unless something else drives that."""
        document, cut = self.editor.document, self.editor.service(Animating).cut_camera
        if (active := document.selection.active) and active.get(Camera):
            return active
        camera = cut.object if cut else scene_camera(document.graph)
        if camera and (cut or components_of(camera).keys() <= {"Camera", "Timeline"}):
            return camera
        lens, made = self.stage.lens, operations.create(document, "Fly-through", Camera(priority=-1))
        made.world_position = lens.eye.round(4).tolist()
        made.look_at(made.world_position - glm.dvec3(*lens.axes[2].tolist()), lens.axes[1].tolist())
        # It shows what the user has framed.
        own = made.require(Camera)
        if lens.orthographic:
            own.projection, own.size = "orthographic", round(lens.height, 4)
        else:
            own.fov = lens.fov
        return made

    def _cut_to(self, camera: GameObject, time: float) -> None:
        """Have the clip show a camera that is not the game's, and give the view back after its last key."""
        animating = self.editor.service(Animating)
        cuts = next((track for track in animating.tracks if track.address[2] == CAMERA), None)
        if cuts is None and camera is not scene_camera(self.editor.document.graph):
            animating.set_keys({(camera, CAMERA): camera}, 0.0)
            animating.set_keys({(camera, CAMERA): None}, key_time(max(animating.length, time) + _LAST_LOOK))
        elif cuts and [key[1] for key in cuts.keys[-2:]] == [Ref(camera.id), None] and time >= cuts.keys[-1][0]:
            last, end = {cuts.address: frozenset([cuts.keys[-1][0]])}, key_time(time + _LAST_LOOK)
            animating.store(rewritten(animating.stored, last, lambda address, key: (end, *key[1:]))[0])

    def key_camera(self) -> None:
        document, animating, lens = self.editor.document, self.editor.service(Animating), self.stage.lens
        with document.history.step("Key camera from view"):
            document.selection.set([camera := self._camera()])
            animating.follow_selection()
            animating.follow_edits()
            view = glm.dmat4(*np.column_stack([np.vstack([lens.axes, lens.eye]), (0, 0, 0, 1)]).ravel().tolist())
            local = glm.inverse(camera.parent.world_matrix) * view if camera.parent else view
            turn = geometry.rotation_like(geometry.decompose(glm.dmat3(local))[0], (0.0, 0.0, 0.0))
            angles, time = np.array(turn), animating.session.time
            for track in animating.fields.get((camera.id, OBJECT, "rotation"), ()):
                if track.target and track.target.axis is None:
                    # Turn the short way from the key before: from 170° to 190°, and not to -170°.
                    angles += 360 * ((track.keys[max(key_before(track.keys, time), 0)][1] - angles) / 360).round()
            position = np.array([*glm.dvec3(local[3])])
            values = {"position": position, "rotation": angles}
            animating.set_keys({(camera, name): (each.round(4) + 0.0).tolist() for name, each in values.items()}, time)
            self._cut_to(camera, time)
        animating.seek(time)
