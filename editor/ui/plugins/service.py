"""Loads the installed plug-ins and those of the project in front, and follows their files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError, ScriptError
from greenroom.core.paths import PROJECT_FILE
from greenroom.editor.model.plugin_sources import Installed, ProjectFile, Source, installed_entry_points, listed_files
from greenroom.editor.model.project_files import file_stamp
from greenroom.editor.model.scripts import Trust

from .. import theme
from ..dialogs import Question
from ..service import Command, Service
from ..services.watching import Watching
from ..widgets import colored
from .api import Plugin
from .host import Host

if TYPE_CHECKING:
    from ..editor import Editor

_SWITCH = "GREENROOM_NO_PLUGINS"


@dataclass(eq=False)
class _Entry:
    make_source: Callable[[], Source]
    settings: dict[str, Any]
    tried: Source | None = None
    """The latest reading, even if it failed."""
    host: Host | None = None
    """The last version that worked."""
    unstorable: bool = False

    @property
    def untrusted(self) -> str:
        return self.tried.untrusted if self.tried else ""


class Plugins(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._trust = Trust(editor.settings)
        self._entries: dict[str, _Entry] = {}
        self._project = ""
        self._project_stamp: tuple[int, ...] = ()
        self._files: list[str] = []
        self._due = True

    def commands(self) -> Iterator[Command]:
        icon = fa.ICON_FA_PUZZLE_PIECE
        yield Command("Tools", "Load plug-ins…", self._ask_trust, icon=icon, enabled=self._untrusted, group=90)
        yield Command("Tools", "Reload plug-ins", self._reload_all, enabled=lambda: self._entries, group=90)

    def opened(self) -> None:
        self._due = True

    def update(self) -> None:
        if self._due:
            self._follow()

    def poll(self) -> None:
        # Reloading waits for a frame, and for the end of a stroke or an edit, which the old code must finish.
        if self.editor.service(Watching).is_quiet and not os.environ.get(_SWITCH):
            for key, entry in self._entries.items():
                self._store_settings(key, entry)
            if self._project_has_changed() or any(map(_is_stale, self._entries.values())):
                self._due = True
                self.editor.keep_awake()

    def status(self) -> None:
        if self._untrusted():
            imgui.separator()
            with colored(text=theme.WARNING):
                if imgui.menu_item_simple(f"{fa.ICON_FA_PUZZLE_PIECE}  Plug-ins are not loaded"):
                    self._ask_trust()

    def release(self) -> None:
        for key in list(self._entries):
            self._drop(key)

    @cached_property
    def _installed(self) -> dict[str, Callable[[], Source]]:
        # Any package's damaged metadata makes this raise, which must not keep a project's plug-ins from loading.
        with self.editor.guard("Listing the installed plug-ins"):
            return {entry.value: partial(Installed, entry) for entry in installed_entry_points()}
        return {}

    def _project_has_changed(self) -> bool:
        project = self.editor.home.project
        return (project, file_stamp(os.path.join(project, PROJECT_FILE))) != (self._project, self._project_stamp)

    def _follow(self) -> None:
        self._due = False
        if os.environ.get(_SWITCH):
            return
        if self._project_has_changed():
            self._read_project()
        wanted = self._installed | {
            file: partial(ProjectFile, file, self._project, self._trust) for file in self._files
        }
        for key in [key for key in self._entries if key not in wanted]:
            self._drop(key)
        waiting = self._untrusted()
        for key, make_source in wanted.items():
            if key not in self._entries:
                self._entries[key] = _Entry(make_source, deepcopy(self.editor.settings.get(_setting(key), {})))
            if _is_stale(self._entries[key]):
                self._load(self._entries[key])
        if self._untrusted() - waiting:
            self.editor.messages.add("warning", "This project has plug-ins. To run them, choose Tools > Load plug-ins…")

    def _read_project(self) -> None:
        if (project := self.editor.home.project) != self._project:
            for file in self._files:
                self._drop(file)
            self._project, self._files = project, []
        self._project_stamp = file_stamp(os.path.join(project, PROJECT_FILE))
        try:
            self._files = listed_files(project)
        except GreenroomError as error:
            self.editor.messages.add("error", str(error))

    def _load(self, entry: _Entry) -> None:
        editor, former, again = self.editor, entry.host, entry.tried is not None
        entry.tried = source = entry.make_source()
        host = Host(editor, source, entry.settings)
        # The names and shortcuts of the old version must be free for the new.
        self._install(without=entry)
        try:
            with editor.shown.history.step(f"Load {source.name}"), host.running("loading"):
                source.read(again=again)(Plugin(host))
        except ScriptError as failure:
            # A file that this reading did not get as far as may be the one to cure it.
            for file in former.source.stamps if former else ():
                source.stamps.setdefault(file, file_stamp(file))
            if not source.untrusted:
                if former:
                    failure.args = (f"{failure}\nThe version from before stays in use.",)
                host.report(failure)
            host.unload()
        else:
            entry.host = host
            editor.messages.withdraw(source.key)
            if former:
                former.unload()
                editor.messages.add("info", f"Reloaded the plug-in {source.name}")
        finally:
            host.registering = False
            self._install()

    def _install(self, without: _Entry | None = None) -> None:
        entries = [each for each in self._entries.values() if each is not without]
        self.editor.set_plugins([each.host.registry for each in entries if each.host])

    def _drop(self, key: str) -> None:
        entry = self._entries.pop(key)
        if entry.host:
            entry.host.unload()
            self._install()
        self._store_settings(key, entry)

    def _store_settings(self, key: str, entry: _Entry) -> None:
        try:
            plain = msgspec.json.decode(msgspec.json.encode(entry.settings))
        except (TypeError, ValueError, RecursionError, RuntimeError) as error:
            if entry.tried and not entry.unstorable:
                self.editor.messages.add("error", f"{entry.tried.name}: its settings are not saved. {error}.")
            entry.unstorable = True
            return
        entry.unstorable = False
        if plain != self.editor.settings.get(_setting(key), {}):
            self.editor.settings.set(_setting(key), plain)

    def _reload_all(self) -> None:
        for entry in self._entries.values():
            self._load(entry)

    def _untrusted(self) -> set[str]:
        return {each.untrusted for each in self._entries.values()} - {""}

    def _ask_trust(self) -> None:
        folders = sorted(self._untrusted())

        def grant() -> None:
            self._trust.grant(folders)
            self._follow()

        text = (
            "This project has Python plug-ins in\n\n{}\n\nA plug-in can do whatever a program on this computer can. "
            "Run them only if you trust who wrote them. From now on the plug-ins and scripts in these folders will run "
            "without asking."
        ).format("\n".join(folders))
        self.editor.ask(Question("Run this project's plug-ins?", text, {"Trust and run": grant, "Cancel": None}))


def _is_stale(entry: _Entry) -> bool:
    return entry.tried is None or entry.tried.is_stale()


def _setting(key: str) -> str:
    return f"plugin {key}"
