"""What renaming an OBJ, PLY or STL file does to a mesh that has no name of its own, and so takes the file's."""

import os
from typing import NamedTuple

from greenroom.assets.cache import Assets, read_model
from greenroom.assets.dependencies import Dependencies
from greenroom.assets.model import Model
from greenroom.core.errors import GreenroomError
from greenroom.scene.records import derived_id


class Renaming(NamedTuple):
    ids: dict[int, int]
    """The new id of each object in the model whose id changes."""
    parts: dict[str, str]
    """The same for what follows the path in a reference, such as `#rock`."""

    def aliases(self, instance_id: int, former: dict[int, int]) -> dict[int, int]:
        """The aliases that an instance of the model needs, given those from earlier renames."""
        new = {derived_id(instance_id, old): derived_id(instance_id, now) for old, now in self.ids.items()}
        followed = {old: new.get(now, now) for old, now in former.items()} | new
        return {old: now for old, now in followed.items() if old != now}


def may_rename_mesh(old: str, new: str) -> bool:
    return old.lower().endswith((".obj", ".ply", ".stl")) and _stem(old) != _stem(new)


def renaming(old: str, new: str, latest: str) -> Renaming:
    """Read the model under both names, and compare. It is at `latest`, unless it has yet to move."""
    if not may_rename_mesh(old, new):
        return Renaming({}, {})
    path = latest if os.path.exists(latest) else old
    try:
        before, after = (_read_as(path, _stem(each)) for each in (old, new))
    except GreenroomError:
        return Renaming({}, {})
    return Renaming(
        {was.id: now.id for was, now in zip(before.nodes, after.nodes, strict=True) if was.id != now.id},
        {f"#{was}": f"#{now}" for was, now in zip(before.meshes, after.meshes, strict=True) if was != now},
    )


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _read_as(path: str, stem: str) -> Model:
    dependencies = Dependencies(path, Assets().image)
    dependencies.stem = stem
    return read_model(dependencies, lambda _: None)
