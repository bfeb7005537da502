"""Poses single fields, and keeps their former values so that they can be put back."""

from collections.abc import Iterable
from typing import Any

from greenroom.components.camera import Camera
from greenroom.scene import properties
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import names_in, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET, Ref

from .curves import interpolates
from .targets import Target, is_declared

Place = tuple[int, str, str]
"""An object's id, a component's key and a field's name."""
_HIGHEST_PRIORITY = (1 << 63) - 1


def _name_is_taken(obj: GameObject, key: str, name: str, value: Any) -> bool:
    return (key, name) == (OBJECT, "name") and obj.parent is not None and value in names_in(obj.actor)


def pose_field(target: Target, value: Any, weight: float) -> None:
    """Pose a field, or blend towards that. An unchanged value is not written, since that would rebuild what uses it."""
    if weight < 1 and interpolates(target.kind) and (present := target.read()) is not UNSET:
        value = target.kind.interpolate(present, value, weight)
    where, whole = target[:3], target.whole_with(value)
    if whole is not UNSET and whole != target.read_whole() and not _name_is_taken(*where, whole):
        (properties.pose if is_declared(*where) else properties.restore)(*where, whole)


class Kept:
    """Fields' values from before they were posed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._values: dict[Place, Any] = {}

    def keep(self, places: Iterable[Place]) -> None:
        for place in places:
            if place not in self._values and (obj := self._graph.objects.get(place[0])) is not None:
                self._values[place] = properties.authored(obj, *place[1:])

    def put_back(self) -> None:
        for (identity, key, name), value in reversed(self._values.items()):
            obj = self._graph.objects.get(identity)
            if obj is None or not properties.exists(obj, key) or _name_is_taken(obj, key, name, value):
                continue
            if properties.authored(obj, key, name) != value:
                properties.restore(obj, key, name, value)


class Cuts:
    """Makes one camera the scene's, by posing its priority above all the others."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._camera: Ref | None = None
        self._former, self._priority = Kept(graph), 0

    def own_priority(self) -> tuple[GameObject, int] | None:
        """The camera that is cut to, and the priority that it had before."""
        obj = self._graph.objects.get(self._camera.id) if self._camera else None
        return None if obj is None else (obj, self._priority)

    def cut_to(self, reference: Ref | None) -> None:
        """None gives the view back to the camera that has the highest priority of its own."""
        if reference == self._camera:
            return
        self._former.put_back()
        self._camera, self._former = None, Kept(self._graph)
        obj = None if reference is None else self._graph.objects.get(reference.id)
        if obj is not None and (camera := of_family(obj, Camera)) is not None:
            highest, key = max(each.priority for each in self._graph.tables.of(Camera)), state_of(camera).key
            self._former.keep([(obj.id, key, "priority")])
            self._priority = camera.priority
            properties.pose(obj, key, "priority", min(highest + 1, _HIGHEST_PRIORITY))
            self._camera = reference
