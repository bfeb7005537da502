"""A Solid that is made to move takes its textures along. Mapped in the world, they would slide over it."""

from greenroom.editor.ui.motion import MotionListener
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.features.solids.solid import Solid
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

_MOVERS = {"Body", "NavAgent", "PathFollower", "PlayerController", "RigidBody"}


class MovingSolids(AddListener, MotionListener):
    def component_added(self, component: Component) -> None:
        if state_of(component).key in _MOVERS:
            self.will_move(component.object)

    def will_move(self, obj: GameObject) -> None:
        for each in (obj, *obj.walk()):
            if (solid := each.get(Solid)) and solid.operation == "add":
                solid.mapping = "object"
