"""Aims the UI driver's mouse at points of the scene and at the viewport's handles."""

import numpy as np

import greenroom as gr
from greenroom.editor.ui.panels.viewport.camera import Pose
from greenroom.editor.ui.panels.viewport.handles import Handles
from greenroom.editor.ui.panels.viewport.stage import Stage


class ViewportDriver:
    def __init__(self, ui):
        self.ui = ui

    @property
    def stage(self):
        return self.ui.editor.service(Stage)

    @property
    def pose(self):
        return self.stage.camera.pose

    @property
    def handles(self):
        """Where each handle is, by name."""
        return self.ui.editor.service(Handles).places

    @property
    def steps(self):
        return [step.label for step in self.ui.document.history.done]

    def load(self, scene, **pose):
        """Edit a scene, seen from the default direction."""
        self.ui.load(scene)
        self.look(**pose)
        return scene

    def look(self, **pose):
        self.stage.camera.jump(Pose(**{"distance": 10.0} | pose))
        self.ui.frames(2)

    def at(self, *point):
        """The pixel of a point of the scene, by the renderer's projection rather than the viewport's own."""
        lens = self.stage.lens
        return lens.corner + tuple(lens.view().project(point))[:2]

    def pull(self, handle, start, end, **options):
        """Drag a handle by as much as takes one point of the scene to another."""
        place = self.handles[handle]
        self.ui.drag(place, place + self.at(*end) - self.at(*start), steps=2, **options)

    def slide(self, handle, offset, through=(0, 0, 0), **options):
        """Drag a handle by an offset in metres, along the line through a point."""
        lens, place, offset = self.stage.lens, self.handles[handle], np.array(offset, float)
        ray, through = lens.ray(place), np.array(through, float)
        grip = through + offset * ray.along_line(through, offset)
        self.ui.drag(place, self.at(*(grip + offset)), steps=2, **options)

    def glide(self):
        self.ui.frames(2, dt=0.3)

    def picture(self):
        """A function from a point of the scene to the (2 * reach + 1)² colours around it."""
        pixels = self.ui.picture().astype(int)

        def around(*point, reach=0):
            x, y = self.at(*point).astype(int)
            return pixels[y - reach : y + reach + 1, x - reach : x + reach + 1].reshape(-1, 3)

        return around


def cubes(**positions):
    """A scene with a unit cube of each name."""
    scene = gr.Scene()
    for name, position in positions.items():
        scene.create(name, gr.MeshRenderer(), position=position)
    return scene
