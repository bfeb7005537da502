from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset
from ..scene.objects import GameObject


class Animator3D(Component):
    __slots__ = ()

    model: Asset = field("", accepts="model", help="The model whose clips are played.")
    targets: list[GameObject] = field([], help="The object that stands for each node that the clips move.")
