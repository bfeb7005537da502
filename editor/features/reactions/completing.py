"""The changes to other components that a row needs in order to work, made along with the edit of that row."""

from __future__ import annotations

from typing import TYPE_CHECKING

from greenroom.editor.ui.motion import note_animated
from greenroom.features.physics.collider import Collider
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.reactions.dos import Play, Tween
from greenroom.features.reactions.members import animator_with, clips_of
from greenroom.features.reactions.problems import Checker
from greenroom.features.reactions.rows import Row, dos_of, when_of
from greenroom.features.reactions.whens import Enter
from greenroom.features.timeline.timeline import Timeline
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def is_2d(obj: GameObject) -> bool:
    """Whether the scene's collisions are 2D alone."""
    return bool(obj.scene.find_all(component=Collider2D)) and not obj.scene.find_all(component=Collider3D)


def new_when(kind: str, obj: GameObject) -> dict[str, str]:
    """Most triggers are for the player, and should not go off for a guard or a crate."""
    is_for_player = kind in ("enter", "leave") and "player" not in obj.tags and obj.scene.find_all(tag="player")
    return {"type": kind, "tag": "player"} if is_for_player else {"type": kind}


def complete(editor: Editor, owner: GameObject, old: Row | None, row: Row) -> None:
    """Only for what the edit changed, so that the user can take each of these back."""
    when, checker = when_of(row), Checker(owner)
    if isinstance(when, Enter) and not when.object and not (old and isinstance(when_of(old), Enter)):
        _give_trigger(owner)
    before = dos_of(old) if old else ()
    for do in dos_of(row):
        if isinstance(do, Tween) and (obj := checker.object(do.target)):
            if not any(isinstance(was, Tween) and (was.target, was.field) == (do.target, do.field) for was in before):
                note_animated(editor, obj, do.field)
        elif (
            isinstance(do, Play)
            and (obj := checker.object(do.target))
            and not any(isinstance(was, Play) and (was.target, was.clip) == (do.target, do.clip) for was in before)
            # A row that aims at its own object may be about to get another target.
            and (do.target or obj.get(Timeline))
            and not do.reverse
        ):
            _stop_autoplay(editor, obj, do.clip)


def _give_trigger(obj: GameObject) -> None:
    if not any(isinstance(each, Collider) for below in (obj, *obj.walk()) for each in below.components):
        (obj.add(Collider2D(solid=False)) if is_2d(obj) else obj.add(Collider3D(solid=False))).fit()


def _stop_autoplay(editor: Editor, obj: GameObject, clip: str) -> None:
    """A new Timeline plays from the start, which would open a door before anyone came to it."""
    clips = clips_of(obj)
    if not clips or (clip and clip not in clips):
        return
    timeline = animator_with(obj, clip)
    if isinstance(timeline, Timeline) and not timeline.loop and timeline.autoplay == (clip or timeline.clips[0]):
        timeline.autoplay = ""
        editor.messages.add(
            "info", f"Autoplay of {timeline.object.name} is now off, so that it waits for this reaction."
        )
