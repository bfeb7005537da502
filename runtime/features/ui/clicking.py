"""Finds a widget by its name, and clicks it with the mouse as a player would."""

from greenroom.core.errors import did_you_mean
from greenroom.scene import lookups
from greenroom.scene.objects import GameObject
from greenroom.simulation.loop import Simulation

from .layout import Layout, knob_travel
from .system import Interface
from .widgets import Slider, Widget, lineage


def _path(obj: GameObject) -> str:
    return "/".join(each.name for each in reversed(list(lineage(obj))[:-1]))


def _is_named(obj: GameObject, name: str) -> bool:
    *outer, own = name.split("/")
    above = (each.name for each in lineage(obj.parent))
    return obj.name == name or (obj.name == own and all(each in above for each in reversed(outer)))


def _find(simulation: Simulation, layout: Layout, name: str) -> GameObject:
    widgets = lookups.find_all(simulation.graph.root, None, None, Widget, with_top=True)
    found = [obj for obj in widgets if _is_named(obj, name)]
    if not found:
        raise AssertionError(f"There is no widget named {name!r}.{did_you_mean(name, [obj.name for obj in widgets])}")
    shown = [obj for obj in found if obj in layout.nodes_by_object]
    in_menu = [obj for obj in shown if layout.reaches(layout.nodes_by_object[obj])]
    if len(in_menu or shown) > 1:
        raise AssertionError(f"{name!r} could be any of {', '.join(map(repr, map(_path, shown)))}. Give one of those.")
    return (in_menu or shown or found)[0]


def click(simulation: Simulation, widget: str | GameObject, at: float) -> None:
    """Queue the input. Raises AssertionError if a player could not click it."""
    interface = simulation.system(Interface)
    layout = interface.layout(queued=True)
    obj = _find(simulation, layout, widget) if isinstance(widget, str) else widget

    def refusal(why: str) -> AssertionError:
        return AssertionError(f"{obj.name!r} cannot be clicked: {why}.")

    if (node := layout.nodes_by_object.get(obj)) is None:
        closed = next((each for each in lineage(obj) if not each.active), None)
        raise refusal(f"it is hidden, since {closed.name!r} is inactive" if closed else "it is hidden, or is no widget")
    if node.disabled:
        raise refusal("it is disabled")
    if not node.opacity:
        raise refusal("it is hidden, with an opacity of 0")
    left, top, right, bottom = node.box
    left, right = knob_travel(node)[:2] if isinstance(node.part, Slider) else (left, right - 1e-6)
    x, y = left + (right - left) * at, (top + bottom) / 2
    if not (0 <= x < layout.size[0] and 0 <= y < layout.size[1]):
        raise refusal(f"it lies outside the view, which is {layout.size[0]:g} by {layout.size[1]:g} pixels")
    if not (node.stops_clicks and node.holds(x, y)):
        raise refusal("clicks pass through it")
    if (hit := layout.at(x, y)) and not (hit.is_within(node) or (node.is_within(hit) and hit.takes_focus)):
        raise refusal(f"it is covered by {'the menu ' * (hit in layout.menus)}{_path(hit.object)!r}")
    if not layout.reaches(node):
        raise refusal(f"the menu {_path(layout.menus[-1].object)!r} is open")
    if simulation.input.mouse_captured and not layout.menus:
        raise refusal("the mouse is captured, and no menu is open")
    simulation.input.move_mouse(x, y)
    simulation.input.tap("mouse_left")
