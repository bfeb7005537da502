"""Menus and HUDs: widgets that are laid out on the screen, and that hear the input before the game does."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase

_WIDGETS = ("Panel", "Button", "Picture", "Bar", "Slider", "Toggle", "TextBox")


def register(registry: Registry) -> None:
    registry.add_components(*(f"{__name__}.widgets:{name}" for name in _WIDGETS))
    registry.add_system(f"{__name__}.system:Interface", Phase.INTERFACE, serves="Widget")
    registry.add_pass(f"{__name__}.render.widget_pass:WidgetPass", serves="Widget", order=1)
    registry.add_service("labels in widgets", f"{__name__}.screen:label_slots")
    registry.add_service("is in a widget", f"{__name__}.widgets:is_in_widget")
    registry.add_service("widget value", f"{__name__}.widgets:value_above")
    registry.add_service("widget clicks", f"{__name__}.clicking:click")
    for name in ("changed", "submitted", "cancelled"):
        registry.add_when(name, f"{__name__}.reacting:{name.title()}")
    for name in ("Button", "Slider", "Toggle", "TextBox"):
        registry.add_methods(name, "focus")
