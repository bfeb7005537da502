from ..scene.component import Component


class Collider2D(Component):
    __slots__ = ()
