"""Editor support for menus and HUDs: the UI panel, the Create menu's entries, and parts of the inspector."""

from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.ui.widgets import EdgesType

from . import inspector
from .creating import ICONS, Creating
from .panel import UiPanel


def register(registry: EditorRegistry) -> None:
    registry.add_services(UiPanel, Creating)
    registry.add_widget(EdgesType, inspector.draw_edges)
    for name in ("Panel", "Button", "Picture", "Bar", "Slider", "Toggle", "TextBox"):
        registry.describe(name, ICONS[name], rank=34, in_create_menu=False)
        registry.add_section(name, inspector.draw_placing)
        registry.add_widget(f"{name}.state_name", inspector.draw_bound_name)
        registry.add_widget(f"{name}.target_field", inspector.draw_bound_name)
        for after, heading in inspector.headings(name):
            registry.add_heading(f"{name}.{after}", heading)
