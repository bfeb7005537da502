"""The tool that stamps the model or prefab that is selected in the Assets panel."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.model import operations
from greenroom.editor.model.placing.arranging import resting_point
from greenroom.editor.model.placing.neighbours import PULL, Neighbour, Pose
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.importing import try_preload
from greenroom.editor.ui.services.jobs import Jobs
from greenroom.editor.ui.widgets import checkbox, elided, icon_button, note
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import transformed
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import AXES

from ..debug_draw import BOX, HOT, frame
from ..ghost_layer import PrefabGhost, stand
from ..selecting import links_around
from ..snapping import snapped_surface
from ..stage import Drag
from .mode import Mode, chosen_asset

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

MOST_IN_A_ROW = 200
_MOST_NEIGHBOURS = 12


def _whole(obj: GameObject) -> GameObject:
    return next(iter(links_around(obj)), obj)


class Place(Mode):
    name, icon, keys, order = "Place", fa.ICON_FA_STAMP, ("K",), 7
    own_keys, palette_width = ("R", "Shift+R", "Left bracket", "Right bracket"), 14.0

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.yaw, self.to_neighbours = 0.0, True
        self.ghost: PrefabGhost | None = None
        self.poses: list[Pose] = []
        """Where the ghost stands, and where a release would place."""
        self._asked = ""
        self._neighbours: tuple[object, dict[GameObject, Neighbour | None]] = None, {}

    def commands(self) -> Iterator[Command]:
        command = partial(Command, "View/Tool/Place", enabled=lambda: self.in_use, group=30)
        yield command("Turn the piece left", partial(self._turn, 90), ("R",), fa.ICON_FA_ROTATE_LEFT)
        yield command("Turn the piece right", partial(self._turn, -90), ("Shift+R",), fa.ICON_FA_ROTATE_RIGHT)
        for label, key, sign in (("left", "Left bracket", 1), ("right", "Right bracket", -1)):
            yield command(f"Turn the piece a step {label}", partial(self._step, sign), (key,))

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag, placing", "Lay a row of pieces end to end"
        yield "Shift, placing", "Ignore the neighbours"

    def _turn(self, degrees: float) -> None:
        self.yaw = round(180 - (180 - self.yaw - degrees) % 360, 6)

    def _step(self, sign: int) -> None:
        self._turn(sign * self.stage.preferences.turn_step)

    def update(self) -> None:
        super().update()
        if not self.in_use:
            self.release()
        elif (path := chosen_asset(self.editor) or self._asked) and (path != self._asked or self._is_outdated()):
            self.release()
            self._asked = path
            self.editor.service(CopyingIn).use([path], lambda paths: self._load(path, paths[0]))

    def _is_outdated(self) -> bool:
        return self.ghost is not None and not self.ghost.is_current(self.stage.document.prefabs)

    def _load(self, asked: str, path: str) -> None:
        document = self.stage.document

        def show(failure: GreenroomError | None) -> None:
            if failure:
                self.editor.messages.add("error", str(failure))
            elif self._asked == asked and self.ghost is None:
                self.ghost = PrefabGhost(self.editor, document.prefabs, path)

        self.editor.service(Jobs).start(f"Reading {os.path.basename(path)}", partial(try_preload, document, path), show)

    def release(self) -> None:
        if self.ghost:
            self.ghost.release()
        self.ghost, self._asked, self.poses, self._neighbours = None, "", [], (None, {})

    def _aim(self, box: Floats) -> Pose:
        stage, surface = self.stage, snapped_surface(self.stage, self.handles)
        if stage.camera.pose.is_2d:
            return Pose(surface.point, self.yaw)
        free = self._resting(box, surface)
        if not self.to_neighbours or imgui.get_io().key_shift:
            return free
        surface = stage.surface()
        aimed, hit = self._resting(box, surface), _whole(surface.object) if surface.object else None
        # A kit's origin may be at a corner, but the mouse means the piece's middle.
        if abs(surface.normal[1]) > 0.7:
            aimed = replace(aimed, position=aimed.position - aimed.matrix[:, :3] @ (box.mean(axis=0) * (1, 0, 1)))
        nearby = self._near(surface.point, float(np.ptp(box, axis=0).max()) * (1 + PULL))
        fits = [fit for each in nearby if (fit := each.fit(box, aimed, surface, is_hit=each.object is hit))]
        return min(fits, key=lambda fit: fit[0])[1] if fits else free

    def _resting(self, box: Floats, surface: Surface) -> Pose:
        turned = transformed(box[None], Pose(np.zeros(3), self.yaw).matrix[None])[0]
        return Pose(surface.point - resting_point(turned, np.zeros(3), surface.normal), self.yaw)

    def _near(self, point: Floats, reach: float) -> list[Neighbour]:
        shapes, pieces = self.stage.shapes, self.stage.shapes.pieces()
        if self._neighbours[0] != (stamp := (id(shapes), shapes.stamp)):
            self._neighbours = stamp, {}
        gaps = np.maximum(pieces.boxes[:, 0] - point, point - pieces.boxes[:, 1]).max(axis=1)
        near = np.flatnonzero((gaps <= reach) & ~shapes.grounds(pieces) & ~self.stage.row_flags.hidden[pieces.rows])
        rows, known = pieces.rows[near[np.argsort(gaps[near])[:_MOST_NEIGHBOURS]]], self._neighbours[1]
        owners = filter(None, (shapes.graph.transforms.owners[row] for row in rows.tolist()))
        wholes = list(dict.fromkeys(map(_whole, owners)))
        known |= {obj: Neighbour.of(obj, shapes) for obj in wholes if obj not in known}
        return [found for obj in wholes if (found := known[obj])]

    def _row(self, box: Floats, first: Pose) -> list[Pose]:
        """Pieces end to end from the first towards the mouse, along whichever of its axes is nearer to that."""
        met = self.stage.ray.on_plane(first.position + AXES[1] * box[0, 1], AXES[1])
        if met is None:
            return [first]
        sizes, axes = box[1] - box[0], first.matrix[:, :3]
        way = (met - first.position) @ axes - box.mean(axis=0)
        axis = 0 if abs(way[0]) >= abs(way[2]) else 2
        count = min(round(abs(way[axis]) / sizes[axis]), MOST_IN_A_ROW - 1) if sizes[axis] > 1e-3 else 0
        step = axes[:, axis] * sizes[axis] * np.sign(way[axis])
        return [first, *(Pose(first.position + step * number, first.yaw) for number in range(1, count + 1))]

    def draw(self) -> None:
        super().draw()
        stage = self.stage
        if (ghost := self.ghost) is None:
            return
        if stage.view == stage.active and not stage.drag:
            self.poses = [self._aim(ghost.box)] if stage.hovered else []
        if not self.poses:
            return
        ghost.draw([(each.position, each.yaw) for each in self.poses])
        if (obj := self.poses[0].neighbour) and (found := self._neighbours[1].get(obj)):
            outline = frame(found.box.mean(axis=0), np.diag(found.box[1] - found.box[0]) / 2)
            stage.debug_draw.wire(BOX, Pose(np.zeros(3), found.yaw).matrix[:, :3] @ outline, HOT)
        if len(self.poses) > 1:
            stage.readout = f"{len(self.poses)} pieces"

    def press(self) -> Drag | None:
        if (ghost := self.ghost) is None:
            return None
        first = self._aim(ghost.box)

        def update() -> None:
            self.poses = self._row(ghost.box, first) if drag.moved else [first]

        drag = Drag("", update, lambda: self._stamp(ghost.path, self.poses))
        return drag

    def _stamp(self, path: str, poses: list[Pose]) -> None:
        document = self.stage.document
        twins = [document.graph.objects.get(key) for key, each in document.graph.instances.items() if each.path == path]
        taken = np.array([np.array(obj.world_matrix)[:3] for obj in twins if obj]).reshape(-1, 3, 4)
        # A second copy in the very same place could not be seen.
        if not (poses := [each for each in poses if not (np.abs(taken - each.matrix) < 1e-4).all(axis=(1, 2)).any()]):
            return
        with document.history.step(f"Place {os.path.basename(path)}"):
            for obj, pose in zip(operations.place_files(document, [path] * len(poses)), poses, strict=True):
                stand(obj, pose.position.round(6), pose.yaw)

    def draw_palette(self) -> None:
        if self.ghost is None:
            note("Select a model or a prefab in the Assets panel.")
            return
        imgui.text_unformatted(elided(os.path.basename(self.ghost.path), imgui.get_content_region_avail().x))
        for icon, label, keys, degrees in (
            (fa.ICON_FA_ROTATE_LEFT, "Turn left", "R", 90),
            (fa.ICON_FA_ROTATE_RIGHT, "Turn right", "Shift+R", -90),
        ):
            if icon_button(icon, label, keys=keys):
                self._turn(degrees)
            imgui.same_line()
        imgui.text_unformatted(f"{self.yaw:g}°")
        self.draw_snap()
        self.to_neighbours = checkbox("Snap to neighbours", self.to_neighbours)[1]
        note("Click to place, or drag a row. R turns. Enter finishes.")
