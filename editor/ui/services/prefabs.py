"""The Prefab menu, and opening a prefab for editing."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import InvalidValueError
from greenroom.core.paths import is_same_file
from greenroom.editor.model import operations, prefabs
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import PrefabInstance
from greenroom.storage.scene_format import SUFFIX

from ..dialogs import Question
from ..file_dialog import FileDialog
from ..service import Command, Service
from .files import Files
from .tabs import Tabs


class Prefabs(Service):
    def commands(self) -> Iterator[Command]:
        item = partial(Command, "Object/Prefab", context=True, group=70)
        yield item("Make prefab…", self._choose_and_make, icon=fa.ICON_FA_CUBES, enabled=self._can_make)
        yield item("Open prefab", self._for_each(self.open, 1), icon=fa.ICON_FA_PEN, enabled=self._can_write)
        item = partial(item, enabled=self._active_instance, group=71)
        yield item("Apply all overrides", self._for_each(self.apply_all, 1), enabled=self._can_write)
        yield item("Revert all overrides", self._for_each(self.revert_all))
        yield item("Unpack", self._for_each(self.unpack), group=72)
        yield item("Unpack completely", self._for_each(partial(self.unpack, completely=True)), group=72)

    def _active_instance(self) -> GameObject | None:
        active = self.editor.shown.selection.active
        return prefabs.instance_of(active) if active else None

    def _can_make(self) -> bool:
        return not self.editor.playing and any(obj.parent for obj in self.editor.shown.selection.objects[:2])

    def _can_write(self) -> bool:
        actor = self._active_instance()
        return actor is not None and not self.editor.playing and not prefabs.why_not_apply(actor)

    def _for_each(self, action: Callable[[GameObject], object], most: int | None = None) -> Callable[[], None]:
        """A command over the instances that the selected objects belong to, the active one first."""

        def run() -> None:
            document = self.editor.shown
            found = dict.fromkeys(filter(None, map(prefabs.instance_of, document.selection.objects[::-1])))
            if len(actors := list(found)[:most]) == 1:
                action(actors[0])
                return
            with document.history.step(f"Change {len(actors):,} instances"):
                for actor in actors:
                    if actor.alive:
                        action(actor)

        return run

    def _choose_and_make(self) -> None:
        document = self.editor.document
        usual = os.path.join(document.folder, "prefabs")
        self.ask_to_make(usual if os.path.isdir(usual) else document.folder, operations.selected_subtrees(document))

    def ask_to_make(self, folder: str, objects: list[GameObject]) -> None:
        document = self.editor.document
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", objects[0].name) if len(objects) == 1 else "Prefab"

        def make(paths: list[str]) -> None:
            if any(tab.is_at(paths[0]) for tab in self.editor.tabs if tab.document is not document):
                raise InvalidValueError(f"{paths[0]} is open in another tab. Close it, or choose another name.")
            prefabs.make_prefab(document, objects, paths[0])
            self.editor.messages.add("info", f"Made the prefab {os.path.basename(paths[0])}")

        self.editor.ask(FileDialog("Make prefab", folder, (SUFFIX,), make, save_as=name + SUFFIX))

    def open(self, actor: GameObject) -> None:
        if is_foreign(path := graph_of(actor).instances[actor.id].path):
            raise InvalidValueError(prefabs.why_not_apply(actor))
        self.open_file(path)

    def open_file(self, path: str) -> None:
        """Open a prefab in a tab."""
        editor = self.editor
        if editor.playing:
            raise InvalidValueError("Stop playing before you open a prefab.")
        if name := self._unsaved_part_of(path):
            text = f"What you applied to {name} is written with {editor.document.name}. Save them before opening it."
            save = partial(editor.service(Files).save, partial(self.open_file, path))
            editor.ask(Question("Save first", text, {"Save": save, "Cancel": None}))
        else:
            editor.service(Tabs).open(path, editor.tabs.index(editor.tab) + 1, editor.tab.number)

    def _unsaved_part_of(self, path: str) -> str:
        """The name of a prefab with unsaved changes that is this file or lies in it, or ""."""
        document = self.editor.document
        if not (unsaved := document.unsaved_prefabs.paths):
            return ""
        parts = prefabs_behind([PrefabInstance(path, {}, prefab=document.prefabs.get_or_stand_in(path))])
        return next((os.path.basename(each) for each in unsaved if any(is_same_file(each, part) for part in parts)), "")

    def opened(self) -> None:
        self.editor.document.follow_sources()

    def apply_all(self, actor: GameObject) -> None:
        if self.editor.playing:
            raise InvalidValueError("Stop playing before you apply overrides.")
        if left := prefabs.apply_all(self.editor.document, actor):
            text = f"Overrides that depend on objects that the prefab lacks stay on {actor.name!r}: {left}."
            self.editor.messages.add("warning", text, object_id=actor.id)

    def revert_all(self, actor: GameObject) -> None:
        prefabs.revert_all(self.editor.shown, actor)

    def unpack(self, actor: GameObject, *, completely: bool = False) -> None:
        prefabs.unpack(self.editor.shown, actor, completely=completely)
