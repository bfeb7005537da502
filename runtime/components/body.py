from ..scene.component import Component


class Body(Component):
    __slots__ = ()
