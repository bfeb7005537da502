"""What `greenroom check` and a build find wrong with a file. No script is run."""

import os
import sys
from collections.abc import Iterable

from greenroom.api import Scene
from greenroom.assets.cache import Assets
from greenroom.assets.shaders.faults import shader_faults
from greenroom.assets.shaders.shader import SIGNATURES, is_shader
from greenroom.core.errors import GraphicsError
from greenroom.core.files import missing
from greenroom.engine import engine_of
from greenroom.simulation.recording import read_recording
from greenroom.storage.project import read_project


def scene_problems(scene: Scene) -> list[str]:
    """Its `problems`, with what the compiler says of its shaders."""
    _compile(engine_of(scene).assets, engine_of(scene).dependencies())
    return list(map(str, scene.problems))


def _compile(assets: Assets, files: Iterable[str]) -> None:
    """Leave the compiler's errors in the notes of the shaders among these files."""
    # A file that is only included is compiled with those that include it.
    shaders = [each for each in files if is_shader(each) and assets.shader(each).functions.keys() & SIGNATURES]
    if shaders:
        from greenroom.render.custom.checking import compile_shaders

        try:
            compile_shaders(assets, shaders)
        except GraphicsError as error:
            print(f"Shaders were read, but not compiled. {error}", file=sys.stderr)


def file_problems(path: str, kind: str) -> list[str]:
    """Those of a material, a shader, a replay or the project file."""
    if kind == "material":
        material = (assets := Assets()).material(path)
        _compile(assets, [material.shader])
        return [*assets.notes(path), *shader_faults(assets, material.shader, material.uniforms)]
    if kind == "shader":
        _compile(assets := Assets(), [path])
        return [fault] if (fault := assets.shader(path).fault) else assets.notes(path)
    if kind == "replay":
        scene = read_recording(path).scene
    elif "first_scene" in (project := read_project(os.path.dirname(path))).values:
        scene = project.first_scene
    else:
        return []
    return [] if os.path.isfile(scene) else [missing(scene)]
