"""Making an open document follow moved files, as if they had always been at their new places."""

from typing import Any, Protocol, runtime_checkable

from msgspec.structs import replace

from greenroom.assets.file_kinds import split_part
from greenroom.core.collector import collector_paused
from greenroom.core.paths import AssetPath, real_path
from greenroom.prefabs.prefab import Prefab
from greenroom.scene import attachment
from greenroom.scene.changes import Change, ComponentChange, FieldChange, OverrideChange, PrefabChange, SubtreeChange
from greenroom.scene.component import Placeholder, built, key_order, short_name
from greenroom.scene.component_state import component_record, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.records import OBJECT, ComponentRecord, ObjectRecord, Overrides, PrefabInstance, PreservedData
from greenroom.scene.values import ClassKey, map_leaves
from greenroom.storage.dependencies import script_file
from greenroom.storage.overwriting import checksum

from ..document import Document
from .carrying import Edit
from .paths import Moves


@runtime_checkable
class Follower(Protocol):
    """An effect of an undo step that holds paths."""

    def follow(self, moves: Moves) -> None: ...


class Redirect:
    """Gives stored values, records and prefabs with new paths. What names no moved file is returned itself."""

    def __init__(self, moves: Moves) -> None:
        self.moves = moves
        self._prefabs: dict[Prefab, Prefab] = {}

    def key(self, key: str) -> str:
        file = script_file(key)
        return f"{new}:{short_name(key)}" if file and (new := self.moves.path(file)) != file else key

    def _leaf(self, leaf: Any) -> Any:
        if type(leaf) is AssetPath:
            file = split_part(leaf)[0]
            return leaf if (new := "".join(self.moves.reference(file, leaf[len(file) :]))) == leaf else AssetPath(new)
        return ClassKey(key) if type(leaf) is ClassKey and (key := self.key(leaf)) != leaf else leaf

    def value(self, value: Any) -> Any:
        return value if (new := map_leaves(value, self._leaf)) == value else new

    def overrides(self, overrides: Overrides) -> Overrides:
        new = {(self.key(key), name): self.value(value) for (key, name), value in overrides.items()}
        if isinstance(link := new.get((OBJECT, "link")), str):
            new[OBJECT, "link"] = self.value(AssetPath(link)) if link == overrides[OBJECT, "link"] else link
        return overrides if new == overrides else new

    def component(self, record: ComponentRecord) -> ComponentRecord:
        values, unknown = self.value(record.values), self.value(record.unknown_fields)
        if (key := self.key(record.key)) != record.key:
            # The loaded class belongs to the old file.
            return component_record(key, Placeholder, unknown | values)
        is_same = values is record.values and unknown is record.unknown_fields
        return record if is_same else replace(record, values=values, unknown_fields=unknown)

    def link(self, instance: PrefabInstance) -> PrefabInstance:
        """An instance with a new path and overrides, and the loaded prefab that it had."""
        overrides = {target: self.overrides(each) for target, each in instance.overrides.items()}
        path = self.moves.path(instance.path)
        is_same = path == instance.path and overrides == instance.overrides
        return instance if is_same else replace(instance, path=AssetPath(path), overrides=overrides)

    def instance(self, instance: PrefabInstance) -> PrefabInstance:
        prefab, linked = self.prefab(instance.prefab), self.link(instance)
        return linked if prefab is instance.prefab else replace(linked, prefab=prefab, originals=prefab.by_id)

    def prefab(self, prefab: Any) -> Any:
        if not isinstance(prefab, Prefab):
            return prefab
        if prefab not in self._prefabs:
            records = self.records(prefab.records)
            self._prefabs[prefab] = (
                prefab if records is prefab.records else Prefab(records, prefab.notes, prefab.failure)
            )
        return self._prefabs[prefab]

    def preserved(self, data: PreservedData) -> PreservedData:
        conflicts = tuple(
            replace(each, ours=self.overrides(each.ours), theirs=self.overrides(each.theirs)) for each in data.conflicts
        )
        return data if conflicts == data.conflicts else replace(data, conflicts=conflicts)

    def records(self, records: list[ObjectRecord]) -> list[ObjectRecord]:
        new = list(map(self._record, records))
        return records if new == records else new

    def _record(self, record: ObjectRecord) -> ObjectRecord:
        if not (record.components or record.instance or record.preserved):
            return record
        return replace(
            record,
            components=tuple(sorted(map(self.component, record.components), key=lambda each: key_order(each.key))),
            instance=record.instance and self.instance(record.instance),
            preserved=self.aliased(record.id, record.instance, record.preserved and self.preserved(record.preserved)),
        )

    def aliased(
        self, identity: int, instance: PrefabInstance | None, data: PreservedData | None
    ) -> PreservedData | None:
        """An object's preserved data, with aliases if it is an instance of a model in which ids change."""
        if not (instance and (renamed := self.moves.renaming(instance.path)).ids):
            return data
        data = data or PreservedData()
        return replace(data, aliases=renamed.aliases(identity, data.aliases))

    def change(self, change: Change) -> Change:
        match change:
            case FieldChange(identity, key, name, old, new):
                return FieldChange(identity, self.key(key), name, self.value(old), self.value(new))
            case ComponentChange(identity, key, old, new):
                return ComponentChange(
                    identity, self.key(key), old and self.component(old), new and self.component(new)
                )
            case SubtreeChange(identity, before, old, new):
                return SubtreeChange(identity, before, old and self.records(old), new and self.records(new))
            case OverrideChange(identity, source_id, old, new):
                return OverrideChange(identity, source_id, self.overrides(old), self.overrides(new))
            case PrefabChange(ids, old, new):
                return PrefabChange(ids, self.prefab(old), self.prefab(new))
        return change


def follow_moves(documents: list[Document], moves: Moves, edits: list[Edit], playing: Document | None = None) -> None:
    """Call once the files have moved and `edits` are written. It makes no undo step, and no scene unsaved."""
    redirect, written = Redirect(moves), {(real_path(each.path), each.old): each.new for each in edits}
    everyone = [*documents, *filter(None, [playing])]
    with collector_paused():
        for document in everyone:
            _follow_in_scene(document.graph, redirect, is_playing=document is playing)
            _follow_in_history(document, redirect)
            _follow_own_file(document, moves, written)
        # Documents may share these, and a move must be applied only once.
        for prefabs in {each.unsaved_prefabs for each in everyone}:
            prefabs.set(tuple(each.moved(moves) for each in prefabs.rewrites))
        for assets in {each.assets for each in everyone}:
            assets.refresh_all()
    for document in documents:
        document.follow_sources()
        for observer in document.on_disk_noted:
            observer()


def _follow_own_file(document: Document, moves: Moves, written: dict[tuple[str, bytes], bytes]) -> None:
    document.opened_from = document.opened_from and moves.path(document.opened_from)
    if not (old := document.path):
        return
    document.graph.path = new = moves.path(old)
    if (content := document.on_disk) is not None:
        document.on_disk = written.get((real_path(old), content)) or moves.content(content, old)
        document.engine.seen[real_path(new)] = checksum(document.on_disk)


def _follow_in_scene(graph: Graph, redirect: Redirect, *, is_playing: bool) -> None:
    for component in list(graph.tables.components()):
        state, obj = state_of(component), component.object
        if (new := redirect.component(old := state.record())) is old:
            continue
        if new.key != old.key and not is_playing:
            attachment.take_off(obj, component)
            attachment.put_on(obj, built(new))
            continue
        # A running script keeps its state.
        attachment.rekey(component, new.key)
        state.take(attachment.as_record_of(component, new))
        state.note_changed()
    for identity, instance in graph.instances.items():
        if data := redirect.aliased(identity, instance, graph.preserved.get(identity)):
            graph.preserved[identity] = data
    graph.instances.update({identity: redirect.instance(each) for identity, each in graph.instances.items()})
    graph.preserved.update({identity: redirect.preserved(each) for identity, each in graph.preserved.items()})


def _follow_in_history(document: Document, redirect: Redirect) -> None:
    history = document.history
    history.revise(redirect.change)
    for step in (*history.done, *history.undone):
        step.prefabs = {
            identity: (redirect.moves.path(path), redirect.prefab(prefab))
            for identity, (path, prefab) in step.prefabs.items()
        }
        for effect in step.effects:
            if isinstance(effect, Follower):
                effect.follow(redirect.moves)
