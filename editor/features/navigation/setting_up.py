"""Suits a new NavAgent to the object that it is added to."""

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.features.navigation.nav_agent import NavAgent
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of


class NewAgents(AddListener):
    def component_added(self, component: Component) -> None:
        if isinstance(component, NavAgent):
            obj = component.object
            renderers = (each.get(MeshRenderer) for each in (obj, *obj.walk()))
            # A model looks along +Z, and would walk backwards.
            if any(each and not state_of(each).stored("mesh").startswith("builtin:") for each in renderers):
                component.front = "+z"
