"""The version of a scene that the edited one is compared with."""

import os
from typing import Literal

from greenroom.api import Scene, scene_from_records
from greenroom.core.collector import collector_paused
from greenroom.core.errors import FileError
from greenroom.prefabs.expansion import expand
from greenroom.scene.records import ObjectRecord
from greenroom.storage.comparing.versions import with_root
from greenroom.storage.scene_format import read_scene

from .. import git
from ..document import Document

Against = Literal["saved", "head"]


def baseline_content(document: Document, against: Against) -> bytes:
    """Raises FileError, with a sentence for the user, if there is no such version."""
    if document.path is None:
        raise FileError("This scene has not been saved yet, so there is nothing to compare it with.")
    if against == "head":
        return git.committed(document.path)
    if document.on_disk is None:
        raise FileError(f"{os.path.basename(document.path)} is no longer on disk. Save the scene to write it again.")
    return document.on_disk


def baseline_scene(document: Document, content: bytes) -> Scene:
    """Load a version of the document's file beside it. It shares the document's prefabs and assets, as they are now."""
    path = document.path or document.name
    with collector_paused():
        own: list[ObjectRecord] = with_root(read_scene(content, path), document.graph.root.id)
        records = expand(own, document.prefabs.get_or_stand_in, path, stamps=True)
        return scene_from_records(records, document.path, document.prefabs)
