"""The files that a scene needs from outside its project. A copy of the project would lack them."""

import os

from greenroom.api import Scene
from greenroom.core.paths import project_folder, real_path
from greenroom.engine import engine_of
from greenroom.storage.project import has_project_file


def outside_files(scene: Scene, project: str = "") -> list[str]:
    """`project` stands in for a project file. With neither, the project's extent is unknown, and nothing is outside."""
    engine = engine_of(scene)
    if engine.graph.path and has_project_file(marked := project_folder(engine.graph.folder)):
        project = marked
    # A symbolic link in the project counts as part of it, since its owner put it there.
    tops = os.path.join(project, ""), os.path.join(real_path(project), "")
    return sorted(
        file
        for file in (engine.dependencies() if project else ())
        if os.path.isabs(file)
        and os.path.exists(file)
        and not (file.startswith(f"{project}/") or real_path(file).startswith(tops))
    )
