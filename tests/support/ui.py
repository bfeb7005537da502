"""Drives the real editor with input events and no window.

ImGui's widget functions are wrapped to note where each item was drawn, so that a test can aim at it by its label.
"""

import time
from dataclasses import dataclass

import numpy as np
import PIL.Image
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.ui.editor import Editor
from greenroom.editor.ui.menus import chord
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.jobs import Jobs

WIDGETS = """button small_button invisible_button arrow_button image_button checkbox radio_button selectable menu_item
menu_item_simple tree_node tree_node_ex collapsing_header combo color_button color_edit3 color_edit4 drag_float drag_int
drag_scalar slider_float slider_int input_text input_text_with_hint input_text_multiline input_float input_double
input_int text_link begin_tab_item text text_unformatted
text_disabled text_wrapped text_colored separator_text""".split()  # noqa: SIM905
OPENERS = ("begin_menu", "begin_combo")
MODIFIERS = ("Ctrl", "Shift", "Alt")


@dataclass
class Item:
    kind: str
    label: str
    window: str
    box: tuple[float, float, float, float]
    text: str = ""
    """What a text field holds, or its hint while it is empty."""

    @property
    def names(self):
        """What is shown, without icons, and the id after `##`."""
        shown, _, hidden = self.label.partition("##")
        return "".join(
            each for each in shown if not "\ue000" <= each <= "\uf8ff" and each != "\u200b"
        ).strip(), hidden.lstrip("#")

    def at(self, across=0.5, down=0.5):
        left, top, right, bottom = self.box
        return left + (right - left) * across, top + (bottom - top) * down


class Driver:
    """A target is a label, an Item or a point. An error message that a test does not `take_errors` fails it."""

    def __init__(self, ctx, monkeypatch, size=(1400, 860), views=True):
        self.views = views
        self.ctx, self.size, self.items, self.mouse = ctx, size, [], (0.0, 0.0)
        for module, name in [*((imgui, each) for each in (*WIDGETS, *OPENERS)), (imgui.internal, "menu_item_ex")]:
            if hasattr(module, name):
                monkeypatch.setattr(module, name, self._noting(name, getattr(module, name)))
        # On a busy machine too, a search ends without its dialog.
        monkeypatch.setattr("greenroom.editor.ui.services.jobs._UNNOTICED", 30)
        self.start()

    def start(self):
        self.editor = Editor(self.ctx)
        for part in self.editor.services:
            if not self.views and getattr(part, "dock", "") == "centre":
                self.editor.layout.hide(part)
        self.io = imgui.get_io()
        self.io.display_size = imgui.ImVec2(*self.size)
        self.io.config_mac_osx_behaviors = False
        self.frames(4)

    def restart(self):
        """A new editor with the same settings. The old one gets no chance to save or to ask."""
        self.editor.release()
        self.start()

    def _noting(self, kind, function):
        def noting(*arguments, **options):
            window = imgui.internal.get_current_window_read()
            name, start = window.name, imgui.get_cursor_screen_pos()
            width = imgui.calc_item_width() if kind == "begin_combo" else 30
            result = function(*arguments, **options)
            texts = [each for each in arguments if isinstance(each, str)]
            label = texts[0] if not kind.startswith("tree_node") or len(texts) == 1 else f"{texts[-1]}##{texts[0]}"
            if kind in OPENERS and result:
                self.items.append(Item(kind, label, name, (start.x, start.y, start.x + width, start.y + 15)))
            elif imgui.is_item_visible():
                box = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
                self.items.append(Item(kind, label, name, box, next(filter(None, texts[:0:-1]), "")))
            return result

        return noting

    @property
    def document(self):
        return self.editor.shown

    @property
    def scene(self):
        return self.editor.shown.scene

    @property
    def selected(self):
        return [obj.name for obj in self.document.selection.objects]

    def load(self, scene):
        """Edit this scene, with an empty history."""
        self.editor.service(Files).show(Document(scene, scene._graph.path))
        self.frames(2)
        return scene

    def open(self, *paths):
        for path in paths:
            self.editor.service(Files).open(str(path))
            self.settle()

    def select(self, *objects):
        self.document.selection.set(objects)
        self.frames(2)

    def frames(self, count=1, dt=1 / 60):
        for _ in range(count):
            self.items = []
            self.io.delta_time = dt
            self.editor.frame()

    def until(self, condition, seconds=30):
        """Draw and poll until the condition holds."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never happened; messages: {self.messages()}"
            time.sleep(0.005)
            self.editor.tell_services("poll")
            self.frames()

    def settle(self):
        """Let queued input, deferred actions and jobs run."""
        jobs = self.editor.service(Jobs)
        # A job may end in the last of these frames, and a dialog that it opens needs more frames to be laid out.
        had_job, quiet_frames = bool(jobs.running), 0
        while quiet_frames < 3:
            self.frames()
            had_job |= bool(jobs.running)
            quiet_frames += not self.editor.imgui_context.input_events_queue.size()
        if had_job and not imgui.is_any_mouse_down():
            self.until(lambda: not jobs.running)
            self.frames(2)

    def find_all(self, label, window=""):
        return [item for item in self.items if label in item.names and window in item.window]

    def find(self, label, window=""):
        """The last one drawn, which is a popup's or a dialog's if one is open."""
        found = self.find_all(label, window)
        assert found, f"no {label!r} among {[item.names for item in self.items if window in item.window]}"
        in_menus = [item for item in found if "Menu_" in item.window]
        return (in_menus or [item for item in found if not item.kind.startswith("text")] or found)[-1]

    def field_text(self, label, window=""):
        return self.find(label, window).text

    def shows(self, text, window=""):
        return any(text in item.names[0] for item in self.items if window in item.window)

    def move(self, target, window=""):
        target = self.find(target, window) if isinstance(target, str) else target
        self.mouse = target.at() if isinstance(target, Item) else tuple(target)
        self.io.add_mouse_pos_event(*self.mouse)
        self.frames(2)

    def hold(self, keys, down=True):
        """Such as "Ctrl+Shift" or "W"."""
        for name in filter(None, keys.split("+")):
            self.io.add_key_event(imgui.Key(chord(name)), down)
            if name in MODIFIERS:
                self.io.add_key_event(getattr(imgui.Key, f"left_{name.lower()}"), down)
        self.frames()

    def button(self, down, button=0):
        self.io.add_mouse_button_event(button, down)
        self.frames()

    def click(self, target, window="", *, button=0, keys="", count=1):
        self.move(target, window)
        self.hold(keys)
        for _ in range(count):
            self.button(True, button)
            self.button(False, button)
        self.hold(keys, False)
        # Long enough for the next click not to be a double one.
        self.frames(dt=0.4)
        self.settle()

    def drag(self, start, end, window="", *, button=0, keys="", steps=4, release=True):
        self.move(start, window)
        origin = np.array(self.mouse)
        end = self.find(end, window) if isinstance(end, str) else end
        end = np.array(end.at() if isinstance(end, Item) else tuple(end))
        self.hold(keys)
        self.button(True, button)
        for step in range(1, steps + 1):
            self.move(origin + (end - origin) * step / steps)
        if release:
            self.button(False, button)
            self.hold(keys, False)
            self.frames(dt=0.4)
            self.settle()

    def scroll(self, amount):
        self.io.add_mouse_wheel_event(0, amount)
        self.settle()

    def press(self, *chords):
        for keys in chords:
            self.hold(keys)
            self.hold(keys, False)
            self.settle()

    def type(self, text):
        self.io.add_input_characters_utf8(text)
        self.settle()

    def enter(self, target, text, window=""):
        """Click a field, replace what it holds, and press Enter."""
        self.click(target, window)
        self.press("Ctrl+A")
        self.type(text)
        self.press("Enter")

    def pick(self, button, text):
        """Open a list that has a search field, and take the first match."""
        self.click(button)
        self.type(text)
        self.press("Enter")

    def add_component(self, obj, name):
        self.select(obj)
        self.press("Ctrl+K")
        self.frames(2)
        self.type(name)
        self.press("Enter")
        self.frames(2)

    def menu(self, *labels):
        self.click(labels[0], "MainMenuBar")
        for label in labels[1:]:
            self.click(label)

    def drop(self, *paths):
        self.editor.drop_files([str(path) for path in paths])
        self.settle()

    def lose_focus(self):
        self.io.add_focus_event(False)
        self.frames(2)
        self.io.add_focus_event(True)
        self.settle()

    def messages(self, level=None):
        return [each.text + each.details for each in self.editor.messages.all if level in (None, each.level)]

    def take_errors(self):
        errors = self.messages("error")
        self.editor.messages.clear()
        return errors

    def picture(self, path=None):
        """The last frame as (height, width, 3), top row first."""
        framebuffer = self.ctx.simple_framebuffer(self.size)
        self.editor.painter.paint(framebuffer)
        pixels = np.frombuffer(framebuffer.read(), np.uint8).reshape(self.size[1], self.size[0], 3)[::-1]
        for each in (*framebuffer.color_attachments, framebuffer.depth_attachment, framebuffer):
            each.release()
        if path:
            PIL.Image.fromarray(pixels).save(path)
        return pixels
