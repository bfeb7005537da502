"""The editor's side of the rigid feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .bodies import FittedBodies, ball, crate, draw_body
from .fall_command import FallIntoPlace
from .grabbing import Grabbing
from .joint_widgets import FIELDS, draw_field
from .joints import Joints, draw_joint
from .motion import Motion


def register(registry: EditorRegistry) -> None:
    registry.add_services(FittedBodies, FallIntoPlace, Grabbing, Joints, Motion)
    registry.describe("RigidBody", fa.ICON_FA_WEIGHT_HANGING, rank=40, in_create_menu=False)
    registry.describe("Joint", fa.ICON_FA_LINK, rank=45, in_create_menu=False)
    registry.add_preset("Physics", "Rigid box", fa.ICON_FA_CUBE, crate)
    registry.add_preset("Physics", "Rigid ball", fa.ICON_FA_BASKETBALL, ball)
    registry.add_section("RigidBody", draw_body)
    registry.add_section("Joint", draw_joint)
    for name in FIELDS:
        registry.add_widget(f"Joint.{name}", draw_field)
    registry.add_heading("RigidBody.gravity_scale", "Constraints")
    registry.add_heading("RigidBody.can_sleep", "Motion")
    registry.add_heading("Joint.max_length", "Strength")
