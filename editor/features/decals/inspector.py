"""Inspector additions for a decal."""

from greenroom.components.generated_mesh import generated_below
from greenroom.components.mesh_renderer import renderers_of
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.references import draw_reference
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject


def draw_only_on(slot: Slot) -> None:
    draw_reference(slot, _lacks_a_surface)


def _lacks_a_surface(obj: GameObject) -> str:
    if (
        any(state_of(each).is_ground for each in components_of(obj).values())
        or renderers_of(obj)
        or generated_below(obj)
    ):
        return ""
    return "It has no mesh, and none below it."
