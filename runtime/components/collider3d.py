from ..scene.component import Component


class Collider3D(Component):
    __slots__ = ()
