from ..scene.component import Component


class Action:
    pass


class Actions(Component):
    __slots__ = ()
