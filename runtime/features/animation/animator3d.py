from collections.abc import Iterator
from typing import ClassVar

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.scene.component import Component
from greenroom.scene.converted import ListOf
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.objects import GameObject

from .playback import Playback, PlaybackState


class Animator3DState(PlaybackState):
    moves = "perhaps"
    component: "Animator3D"
    dependents: ClassVar = {"model": ("targets", "autoplay")}

    optional_references = ("targets",)

    def problems(self, assets: Assets) -> Iterator[str]:
        try:
            clips = assets.clips(self.component.model) if self.component.model and self.component.autoplay else ()
        except GreenroomError:
            return  # An unreadable model is reported by the general asset check.
        yield from self.autoplay_problems(tuple(clip.name for clip in clips))


class Animator3D(Playback, Component):
    """Plays a model's clips, which move its objects and bones and change its morph weights."""

    __slots__ = ()
    __greenroom__: ClassVar[Animator3DState]

    autoplay: str = field("", help="The clip that plays from the start. Leave it empty for none.")
    loop: bool = field(True, help="Whether a clip starts again when it ends.")
    speed: float = field(1.0, min=-1e6, max=1e6, unit="x", help="How fast clips play. Below 0 they play backwards.")
    model: Asset = field("", accepts="model", help="The model whose clips are played.")
    targets: ListOf[GameObject] = field([], help="The object that stands for each node that the clips move.")
