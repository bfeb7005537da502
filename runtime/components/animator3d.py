from collections.abc import Iterator
from typing import ClassVar

from ..assets.cache import Assets
from ..errors import GreenroomError
from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset
from ..scene.objects import GameObject
from .playback import Playback


class Animator3D(Playback, Component):
    """Plays a model's clips, which move its objects and bones and change its morph weights."""

    __slots__ = ("_cues",)
    _dependents: ClassVar = {"model": ("targets", "autoplay")}
    _optional_references = ("targets",)

    autoplay: str = field("", help="The clip that plays from the start. Leave it empty for none.")
    loop: bool = field(True, help="Whether a clip starts again when it ends.")
    speed: float = field(1.0, min=-1e6, max=1e6, unit="x", help="How fast clips play. Below 0 they play backwards.")
    model: Asset = field("", accepts="model", help="The model whose clips are played.")
    targets: list[GameObject] = field([], help="The object that stands for each node that the clips move.")

    def _faults(self, assets: Assets) -> Iterator[str]:
        try:
            clips = assets.clips(self.model) if self.model and self.autoplay else ()
        except GreenroomError:
            return  # A model that cannot be read is reported as any other asset is.
        yield from self._autoplay_faults(tuple(clip.name for clip in clips))
