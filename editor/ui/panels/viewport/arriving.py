"""Where new and imported objects go: onto the surface in the middle of the view."""

import numpy as np

from greenroom.components.camera import Camera
from greenroom.editor.model.placing.arranging import Arranging
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.editor.ui.registry import editor_registry
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.objects import GameObject
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import AXES, Ray

from .extending import Overlay
from .stage import Stage

_LEAST_UPWARD = 0.5
"""A surface whose normal has a smaller Y is a wall or a ceiling."""
_CAMERA_GAP = 10.0
"""How far in front of a 2D level a new camera stands, in metres."""


class Arriving(AddListener):
    def surface_in_view(self) -> Surface:
        """The object in the middle of the view, or else the focus point."""
        stage, focus = self.editor.service(Stage), np.array(self.editor.focus_point.to_list())
        pose, hidden, ray = stage.camera.pose, stage.row_flags.hidden, stage.lens.ray(stage.lens.middle)
        with np.errstate(all="ignore"):
            hit = None if pose.is_2d else stage.shapes.cast(ray, hidden)
        if hit is None or np.linalg.norm(hit.point - pose.target) > max(pose.distance * 20, 100):
            return Surface(focus, AXES[1])
        # A steep face seen through the grid, such as a sky dome, is only a backdrop.
        if hit.normal[1] < _LEAST_UPWARD and ray.origin[1] > 0 > hit.point[1] and focus[1] == 0:
            return Surface(focus, AXES[1])
        # Cast again at a point with short coordinates. Rounding the hit itself would leave a slope.
        places = max(0, 2 - round(np.log10(pose.distance)))
        outwards = AXES[axis := int(np.argmax(np.abs(hit.normal)))] * np.sign(hit.normal[axis])
        reach = 3 * 10.0**-places
        near = stage.shapes.cast(Ray(hit.point.round(places) + outwards * reach, -outwards), hidden)
        return near if near and np.linalg.norm(near.point - hit.point) < reach else hit

    def set_down(self, surface: Surface) -> None:
        """Rest the selection on a surface. Several go side by side, as near to left-to-right as it allows."""
        stage = self.editor.service(Stage)
        sideways = stage.lens.axes[0] * (np.abs(surface.normal) < np.abs(surface.normal).max())
        axis = int(np.argmax(np.abs(sideways)))
        arranging = Arranging(stage.document, stage.row_flags, stage.shapes)
        arranging.set_down(surface, AXES[axis] * np.sign(sideways[axis]), self._boxes())

    def settle(self, surface: Surface) -> None:
        """Rest the selection on what `surface_in_view` gave. The 2D view has no ground, so there it stays centred."""
        stage = self.editor.service(Stage)
        if not stage.camera.pose.is_2d:
            self.set_down(surface)
            if abs(surface.normal[1]) < _LEAST_UPWARD:
                Arranging(stage.document, stage.row_flags, stage.shapes).lift_out_of_floor(self._boxes())

    def suit_2d(self, obj: GameObject, is_child: bool) -> None:
        """In 2D mode, put a new object's cells on the grid, and make a new camera see the level."""
        if not self.editor.service(Stage).camera.pose.is_2d:
            return
        for component, traits in editor_registry().traits_on(obj):
            if traits.cell and not is_child:
                size = np.array(traits.cell(component))
                obj.world_position = (*(np.round(np.array(obj.world_position)[:2] / size) * size + 0.0).tolist(), 0)
        if camera := obj.get(Camera):
            self._aim(camera, is_child)

    def component_added(self, component: Component) -> None:
        stage, obj = self.editor.service(Stage), component.object
        if isinstance(component, Camera) and stage.camera.pose.is_2d:
            component.projection, component.size = "orthographic", float(f"{stage.lens.height:.3g}")
            # Backing away would take whatever else is on the object along.
            if len(obj.components) == 1 and not obj.children:
                self._aim(component, True)

    def _aim(self, camera: Camera, is_child: bool) -> None:
        """It shows what the view does, or the whole level if none of that is in view. A child stays on its parent."""
        stage, obj = self.editor.service(Stage), camera.object
        (x, y, z), lens, box = obj.world_position, stage.lens, stage.shapes.scene_bounds()
        height, aspect = lens.height, float(lens.size[0] / lens.size[1])
        if box is not None:
            middle, (wide, high, _) = box.mean(axis=0), box[1] - box[0]
            if not is_child and (np.abs(middle[:2] - (x, y)) * 2 > (wide + height * aspect, high + height)).any():
                (x, y), height = middle[:2].tolist(), max(high, wide / aspect) * 1.1 or height
            z = max(z, float(np.ceil(box[1, 2])))
            if (depth := z + 2 * _CAMERA_GAP - float(box[0, 2])) > camera.far:
                camera.far = depth
        camera.projection, camera.size = "orthographic", float(f"{height:.3g}")
        obj.world_position = x, y, z + _CAMERA_GAP

    def _boxes(self) -> Floats:
        """The world box of each selected subtree. One with no geometry may still take room, as a collider does."""
        stage = self.editor.service(Stage)
        placed = stage.document.selection.tops
        boxes = boxes_of(stage.shapes, placed, fitted=True)
        overlays = self.editor.parts(Overlay)
        for obj, box in zip(placed, boxes, strict=True):
            for overlay in overlays if (box[0] == box[1]).all() else ():
                if (component := obj.get(overlay.family)) and (room := overlay.room(component)) is not None:
                    box[:] = room
        return boxes
