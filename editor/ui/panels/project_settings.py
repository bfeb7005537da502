"""The Project settings panel, which edits `greenroom.toml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import InvalidValueError
from greenroom.core.files import write_file
from greenroom.core.paths import PROJECT_FILE, joined_path, write_path
from greenroom.editor.model import binding_uses
from greenroom.editor.model.labels import counted
from greenroom.editor.model.moving.carrying import Edit
from greenroom.editor.model.project_files import SUFFIXES
from greenroom.editor.model.project_settings import ProjectSettings
from greenroom.simulation.bindings import DEFAULTS
from greenroom.simulation.controls import CONTROLS
from greenroom.storage.project import MAIN_SCENE, has_project_file
from greenroom.storage.scene_format import SUFFIX

from .. import theme
from ..dialogs import NameDialog
from ..picker import Option, Picker, narrowed
from ..registry import editor_registry
from ..service import Command, Panel
from ..services.disk import DiskChanges
from ..services.project import ProjectFiles
from ..widgets import colored, elided, em, glyph_button, icon_button, literal, note, primary_button, tooltip
from .binding_dialog import BindingDialog, control_icon
from .inspector import lines
from .inspector.sections.naming import choose

if TYPE_CHECKING:
    from ..editor import Editor

_LISTS = {
    "solid": ("Solid models", SUFFIXES["mesh"], "These models are solid wherever they are placed."),
    "plugins": ("Plug-ins", (".py",), "Python files that the editor loads."),
    "include": ("Also in a build", (), "Files that only a script names."),
}
_KINDS = {
    "button": "Held or not, such as crouching.",
    "axis": "From -1 to 1, such as steering.",
    "vector": "Two axes together, such as aiming.",
}
_LABEL_WIDTH = 10


class ProjectSettingsPanel(Panel):
    title, icon, dock, order, open_at_first = "Project settings", fa.ICON_FA_GEAR, "centre", 70, False

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._settings: ProjectSettings | None = None
        self._name: str | None = None
        """The name, while it is being typed."""
        self._was_drawn = False

    @property
    def settings(self) -> ProjectSettings:
        folder = self.editor.service(ProjectFiles).folder
        if self._settings is None or self._settings.folder != folder:
            self._settings, self._name = ProjectSettings(folder, partial(self._rename_uses, folder)), None
        return self._settings

    def _rename_uses(self, folder: str, old: str, new: str, own: Edit) -> None:
        editor, places = self.editor, editor_registry().binding_places
        if editor.playing:
            raise InvalidValueError("Stop the game before you rename a binding.")
        files = binding_uses.rename_on_disk(folder, places, old, new, own)
        editor.service(DiskChanges).pass_on(None, files)
        for document in editor.documents:
            if document.project == folder:
                with editor.guard(f"Updating {document.name}"):
                    binding_uses.rename_in_scene(document, places, old, new)
        if files:
            editor.messages.add("info", f"Renamed {old} to {new} in {counted(len(files), 'file')}")
        for line in binding_uses.mentions_in_code(folder, old):
            editor.messages.add("warning", f"Not rewritten: {line}")

    def commands(self) -> Iterator[Command]:
        yield Command("File", "Project settings…", lambda: self.editor.layout.show(self), icon=self.icon, group=60)

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        return {"Undo": self.settings.undo, "Redo": self.settings.redo}

    def poll(self) -> None:
        if self._was_drawn and self.settings.refresh():
            self.editor.keep_awake()

    def update(self) -> None:
        self._was_drawn = False

    def _later(self, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
        self.editor.later(partial(action, *arguments, **options), self.title)

    def draw(self) -> None:
        settings, self._was_drawn = self.settings, True
        if not has_project_file(settings.folder):
            self._draw_no_project(settings)
        elif settings.fault:
            _warn(settings.fault)
        else:
            self._draw_bar(settings)
            if imgui.begin_child("Settings"):
                self._draw_game(settings)
                self._draw_input(settings)
            imgui.end_child()

    def _draw_no_project(self, settings: ProjectSettings) -> None:
        if self.editor.home.path is None:
            note("This scene is in no project yet. Save it first.")
            return
        note(f"{settings.folder} has no {PROJECT_FILE}, the file that holds a project's settings.")
        if primary_button("Make this folder a project"):
            self._later(write_file, settings.path, b"")
            self._later(settings.refresh)

    def _draw_bar(self, settings: ProjectSettings) -> None:
        if icon_button(fa.ICON_FA_ROTATE_LEFT, "Undo", enabled=settings.can_undo, keys="Ctrl+Z"):
            self._later(settings.undo)
        lines.beside()
        if icon_button(fa.ICON_FA_ROTATE_RIGHT, "Redo", enabled=settings.can_redo, keys="Ctrl+Shift+Z"):
            self._later(settings.redo)
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        note(f"Changes are written to {PROJECT_FILE} at once.")

    def _draw_game(self, settings: ProjectSettings) -> None:
        imgui.separator_text("Game")
        imgui.set_next_item_width(_label("Name", "The window's title. Players' saves are kept under this name."))
        name = settings.values.get("name", "") if self._name is None else self._name
        name = imgui.input_text_with_hint("##Name", os.path.basename(settings.folder), name)[1]
        self._name = name if imgui.is_item_active() else None
        if imgui.is_item_deactivated_after_edit():
            self._later(settings.set, "name", name.strip())
        self._draw_file("first_scene", _label("First scene", "Where the game starts."), (SUFFIX,), MAIN_SCENE)
        self._draw_file("icon", _label("Icon", "The picture of a built game's window."), (".png",), "")
        for key, (title, suffixes, help) in _LISTS.items():
            _label(title, help)
            imgui.push_id(key)
            listed = found if isinstance(found := settings.values.get(key, []), list) else [found]
            gone, wants_more = _chips([(str(each), fa.ICON_FA_FILE, True) for each in listed], f"Add to {key}")
            if gone is not None:
                self._later(settings.set, key, listed[:gone] + listed[gone + 1 :])
            if wants_more:
                imgui.open_popup("Files")
            options = partial(self._files, suffixes, partial(self._append, key))
            self.editor.service(Picker).popup("Files", lambda options=options: partial(narrowed, options()))  # type: ignore[misc]
            imgui.pop_id()

    def _append(self, key: str, file: str) -> None:
        listed = found if isinstance(found := self.settings.values.get(key, []), list) else [found]
        self.settings.set(key, [*listed, *[file] * (file not in listed)])

    def _files(self, suffixes: tuple[str, ...], take: Callable[[str], object]) -> list[Option]:
        paths = [write_path(each, self.settings.folder) for each in self.editor.service(ProjectFiles).files(suffixes)]
        return [Option(fa.ICON_FA_FILE, each, partial(take, each)) for each in paths]

    def _draw_file(self, key: str, width: float, suffixes: tuple[str, ...], default: str) -> None:
        settings = self.settings
        file, take = str(settings.values.get(key) or default), partial(settings.set, key)
        is_missing = bool(file) and not os.path.isfile(joined_path(settings.folder, file))

        def options() -> list[Option]:
            return [Option(fa.ICON_FA_BAN, "None", partial(take, ""))] * (not default) + self._files(suffixes, take)

        text = f"{file} (missing)" if is_missing else file or "None"
        choose(self.editor, key, text, width, options, theme.ERROR if is_missing else theme.TEXT)

    def _draw_input(self, settings: ProjectSettings) -> None:
        imgui.spacing()
        imgui.separator_text("Input")
        for problem in settings.bindings.problems[:20]:
            _warn(problem)
        for name in settings.bindings.table:
            imgui.push_id(name)
            self._draw_binding(settings, name)
            imgui.pop_id()
        imgui.spacing()
        for kind, help in _KINDS.items():
            if imgui.button(f"{fa.ICON_FA_PLUS}  New {kind}###New {kind}"):
                self.editor.ask(NameDialog(f"New {kind}", partial(settings.add, kind), check=settings.check_name))
            tooltip(help)
            imgui.same_line()
        imgui.new_line()

    def _draw_binding(self, settings: ProjectSettings, name: str) -> None:
        for index, (side, controls) in enumerate(settings.sides(name).items()):
            left = imgui.get_cursor_pos_x()
            imgui.align_text_to_frame_padding()
            if not index:
                imgui.text_unformatted(elided(name, em(_LABEL_WIDTH - 3)))
                imgui.same_line(left + em(_LABEL_WIDTH - 2.8))
                self._draw_actions(settings, name)
                imgui.same_line()
            imgui.set_cursor_pos_x(left + em(_LABEL_WIDTH))
            what = name if side == "buttons" else f"{name} {side}"
            if side != "buttons":
                imgui.text_colored(theme.DIM, side)
                imgui.same_line(left + em(_LABEL_WIDTH + 4))
            imgui.push_id(side)
            texts = list(map(str, controls))
            gone, wants_more = _chips(
                [(each, control_icon(each), each.lower() in CONTROLS) for each in texts], f"Bind {what}"
            )
            imgui.pop_id()
            if gone is not None:
                self._later(settings.bind, name, side, controls[gone], is_bound=False)
            if wants_more:
                self.editor.ask(BindingDialog(self.editor, what, partial(settings.bind, name, side)))
        imgui.dummy((0, em(0.1)))

    def _draw_actions(self, settings: ProjectSettings, name: str) -> None:
        if name not in DEFAULTS:
            if glyph_button(fa.ICON_FA_PEN, f"Rename {name}", theme.DIM, em(1.3)):
                self.editor.ask(
                    NameDialog("Rename", partial(settings.rename, name), name, "Rename", settings.check_name)
                )
            imgui.same_line(0, 0)
            if glyph_button(fa.ICON_FA_TRASH, f"Delete {name}", theme.DIM, em(1.3)):
                self._later(settings.remove, name)
        elif name not in settings.bindings.own:
            imgui.dummy((0, 0))
        elif glyph_button(fa.ICON_FA_ARROW_ROTATE_LEFT, f"Reset {name}", theme.DIM, em(1.3)):
            self._later(settings.remove, name)


def _label(text: str, help: str) -> float:
    """Returns the width for the value."""
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.LABEL, text)
    tooltip(help)
    imgui.same_line(left + em(_LABEL_WIDTH))
    return min(imgui.get_content_region_avail().x, em(24))


def _warn(text: str) -> None:
    note(f"{fa.ICON_FA_TRIANGLE_EXCLAMATION}  {text}", theme.WARNING)


def _chips(items: list[tuple[str, str, bool]], adding: str) -> tuple[int | None, bool]:
    """Draw a wrapping row of texts, icons and whether each is sound. Returns which to remove, and whether to add."""
    left, gone = imgui.get_cursor_pos_x(), None

    def make_room(width: float) -> None:
        if imgui.get_cursor_pos_x() > left and imgui.get_content_region_avail().x < width:
            imgui.new_line()
            imgui.set_cursor_pos_x(left)

    for index, (text, icon, is_sound) in enumerate(items):
        label = f"{icon}  {elided(text, em(20))}  {fa.ICON_FA_XMARK}"
        make_room(imgui.calc_text_size(label).x + em(1))
        imgui.push_id(index)
        with colored(text=theme.TEXT if is_sound else theme.ERROR):
            gone = index if imgui.button(f"{literal(label)}###Remove {literal(text)}") else gone
        tooltip("Remove")
        imgui.pop_id()
        lines.beside()
    make_room(em(1.6))
    return gone, glyph_button(fa.ICON_FA_PLUS, adding, theme.ACCENT, em(1.6))
