"""Hears the input before the game does, works the widgets with it, and hides from the game what it used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from greenroom.features.reactions.runner import ReactionRunner
from greenroom.features.text.layout import face_of
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.controls import CONTROLS, KEYS, MOUSE_BUTTONS
from greenroom.simulation.system import System

from . import bindings
from .layout import TEXT_INSET, Layout, Node, knob_travel, text_size
from .navigation import DIRECTIONS, neighbour
from .screen import Screen
from .typing_in import Caret, nearest_stop, one_line
from .widgets import MOST_TYPED, Bound, Button, Control, Slider, TextBox, Toggle, Widget, lineage

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

HOOK = "on_widget"
_NAMES = {way: (way, f"pad_{way}", f"pad_left_stick_{way}") for way in DIRECTIONS} | {
    "confirm": ("enter", "keypad_enter", "space", "pad_a"),
    "cancel": ("escape", "pad_b", "pad_start"),
    "tab": ("tab",),
}
_ACTIONS = {button: action for action, names in _NAMES.items() for name in names for button in CONTROLS[name]}
_STICKS = frozenset(button for way in DIRECTIONS for button in CONTROLS[f"pad_left_stick_{way}"])
_TYPING = frozenset(KEYS) - {"escape", "tab", "up", "down", "enter", "keypad_enter"} - {f"f{n}" for n in range(1, 13)}
_REPEATING = {*DIRECTIONS, "tab", "backspace", "delete"}
_FIRST_REPEAT, _REPEAT, _DOUBLE_CLICK = 0.4, 0.07, 0.35
_SLIDER_STEPS = 20


class Interface(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.focus: Control | None = None
        self.hovered: Widget | None = None
        self.held: Control | None = None
        self.shows_ring = True
        """Off while the mouse is in use."""
        self.caret = Caret()
        self._held_by = ""
        self._menu: Widget | None = None
        self._former_focus: dict[Widget, Control | None] = {}
        self._has_paused = False
        self._repeat = ("", 0.0)
        self._since_click = _DOUBLE_CLICK
        self._happened: list[tuple[str, GameObject]] = []

    def layout(self, *, queued: bool = False) -> Layout:
        """At the size that the input has, which a replay sets to the recorded one whatever its window's."""
        feed = self.simulation.input_feed
        sizes = [(float(x), y) for kind, x, y in feed.events if kind == "view"] if queued else []
        return self.simulation.helper(Screen).layout(sizes[-1] if sizes else feed.pairs["view"])

    def give_focus(self, control: Control | None) -> None:
        if control is not self.focus:
            self.focus, self.caret = control, Caret(len(control.shown) if isinstance(control, TextBox) else 0)

    def sample_input(self) -> None:
        feed = self.simulation.input_feed
        self._follow(layout := self.layout())
        self._follow_bindings()
        if self._has_paused != layout.pauses:
            self.simulation.paused = self._has_paused = layout.pauses
        feed.sample(self._hear)
        if self._menu:
            feed.taken |= _STICKS
            # The jump of a cursor that has just been freed is no motion, so it does not take the focus.
            if any(feed.pairs["motion"]):
                self._focus_under_mouse(self.layout())
            feed.pairs["wheel"] = (0.0, 0.0)
            if self.simulation.input.mouse_captured:
                feed.pairs["motion"] = (0.0, 0.0)

    def update(self, dt: float) -> None:
        self._since_click += dt
        self.caret.still_for += dt
        button, wait = self._repeat
        if button in self.simulation.input_feed.down:
            self._repeat = button, wait - dt if wait > dt else _REPEAT
            if wait <= dt:
                self._press(button)
        happened, self._happened = self._happened, []
        for kind, obj in happened:
            self._announce(kind, obj)
        self._follow(layout := self.layout())
        self.hovered = _control_at(layout, self._under_mouse(layout))
        if isinstance(self.focus, TextBox) and (node := layout.node_of(self.focus)):
            self._keep_caret_in_view(self.focus, node)

    def end_root(self) -> None:
        self._has_paused = False

    def _follow(self, layout: Layout) -> None:
        """Keep the focus on something that can have it, as menus open and close."""
        top = layout.menus[-1].part if layout.menus else None
        menu, feed = top if isinstance(top, Widget) else None, self.simulation.input_feed
        if menu is not self._menu:
            if self._menu and not self._is_in_reach(layout, self.focus):
                self._former_focus[self._menu] = self.focus
            self._menu, self._repeat = menu, ("", 0.0)
            if menu is None:
                self._former_focus.clear()
        if not self._is_in_reach(layout, self.focus):
            former = self._former_focus.pop(menu, None) if menu else None
            first = next((each.part for each in self._controls(layout)), None) if menu else None
            chosen = former if self._is_in_reach(layout, former) else first
            self.give_focus(chosen if isinstance(chosen, Control) else None)
        if self.held and not self._is_in_reach(layout, self.held):
            self.held = None
        feed.menu_open, feed.is_typing = menu is not None, isinstance(self.focus, TextBox)

    def _is_in_reach(self, layout: Layout, control: Control | None) -> bool:
        node = layout.node_of(control)
        return bool(node and node.takes_focus and layout.reaches(node))

    def _controls(self, layout: Layout) -> list[Node]:
        return [node for node in layout.nodes if node.takes_focus and layout.reaches(node)]

    def _follow_bindings(self) -> None:
        for widget in self.simulation.helper(Screen).bound:
            if not (isinstance(widget, (Slider, Toggle, TextBox)) and widget.enabled):
                continue
            if (value := widget.shown) != widget.value:
                state_of(widget).pose("value", value)
            if bindings.lags(widget, value):
                self.simulation.call(widget.object, bindings.write, widget, value)

    def _hear(self, kind: str, name: str, is_down: bool) -> bool:
        """Return whether the event is the interface's."""
        if kind == "position":
            self._point()
        elif kind == "text" and isinstance(self.focus, TextBox):
            if typed := one_line(name[: 2 * MOST_TYPED]):
                self.caret.fit(self.focus.shown)
                self._set(self.focus, self.caret.replaced(self.focus.shown, typed, self.focus.max_length))
            return True
        elif kind == "button" and not is_down:
            self._release(name)
        elif kind == "button":
            is_used = self._click(name) if name in MOUSE_BUTTONS else self._press(name)
            if is_used and _ACTIONS.get(name, name) in _REPEATING:
                self._repeat = name, _FIRST_REPEAT
            return is_used
        return False

    def _is_down(self, *names: str) -> bool:
        return any(not self.simulation.input_feed.down.isdisjoint(CONTROLS[name]) for name in names)

    def _under_mouse(self, layout: Layout) -> Node | None:
        is_hidden = self.simulation.input.mouse_captured and not layout.menus
        return None if is_hidden else layout.at(*self.simulation.input_feed.pairs["position"])

    def _point(self) -> None:
        if self._held_by == "mouse_left" and (node := self.layout().node_of(self.held)):
            self._drag(node, selecting=True)

    def _focus_under_mouse(self, layout: Layout) -> None:
        if (part := _control_at(layout, self._under_mouse(layout))) and not self.held:
            self.shows_ring = False
            if not (isinstance(part, TextBox) or isinstance(self.focus, TextBox)):
                self.give_focus(part)

    def _click(self, button: str) -> bool:
        node = self._under_mouse(layout := self.layout())
        if button != "mouse_left" or (node and not layout.reaches(node)):
            return node is not None
        control = _control_at(layout, node)
        is_double = self._since_click < _DOUBLE_CLICK and control is self.focus
        self.shows_ring, self._since_click = False, 0.0
        if not self._menu:
            # A button of a HUD must not keep the keys that the game is played with.
            self.give_focus(control if isinstance(control, TextBox) else None)
        elif control:
            self.give_focus(control)
        if node and control:
            self.held, self._held_by, at = control, button, self.caret.at
            self._drag(node, selecting=self._is_down("shift"))
            if is_double and isinstance(control, TextBox) and at == self.caret.at:
                self.caret.select_word(control.shown)
                self.held = None
        elif node and not node.disabled and node.holds(*self.simulation.input_feed.pairs["position"]):
            self._happened.append(("click", node.object))
        return node is not None

    def _drag(self, node: Node, *, selecting: bool) -> None:
        part, x = node.part, self.simulation.input_feed.pairs["position"][0]
        if isinstance(part, Slider):
            start, end, _ = knob_travel(node)
            share = round((x - start) / (end - start), 3) if end > start else 0.0
            self._slide(part, part.minimum + min(max(share, 0.0), 1.0) * (part.maximum - part.minimum))
        elif isinstance(part, TextBox) and node.scale:
            along = ((x - node.box[0]) / node.scale - TEXT_INSET) / part.font_size + self.caret.scroll
            self.caret.put(nearest_stop(part.shown, along, partial(self._width, part)), selecting=selecting)

    def _release(self, button: str) -> None:
        if (control := self.held) is None or button != self._held_by:
            return
        self.held, node = None, self._under_mouse(self.layout())
        if isinstance(control, Slider):
            self._happened.append(("submitted", control.object))
        elif not isinstance(control, TextBox) and (button != "mouse_left" or (node and node.part is control)):
            if isinstance(control, Toggle):
                self._set(control, not control.shown)
            self._happened.append(("click", control.object))

    def _press(self, button: str) -> bool:
        focus, action = self.focus, _ACTIONS.get(button)
        if isinstance(focus, TextBox) and button in _TYPING:
            self._edit(focus, button)
            return True
        if action is None or (inside := focus or self._menu) is None:
            return False
        if action == "cancel":
            return self._cancel(inside)
        self.shows_ring = True
        if isinstance(focus, (Button, Toggle)) and action == "confirm":
            self.held, self._held_by = focus, button
        elif focus and action == "confirm":
            self._happened.append(("submitted", focus.object))
            self.give_focus(focus if self._menu else None)
        elif isinstance(focus, Slider) and action in ("left", "right"):
            stride = focus.step or (focus.maximum - focus.minimum) / _SLIDER_STEPS
            self._slide(focus, focus.shown + stride * DIRECTIONS[action][1])
        elif (start := (layout := self.layout()).node_of(focus)) in (controls := self._controls(layout)) and start:
            if action == "tab":
                end = controls[(controls.index(start) + (-1 if self._is_down("shift") else 1)) % len(controls)]
            else:
                end = neighbour(start, controls, action)
            self.held = None
            self.give_focus(end.part if isinstance(end.part, Control) else None)
        return True

    def _cancel(self, inside: Widget) -> bool:
        """A menu in which nothing waits for this leaves the button to the game."""
        runner, scripts = self.simulation.system(ReactionRunner), self.simulation.scripts.listeners(HOOK)
        is_heard = any(each.id in scripts or runner.filed("cancelled", each.id) for each in lineage(inside.object))
        self._happened.append(("cancelled", inside.object))
        self.held = None
        if not self._menu:
            self.give_focus(None)
        return is_heard or not self._menu

    def _edit(self, box: TextBox, key: str) -> None:
        caret, text = self.caret, box.shown
        caret.fit(text)
        by_word = self._is_down("ctrl", "alt")
        if key in ("left", "right", "home", "end"):
            caret.move(text, key, selecting=self._is_down("shift"), by_word=by_word)
        elif key in ("backspace", "delete"):
            self._set(box, caret.erased(text, -1 if key == "backspace" else 1, by_word=by_word))
        # Windows reports AltGr, which types letters, as Ctrl and Alt.
        elif self._is_down("ctrl", "super") and not self._is_down("alt"):
            if key == "a":
                caret.mark, caret.at = 0, len(text)
            elif key in ("c", "x") and text[caret.selection]:
                self.simulation.input_feed.copied = text[caret.selection]
                if key == "x":
                    self._set(box, caret.replaced(text, "", 0))

    def _width(self, box: TextBox, text: str) -> float:
        return text_size(text, face_of(box.font, self.simulation.assets))[0]

    def _keep_caret_in_view(self, box: TextBox, node: Node) -> None:
        caret, text = self.caret, box.shown
        caret.fit(text)
        room = max(((node.box[2] - node.box[0]) / (node.scale or 1) - 2 * TEXT_INSET) / box.font_size, 0.0)
        x = self._width(box, text[: caret.at])
        caret.scroll = max(min(max(caret.scroll, x - room), x, self._width(box, text) - room), 0.0)

    def _slide(self, slider: Slider, value: float) -> None:
        low, high, step = slider.minimum, slider.maximum, slider.step
        if step > 1e-9 and abs(value - low) < 1e18:
            value = low + round((value - low) / step) * step
        # Twelve digits hide the noise of adding tenths.
        self._set(slider, max(min(float(f"{round(value, 12):.12g}"), high), low) + 0.0)

    def _set(self, widget: Bound, value: Any) -> None:
        if value != widget.shown:
            state_of(widget).edit("value", value)
            self.simulation.call(widget.object, bindings.write, widget, value)
            if self._happened[-1:] != [change := ("changed", widget.object)]:
                self._happened.append(change)

    def _announce(self, kind: str, obj: GameObject) -> None:
        """The nearest object with rows for it hears, and so do the scripts on and above the widget."""
        if not obj.alive:
            return
        above, runner = list(lineage(obj)), self.simulation.system(ReactionRunner)
        if source := next((each for each in above if runner.filed(kind, each.id)), None):
            runner.notify(kind, source.id, obj)
        for each in above:
            if each.alive:
                self.simulation.scripts.send(each, HOOK, "clicked" if kind == "click" else kind, obj)


def _control_at(layout: Layout, node: Node | None) -> Control | None:
    return node.part if node and node.takes_focus and layout.reaches(node) and isinstance(node.part, Control) else None
