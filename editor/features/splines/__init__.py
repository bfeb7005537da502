"""Editor support for splines: the drawing tool, an overlay and inspector sections."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.inspector.sections.material import draw_material_file
from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.splines.points import PointType

from .inspector import draw_point, draw_repeat, draw_spline
from .overlay import Splines
from .tool import DrawSpline


def register(registry: EditorRegistry) -> None:
    registry.add_services(Splines, DrawSpline)
    registry.describe("Spline", fa.ICON_FA_BEZIER_CURVE, rank=22, in_create_menu=False)
    registry.describe("SplineSweep", fa.ICON_FA_ROAD, rank=23, in_create_menu=False, dimensions=3)
    registry.describe("SplineRepeat", fa.ICON_FA_BARS_STAGGERED, rank=24, in_create_menu=False, dimensions=3)
    registry.add_widget(PointType, draw_point)
    registry.add_section("Spline", draw_spline)
    registry.add_section("SplineSweep", draw_material_file)
    registry.add_section("SplineRepeat", draw_repeat)
