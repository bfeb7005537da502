"""Editor support for Solids: the tools that draw and cut them, their handles and their commands."""

from functools import partial
from typing import get_args

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.inspector.sections.material import draw_material_file
from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.solids.solid import ShapeName, Solid

from .commands import SolidCommands
from .faces import paint_face
from .inspector import draw_actions, draw_face_materials
from .moving import MovingSolids
from .overlay import Solids
from .sketching import SHAPES
from .tools import CutSolid, DrawSolid

_SIZES = {"stairs": (1.5, 2, 3), "spiral_stairs": (3, 3, 3), "arch": (2, 3, 0.5), "ramp": (2, 1, 3)}


def register(registry: EditorRegistry) -> None:
    registry.add_services(SolidCommands, Solids, DrawSolid, CutSolid, MovingSolids)
    registry.describe("Solid", fa.ICON_FA_CUBES, rank=45, dimensions=3, in_create_menu=False, paint_face=paint_face)
    registry.add_widget("Solid.face_materials", draw_face_materials)
    registry.add_section("Solid", draw_actions)
    registry.add_section("Solid", draw_material_file)
    for shape in get_args(ShapeName):
        registry.add_preset("Solid", *SHAPES[shape], partial(Solid, shape=shape, size=_SIZES.get(shape, (2, 2, 2))))
