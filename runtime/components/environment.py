from ..scene.component import Component


class Environment(Component):
    __slots__ = ()
