"""Keeping private files out of an export. A stranger's model can name any file on this computer as its buffer."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import split_part
from greenroom.assets.shaders.shader import is_shader
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.core.paths import PROJECT_FILE, base_folder, is_within, plain_path, project_folder
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.records import ObjectRecord

from ..dependencies import named_files
from .cameras_and_lights import Values


class OutsideFilesError(InvalidValueError):
    def __init__(self, files: list[str], project: str) -> None:
        listed = "".join(f"\n  {file}" for file in files)
        self.files, self.project = files, project
        self.explanation = (
            f"The project is that folder, because it has a {PROJECT_FILE}."
            if os.path.isfile(os.path.join(project, PROJECT_FILE))
            else f"If they are part of your project, put an empty file named {PROJECT_FILE} in its top folder. "
            "Without one, the project is the scene's own folder."
        )
        super().__init__(
            f"Nothing was exported. It would hold the content of files outside {project}:{listed}\n{self.explanation}"
        )


def refuse_outside_files(
    records: list[ObjectRecord], carried: Iterable[Values], assets: Assets, scene_folder: str
) -> None:
    """A buffer or a picture must lie in the project, or in the folder of the file that names it."""
    containers, pictures = set[str](), set[str]()
    for values in carried:
        containers.update(values[name] for name in ("mesh", "material", "model") if values.get(name))
        pictures.update([values["texture"]] if values.get("texture") else ())
    homes: defaultdict[str, set[str]] = defaultdict(set, {picture: set() for picture in pictures})
    for path, source in prefabs_behind(record.instance for record in records if record.instance).items():
        for picture in pictures & named_files(each for record in source.records for each in record.components):
            homes[picture].add(base_folder(path))
    for container in {split_part(reference)[0] for reference in containers}:
        with suppress(GreenroomError):
            for file, folder in assets.files_named_by(container).items():
                # An OBJ file's material library is neither a buffer nor a picture, and no shader is exported.
                if not (is_shader(file) or (container.lower().endswith(".obj") and file.lower().endswith(".mtl"))):
                    homes[file].add(folder)
    project = project_folder(scene_folder)
    outside = [
        plain_path(os.path.realpath(file))
        for file, folders in homes.items()
        if os.path.isfile(file) and not any(is_within(file, folder) for folder in (project, *folders))
    ]
    if outside:
        raise OutsideFilesError(sorted(set(outside)), project)
