import os
from typing import Annotated

import typer

from greenroom.assets.shaders.shader import SHADER_SUFFIX, is_shader
from greenroom.core.errors import GreenroomError
from greenroom.core.files import tells_of_missing_file
from greenroom.editor.model import git
from greenroom.editor.model.checking import file_problems, scene_problems
from greenroom.editor.model.moving.paths import all_files
from greenroom.editor.model.moving.references import as_utf8, kind_of
from greenroom.editor.model.outside_files import outside_files
from greenroom.editor.model.uses import holders
from greenroom.engine import absolute, engine_of
from greenroom.storage.scene_format import SUFFIX

from ..arguments import expanded, load, quoted, suggest_repair

_HELP = "Scene files, models, shaders or samples, or a folder for every scene, material, shader and replay in it."


def command(files: Annotated[list[str], typer.Argument(metavar="FILE...", help=_HELP)]) -> None:
    """List missing assets, unknown components, files outside the project and other problems.

    Exits with 1 if there are any. Runs no script.
    """
    failed, repairable = False, ""
    for given in [file for argument in files for file in expanded(argument)]:
        folder = absolute(given) if os.path.isdir(given) else ""
        found = _files_in(given, folder) if folder else [(given, "shader" if is_shader(given) else "scene")]
        if not found:
            print(f"{given} holds no scene, material, shader or replay.")
            failed = True
        for file, kind in found:
            try:
                problems = _of_scene(file, folder) if kind == "scene" else file_problems(absolute(file), kind)
                lines = [f"{file}: {problem}" for problem in problems]
            except GreenroomError as error:
                lines = [str(error)]
            lines = [line.replace(absolute(file), file) for line in lines]
            if not repairable and os.path.isfile(file) and any(map(tells_of_missing_file, lines)):
                repairable = file
            print("\n".join(lines) or f"{file}: ok")
            failed |= bool(lines)
    if repairable:
        suggest_repair(repairable)
    raise typer.Exit(int(failed))


def _files_in(given: str, folder: str) -> list[tuple[str, str]]:
    """Each file, spelt from the folder as it was given, with its kind. A name counts even if the content is broken."""
    suffixes = {SUFFIX: "scene", ".material.json": "material", ".replay.json": "replay", SHADER_SUFFIX: "shader"}
    found = []
    for file in all_files(folder):
        kind = next((kind for suffix, kind in suffixes.items() if file.lower().endswith(suffix)), "")
        for path, content in holders([file]) if not kind and file.lower().endswith((".json", ".toml")) else ():
            kind = kind_of(as_utf8(content), path)
        if kind:
            found.append((os.path.normpath(os.path.join(given, os.path.relpath(file, folder))), kind))
    return found


def _of_scene(file: str, folder: str) -> list[str]:
    scene = load(file)
    outside = [] if file.startswith("sample:") else outside_files(scene, folder)
    return [
        *scene_problems(scene),
        *(
            f"{each} is outside the project. Move or copy it in, or a copy of the project will lack it."
            for each in outside
        ),
        *(
            f"git stopped without merging {each.path}, which lacks the other side's work. "
            f"Run `greenroom merge {quoted(each.path)}`."
            for each in git.unmerged_scenes(git.scene_files(engine_of(scene).graph))
        ),
    ]
