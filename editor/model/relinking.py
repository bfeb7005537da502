"""Finding a scene's missing files, and redirecting every use of one to another path."""

import os
from collections import defaultdict
from dataclasses import dataclass
from typing import cast

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import real_path, resolved_path
from greenroom.prefabs.instancing import prefabs_behind, rebuild_instance
from greenroom.prefabs.prefab import Prefab
from greenroom.scene import attachment, properties
from greenroom.scene.component import built
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.values import ClassKey
from greenroom.storage.dependencies import files_in

from .document import Document, content_of
from .history import Side, Step
from .moving.carrying import Edit, Transaction, carry_out
from .moving.following import Redirect
from .moving.paths import Moves
from .moving.references import rewritten
from .prefabs.rewriting import write_prefab


def missing_files(graph: Graph) -> dict[str, list[int]]:
    """Map each missing file to the ids of the objects that use it."""
    users: defaultdict[str, dict[int, None]] = defaultdict(dict)
    nested: dict[object, list[str]] = {}
    for identity, instance in graph.instances.items():
        if instance.prefab not in nested:
            nested[instance.prefab] = list(prefabs_behind([instance])) if cast(Prefab, instance.prefab).missing else []
        for path in (instance.path, *nested[instance.prefab]):
            users[path][identity] = None
    for component in graph.tables.components():
        values = (
            ClassKey(state_of(component).key),
            *state_of(component).unknown_fields.values(),
            *state_of(component).values.values(),
        )
        for file in files_in(values):
            users[file][component.object.id] = None
    return {str(file): list(ids) for file, ids in sorted(users.items()) if not os.path.exists(file)}


def relink_file(document: Document, old: str, new: str) -> dict[str, str]:
    """Replace a missing file's path in the scene and its prefabs, as one undo step. Returns each file's new path.

    Other missing files from the old folder are relinked too, if the new folder has them.
    """
    graph, prefab_cache = document.graph, document.prefabs
    new = resolved_path(graph.folder, new)
    old_folder, new_folder = os.path.dirname(old), os.path.dirname(new)
    beside = {
        path: new_folder + path[len(old_folder) :] for path in missing_files(graph) if path.startswith(f"{old_folder}/")
    }
    moves = {path: found for path, found in beside.items() if os.path.isfile(found)} | {old: new}
    behind = prefabs_behind(graph.instances.values())
    for source in (new_sources := {moves[path] for path in behind if path in moves}):
        prefab_cache.assets.forget(source)
        prefab_cache.get(source)
    if document.path:
        prefab_cache.refuse_cycle(document.path, new_sources)
    for path, prefab in behind.items():
        linked = {each.instance.path for each in prefab.records if each.instance}
        if linked := {moves[each] for each in linked if each in moves}:
            prefab_cache.refuse_cycle(path, linked)
    with document.history.step(f"Relink {os.path.basename(old)}"):
        _relink(document, Moves(moves))
    return moves


def _relink(document: Document, moves: Moves) -> None:
    """A reference is repaired where it is held, so that an instance gains no override."""
    graph, redirect, prefab_of = document.graph, Redirect(moves), document.prefabs.get_or_stand_in
    paths = list(dict.fromkeys(moves.path(each.path) for each in graph.instances.values()))
    for path in paths:
        if is_foreign(path) or prefab_of(path).failure:
            continue
        content = document.unsaved_prefabs.content(path)
        if (new := rewritten(content, path, path, moves.reference)) != content:
            write_prefab(document, path, new)
        paths += {each.instance.path for each in prefab_of(path).records if each.instance}.difference(paths)
    for identity in list(graph.instances):
        instance = graph.instances.get(identity)
        if instance and (
            (linked := redirect.link(instance)) is not instance
            or redirect.prefab(instance.prefab) is not instance.prefab
        ):
            rebuild_instance(graph.objects[identity], prefab_of, linked)
    for component in list(graph.tables.components()):
        obj, old = component.object, state_of(component).record()
        if (record := redirect.component(old)).key != old.key:
            attachment.remove(obj, component)
            attachment.add(obj, built(record))
        elif record is not old:
            former = state_of(component).data()
            for name, value in (record.unknown_fields | record.values).items():
                if value != former[name]:
                    properties.edit(obj, old.key, name, value)


def repair_project(documents: list[Document], moves: Moves, edits: list[Edit]) -> None:
    """Write the edits, and relink the open documents. Undo in the first document takes the files back too."""
    for document in documents:
        document.history.commit()
        if document.differs_from_file and not document.history.unsaved:
            # A memory asset was updated. The history's saved step is all that the repair and its undo go by.
            document.history.mark_unsaved()
    carry_out(Transaction(edits))
    written = {real_path(each.path) for each in edits}
    for document in documents:
        history, was_saved, before = document.history, not document.history.unsaved, document.on_disk
        effect = _Repair(document, edits if document is documents[0] else [], before, history.saved_step)
        document.assets.refresh_all()
        is_written = document.path and real_path(document.path) in written
        after = (
            rewritten(before, path, path, moves.reference)
            if before and is_written and (path := document.path)
            else before
        )
        with history.step("Repair project"):
            _relink(document, moves)
            if document is documents[0]:
                history.add_effect(effect)
        if after and after != before:
            document.note_on_disk(after, saved=was_saved)
        elif was_saved and before and document.path and moves.content(before, document.path) == before:
            # Only its prefabs were repaired, so there is nothing to save.
            history.mark_saved()
            effect.keeps_file = True
        document.follow_sources()


@dataclass
class _Repair:
    document: Document
    edits: list[Edit]
    on_disk: bytes | None
    """Like `saved_step`, what the document has on the other side of the step."""
    saved_step: Step | None
    keeps_file: bool = False
    """Whether the document matches its file on both sides of the step."""

    def restore(self, side: Side) -> None:
        document, history = self.document, self.document.history
        edits = self.edits if side == "new" else [Edit(each.path, each.new, each.old) for each in self.edits]
        fitting = [each for each in edits if content_of(each.path) == each.old]
        try:
            carry_out(Transaction(fitting))
        except GreenroomError as error:
            document.warn(str(error))
            return
        for each in edits:
            if content_of(each.path) != each.new:
                document.warn(f"{os.path.basename(each.path)} has changed since the repair, and stays as it is.")
        document.assets.refresh_all()
        if document.path and real_path(document.path) in {real_path(each.path) for each in fitting}:
            document.on_disk, self.on_disk = self.on_disk, document.on_disk
            history.saved_step, self.saved_step = self.saved_step, history.saved_step
        elif self.keeps_file and document.on_disk == self.on_disk:
            history.saved_step, self.saved_step = self.saved_step, history.saved_step

    def follow(self, moves: Moves) -> None:
        self.edits = [
            Edit(moves.path(each.path), moves.content(each.old, each.path), moves.content(each.new, each.path))
            for each in self.edits
        ]
        if self.on_disk and self.document.path:
            self.on_disk = moves.content(self.on_disk, self.document.path)
