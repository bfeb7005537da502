"""Carriers: the components, such as Body, that move the colliders on and below their object as one."""

from greenroom.scene.component_state import C, ComponentState, state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject


class CarrierState(ComponentState[C]):
    """The colliders of one carrier never touch each other, and its scripts hear of them all."""

    moves = "surely"


def carries(obj: GameObject) -> bool:
    for component in components_of(obj).values():
        if isinstance(state_of(component), CarrierState) and component.enabled:
            return True
    return False


def carrier_of(obj: GameObject | None) -> GameObject | None:
    """The nearest object with an enabled carrier, from this one up."""
    while obj is not None and not carries(obj):
        obj = obj.parent
    return obj
