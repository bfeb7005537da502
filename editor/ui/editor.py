"""The editor without its window: one ImGui context, the open documents, and the parts that work on them."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import moderngl
from imgui_bundle import imgui
from pyglm import glm

from greenroom.assets.file_kinds import unread_format
from greenroom.assets.fonts import fallback_fonts
from greenroom.editor.model.document import Document
from greenroom.editor.model.settings import Settings
from greenroom.editor.model.tabs import Tab
from greenroom.scene.objects import GameObject

from . import theme
from .dialogs import Dialog, draw_modal
from .entry import Entry
from .layout import Layout
from .menus import Shortcuts
from .messages import Messages
from .painter import Painter
from .registry import EditorRegistry, editor_registry
from .service import Command, Service

S = TypeVar("S", bound=Service)


class Editor:
    """Owns the services and runs each frame.

    Panels edit `shown.scene` through its API, and all edits until the end of a gesture form one undo step.
    """

    def __init__(self, ctx: moderngl.Context, screen_scale: float = 1.0) -> None:
        self.ctx = ctx
        self.settings = Settings()
        self.messages = Messages()
        self.document = Document.new()
        """The scene that is being edited, and that Save writes."""
        self.tab = Tab(self.document)
        """The tab in front, which holds `document`."""
        self.tabs = [self.tab]
        self.playing: Document | None = None
        self.dialogs: list[Dialog] = []
        """The queue of dialogs. The first is on screen."""
        self.focus_point = glm.dvec3()
        """Where new objects are created. The viewport keeps this point in view."""
        self.screen_scale = screen_scale
        self.finished = False
        self.awake_until = 0.0
        self.capture_mouse: Callable[[bool], None] = lambda captured: None
        """Hides the cursor and lets it move past the screen's edges. Does nothing without a window."""
        self._later: list[tuple[Callable[[], object], str]] = []
        self.keys_taken = self._gesture_held = self._in_frame = False
        self._gesture_label, self._gesture_item = "", 0
        self._style_scale = 0.0
        self.imgui_context = imgui.create_context()
        imgui.set_current_context(self.imgui_context)
        _configure(imgui.get_io())
        self.fonts = theme.load_fonts(fallback_fonts())
        self.painter = Painter(ctx)
        self._services: dict[type[Service], Service] = {}
        self.registries = [editor_registry()]
        """The built-in parts, and then those of each plug-in."""
        self._list_services()
        self.layout = Layout(self)
        self._list_commands()
        self._started = False
        self._open()

    @property
    def shown(self) -> Document:
        """What the panels show and edit: the playing copy while there is one."""
        return self.playing or self.document

    @property
    def documents(self) -> list[Document]:
        """Every open document, without the playing copy. A restored tab has none until it is first shown."""
        return [tab.document for tab in self.tabs if tab.document]

    @property
    def home(self) -> Document:
        """The document whose project is shown: the one in front or, for a prefab, the scene that it was opened from."""
        tab = self.tab
        while outer := next((each for each in self.tabs if each.number == tab.opened_by), None):
            tab = outer
        return tab.document or self.document

    def service(self, cls: type[S]) -> S:
        if cls not in self._services:
            self._services[cls] = cls(self)
        return cast(S, self._services[cls])

    def parts(self, kind: type[S]) -> list[S]:
        """The registered services of one kind, such as every Tool."""
        if kind not in self._parts:
            self._parts[kind] = [each for each in self.services if isinstance(each, kind)]
        return self._parts[kind]

    def set_plugins(self, registries: list[EditorRegistry]) -> None:
        """Replace the parts that plug-ins add. Call before a frame's panels, or between frames."""
        former, self.registries = self.services, [self.registries[0], *registries]
        self._list_services()
        for service in former:
            if service not in self.services:
                with self.guard(type(service).__name__):
                    self._services.pop(type(service)).release()
        self.layout.list_panels()
        self._list_commands()
        self.keep_awake()

    def _list_services(self) -> None:
        self._parts: dict[type[Service], list[Any]] = {}
        self._hooks: dict[str, list[tuple[str, Callable[..., Any]]]] = {}
        self.services = [self.service(cls) for registry in self.registries for cls in registry.services]

    def _list_commands(self) -> None:
        self._shortcuts = Shortcuts(self)
        self.menus_in_use = {command.menu.partition("/")[0] for command in self.commands()}

    def commands(self) -> list[Command]:
        return [command for service in self.services for command in service.commands()] + self.layout.commands()

    def _defining(self, hook: str) -> list[tuple[str, Callable[..., Any]]]:
        if hook not in self._hooks:
            defining = [each for each in self.services if getattr(type(each), hook) is not getattr(Service, hook)]
            self._hooks[hook] = [(type(each).__name__, getattr(each, hook)) for each in defining]
        return self._hooks[hook]

    def tell_services(self, hook: str, *arguments: Any) -> None:
        for name, method in self._defining(hook):
            with self.guard(name):
                method(*arguments)

    @property
    def preview_version(self) -> object:
        return [method() for _, method in self._defining("preview_version")]

    @contextmanager
    def previewing(self) -> Iterator[None]:
        """Render the scene inside this block to include previewed poses."""
        with ExitStack() as stack:
            for _, method in self._defining("previewing"):
                stack.enter_context(method())
            yield

    def replace_document(self, document: Document) -> None:
        """Put another document in the tab in front, without prompting."""
        self.switch_to(self.tab, document)

    def switch_to(self, tab: Tab, document: Document) -> None:
        """Edit a document in a tab, which may be new. Another that the tab held is closed. See `Tabs.select`."""
        with self.guard("Recording an edit"):
            self.document.history.commit(self._gesture_label)
        self.tell_services("closing")
        if tab not in self.tabs:
            self.tabs.append(tab)
        former, tab.document, tab.shown_at = tab.document, document, time.time()
        self.tab, self.document, self._gesture_label = tab, document, ""
        self._open()
        if former and former is not document:
            self.tell_services("closed", former)

    def remove_tab(self, tab: Tab) -> None:
        """Close a tab that is not in front, without prompting. See `Files.close`."""
        self.tabs.remove(tab)
        if tab.document:
            self.tell_services("closed", tab.document)

    def _open(self) -> None:
        self.document.warn = partial(self.messages.add, "warning")
        self.tell_services("opened")

    def finish(self) -> None:
        self.tell_services("closing")
        self.finished = True

    def show_objects(self, objects: list[GameObject]) -> None:
        """Select the objects, and have the panels bring them into view."""
        self.shown.selection.set(objects)
        self.tell_services("focus_on", objects)

    def drop_files(self, paths: list[str]) -> None:
        def hand_out() -> None:
            left = [os.path.abspath(path).replace("\\", "/") for path in paths]
            for service in self.services:
                left = service.take_files(left) if left else left
            for path in left:
                name = os.path.basename(path)
                self.messages.add("warning", unread_format(name) or f"{name} is not a kind of file that can be placed.")

        self.later(hand_out, "Dropping files")

    def ask(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog)
        self.keep_awake()

    def later(self, action: Callable[[], object], name: str = "An action") -> None:
        """Defer an action until before the next frame's panels, when none of them is iterating over the scene."""
        self._later.append((action, name))
        self.keep_awake()

    def keep_awake(self, seconds: float = 0.1) -> None:
        """Keep drawing frames even without input. Safe to call from any thread."""
        self.awake_until = max(self.awake_until, time.monotonic() + seconds)

    def take_keys(self) -> None:
        """Suppress plain-key shortcuts for the next frame, so that flying or playing can use those keys."""
        self.keys_taken = True

    def hold_gesture(self, label: str = "") -> None:
        """Keep the undo step open past this frame even with no button down, and optionally label it."""
        self._gesture_held, self._gesture_label = True, label or self._gesture_label

    @contextmanager
    def guard(self, name: str) -> Iterator[None]:
        """Report an exception as a message, and restore ImGui's state to what it was on entry."""
        state = imgui.internal.ErrorRecoveryState() if self._in_frame else None
        if state:
            imgui.internal.error_recovery_store_state(state)
        try:
            yield
        except (Exception, SystemExit) as error:
            self.messages.add_failure(error, name)
            if state:
                imgui.internal.error_recovery_try_to_recover_state(state)

    def frame(self) -> None:
        """Process ImGui's queued input, and lay out one frame for `painter.paint`."""
        if self._style_scale != (scale := self.screen_scale * self.layout.zoom()):
            self._style_scale = scale
            theme.apply_style(scale)
        self.painter.begin_frame()
        self._shortcuts.hold_back_repeats()
        imgui.new_frame()
        self._in_frame = True
        if not self._started:
            self._started = True
            self.tell_services("started")
        self._run_actions()
        self.tell_services("update")
        self.layout.draw()
        self.tell_services("overlay")
        self._draw_dialog()
        self._end_gesture()
        if imgui.is_mouse_dragging(0):
            # ImGui would count the press that began a drag as the first half of a double click.
            imgui.get_io().mouse_clicked_time[0] = -math.inf
        self._in_frame = False
        imgui.render()
        self.painter.update_atlases()
        if self._later:
            self.keep_awake()

    def _run_actions(self) -> None:
        if not self.dialogs and not imgui.is_any_mouse_down():
            with self.guard("A shortcut"):
                for command in self._shortcuts.pressed(plain_keys=not self.keys_taken):
                    self.service(Entry).leave_field()
                    self._later.append((command.run, command.label))
        actions, self._later, self.keys_taken = self._later, [], False
        for action, name in actions:
            with self.guard(name):
                action()

    def _draw_dialog(self) -> None:
        if not self.dialogs:
            return
        dialog, drawn = self.dialogs[0], False
        with self.guard(dialog.title):
            draw_modal(dialog)
            drawn = True
        if dialog.closed or not drawn:
            self.dialogs.remove(dialog)
            self.keep_awake()
            if dialog.outcome:
                self.later(dialog.outcome, dialog.title)

    def _end_gesture(self) -> None:
        """Commit when the gesture ends. It lasts while one item is active or a button is down, until focus is lost."""
        item, held = imgui.internal.get_active_id(), self._gesture_held
        same_item = item and self._gesture_item in (0, item)
        self._gesture_item, self._gesture_held = item, False
        if not (held or same_item or (not item and imgui.is_any_mouse_down())):
            with self.guard("Recording an edit"):
                self.shown.history.commit(self._gesture_label)
            self._gesture_label = ""

    def release(self) -> None:
        imgui.set_current_context(self.imgui_context)
        self.tell_services("release")
        self.layout.remember()
        self.painter.release()
        imgui.destroy_context(self.imgui_context)


def _configure(io: imgui.IO) -> None:
    io.set_ini_filename("")
    io.config_flags |= imgui.ConfigFlags_.docking_enable
    io.config_drag_click_to_input_text = True
    io.config_windows_move_from_title_bar_only = True
    io.config_error_recovery_enable_assert = False
    io.config_error_recovery_enable_tooltip = False
