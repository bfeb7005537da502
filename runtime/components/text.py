from ..scene.component import Component


class Text(Component):
    __slots__ = ()
