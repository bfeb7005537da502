"""One side of a merge conflict, shown by posing the scene for a render. No edit is made."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

from pyglm import glm

from greenroom.scene import attachment, geometry, properties
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT, ComponentRecord, Conflict
from greenroom.scene.values import UNSET, triple
from greenroom.storage.comparing.slots import PARENT, REMOVED, comparable

from .cells import differing_outline
from .conflicts import Side, resolved_records, subject_of
from .document import Document


class SidePreview:
    """Valid until the document is next edited."""

    def __init__(self, document: Document, holder: GameObject, conflict: Conflict, side: Side) -> None:
        self.subject = subject_of(holder, conflict)
        self.conflict, self.side = conflict, side
        self.is_deleted = bool(getattr(conflict, side).get(REMOVED))
        self._own: dict[str, Any] = {"active": False} if self.is_deleted else {}
        self._components: dict[str, ComponentRecord] | None = None
        if self.subject is None or self.is_deleted or conflict.kind in ("deleted", "name", "order"):
            return
        records = resolved_records(document, holder, [conflict], side)
        if record := next((each for each in records if each.id == self.subject.id), None):
            self._own = {name: getattr(record, name) for name in ("active", *TRANSFORM_FIELDS)}
            self._components = {each.key: each for each in record.components}
            place = getattr(conflict, side).get(PARENT)
            if place and (parent := document.graph.objects.get(place.id)) and self.subject.parent:
                self._own |= _as_if_under(parent, self.subject.parent, self._own)

    @contextmanager
    def shown(self) -> Iterator[None]:
        with ExitStack() as undoing:
            if (obj := self.subject) is not None and obj.alive:
                for name, value in self._own.items():
                    if value != properties.read(obj, OBJECT, name):
                        _pose(undoing, obj, OBJECT, name, value)
                if self._components is not None:
                    _pose_components(undoing, obj, self._components)
            yield

    @cached_property
    def disputed_cells(self) -> Floats | None:
        """The outline of the tiles or ground that the sides disagree on, in the subject's space."""
        conflict, found = self.conflict, None
        for slot in conflict.ours | conflict.theirs:
            values = comparable(
                slot, [each.get(slot, UNSET) for each in (conflict.ours, conflict.theirs)], linked=False
            )
            if found is None and values and self.subject and slot[0] in components_of(self.subject):
                # The outline follows the ground as this side has it.
                with self.shown():
                    found = differing_outline(components_of(self.subject)[slot[0]], *values[1])
        return found


def _as_if_under(wanted: GameObject, actual: GameObject, own: dict[str, Any]) -> dict[str, Any]:
    """The local transform under `actual` that puts an object where `own` puts it under `wanted`."""
    if wanted is actual or geometry.is_flat(glm.dmat3(actual.world_matrix)):
        return {}
    change = glm.dmat4(glm.inverse(actual.world_matrix) * wanted.world_matrix)
    position = glm.dmat3(change) * glm.dvec3(*own["position"]) + glm.dvec3(change[3])
    pose: dict[str, Any] = {"position": triple(position, "position")}
    if not geometry.is_flat(glm.dmat3(change)):
        names = "rotation", "shear", "scale"
        pose.update(zip(names, geometry.rebased(glm.dmat3(change), *(own[name] for name in names)), strict=True))
    return pose


def _pose(undoing: ExitStack, obj: GameObject, key: str, name: str, value: Any) -> None:
    undoing.callback(properties.restore, obj, key, name, properties.authored(obj, key, name))
    properties.pose(obj, key, name, value)


def _pose_components(undoing: ExitStack, obj: GameObject, wanted: dict[str, ComponentRecord]) -> None:
    """Scripts are left alone: they draw nothing, and making one would run its code."""
    present = components_of(obj)
    for key in wanted.keys() | present.keys():
        if key not in present:
            if class_info(wanted[key].cls).is_built_in and not class_info(wanted[key].cls).is_users:
                attachment.assign_record(obj, wanted[key])
                undoing.callback(attachment.take_off, obj, components_of(obj)[key])
        elif not class_info(present[key]).is_built_in:
            continue
        elif key not in wanted:
            _pose(undoing, obj, key, "enabled", False)
        elif (record := state_of(present[key]).record()) != wanted[key]:
            undoing.callback(attachment.assign_record, obj, record)
            attachment.assign_record(obj, wanted[key])
