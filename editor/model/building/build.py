"""The stages of a build, from a project to a folder that runs."""

import json
import os
import plistlib
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import PIL.Image
import PIL.ImageOps
import tomlkit

from greenroom.assets.cache import Assets
from greenroom.core.errors import BuildError, GreenroomError
from greenroom.core.paths import PROJECT_FILE, is_within, project_folder
from greenroom.core.user_data import file_name
from greenroom.player.shipped.main import ICON, game_folder
from greenroom.storage.project import Project, first_scene, read_project

from ..cancelling import cancellable
from ..project_files import short_path
from .contents import Contents, contents_of
from .freezing import CONTENTS, check_tools, frozen_runtime
from .licenses import write_own_licenses
from .output import check_output, replacing
from .package import copy_package
from .processes import run
from .scratch import kept

Progress = Callable[[str, float], None]
"""Hears what is being done, and the share of the build that is behind it."""

_OPTIONAL = {
    "rapier3d": (b"RigidBody", b"Joint"),
    "DracoPy": (b"KHR_draco_mesh_compression",),
    "OpenEXR": (b"\x76\x2f\x31\x01",),
}
"""Large libraries, and what a file of the game must hold for it to be needed."""
_STAGES = {"kernels": ("Compiling kernels", 0.5, 0.25), "light": ("Working out light and detail:", 0.75, 0.2)}
_ICON_SIZE = 256


class Built(NamedTuple):
    program: str
    size: int
    """Of the whole folder, in bytes."""


class ProblemsError(BuildError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(["Nothing was built. Fix these problems first:", *problems]))
        self.problems = problems


def project_to_build(path: str) -> Project:
    """A folder stands for its project. A scene file is built as its project's first scene."""
    if os.path.isdir(path):
        first_scene(path)
        return read_project(project_folder(path))
    return replace(read_project(project_folder(os.path.dirname(path))), first_scene=path)


def build(project: Project, folder: str, progress: Progress) -> Built:
    output = Path(os.path.realpath(folder))
    try:
        check_output(output, project.folder)
        progress("Checking the project", 0)
        if (contents := contents_of(project)).problems:
            raise ProblemsError(contents.problems)
        check_tools()
        with replacing(output, project.folder) as made:
            program = _assemble(project, contents, made, progress).relative_to(made)
            if is_within(str(output), project.folder):
                (made / ".gitignore").write_text("*\n")
            size = sum(each.lstat().st_size for each in made.rglob("*") if each.is_file())
            progress("Finishing", 0.97)
    except GreenroomError:
        raise
    except OSError as error:
        raise BuildError(f"The build failed: {error}") from error
    return Built(str(output / program), size)


def _assemble(project: Project, contents: Contents, made: Path, progress: Progress) -> Path:
    """Return the program that a player opens."""
    work, name = made.parent, file_name(project.name)
    icon = _write_icons(contents.icon, work) if contents.icon else None
    progress("Copying Greenroom", 0.05)
    modules, imports = copy_package(work / "greenroom")
    progress("Packing Python and the libraries", 0.12)
    runtime = frozen_runtime(imports, contents.libraries, icon)

    progress("Copying the game", 0.42)
    unused = _unused_libraries(contents)
    ignore = shutil.ignore_patterns(*(pattern for each in unused for pattern in (each, f"{each}.*")))
    shutil.copytree(runtime / "licenses", made / "licenses", ignore=ignore)
    write_own_licenses(made / "licenses")
    if sys.platform == "darwin":
        opened = shutil.copytree(runtime / "program", made / f"{name}.app", symlinks=True, ignore=ignore)
        home, program = opened / "Contents/Resources", opened / "Contents/MacOS/game"
        _name_application(opened, project.name)
    else:
        home, ending = made / CONTENTS, ".exe" * (sys.platform == "win32")
        shutil.copytree(runtime / "program" / CONTENTS, home, ignore=ignore)
        # Some disks ignore letter case.
        is_taken = not ending and name.lower() in (CONTENTS, "licenses", game_folder(home).name)
        opened = program = made / f"{name}{'.run' * is_taken}{ending}"
        shutil.copy2(runtime / "program" / f"game{ending}", program)
    (work / "greenroom").rename(home / "greenroom")
    if icon:
        (work / ICON).rename(home / ICON)
    _copy_game(project, contents, game_folder(home))

    _prepare(program, home, modules, contents.levels, work, progress)
    if sys.platform == "darwin":
        run("Signing", ["/usr/bin/codesign", "--force", "--deep", "--sign", "-", opened], work)
    return opened


def _unused_libraries(contents: Contents) -> list[str]:
    imported = {each.partition(".")[0] for each in contents.libraries}
    unused = [module for module in _OPTIONAL if module not in imported]
    for file in cancellable(contents.files.values()):
        data = Path(file).read_bytes()
        # A text file may be UTF-16.
        data = data.replace(b"\0", b"") if data[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0" in data[:2] else data
        unused = [module for module in unused if not any(sign in data for sign in _OPTIONAL[module])]
    return unused


def _copy_game(project: Project, contents: Contents, folder: Path) -> None:
    for name, file in cancellable(contents.files.items()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    # Without a name of its own, the game would be named after its new folder.
    settings = {key: value for key, value in project.values.items() if key not in ("icon", "include", "plugins")}
    settings |= {"name": project.name, "first_scene": short_path(project.first_scene, project.folder)}
    (folder / PROJECT_FILE).write_text(tomlkit.dumps(settings), "utf-8")


def _write_icons(file: str, folder: Path) -> Path:
    """Write the window's icon, and return the one for this system's programs."""
    picture = PIL.Image.fromarray(Assets().image(file).pixels).convert("RGBA")
    square = PIL.ImageOps.pad(picture, (_ICON_SIZE, _ICON_SIZE), color=(0, 0, 0, 0))
    square.save(folder / ICON)
    square.save(icon := folder / {"win32": "icon.ico", "darwin": "icon.icns"}.get(sys.platform, ICON))
    return icon


def _name_application(application: Path, title: str) -> None:
    file = application / "Contents/Info.plist"
    identifier = "greenroom.game." + (re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-") or "untitled")
    names = {"CFBundleName": title, "CFBundleDisplayName": title, "CFBundleIdentifier": identifier}
    file.write_bytes(plistlib.dumps(plistlib.loads(file.read_bytes()) | names))


def _prepare(
    program: Path, home: Path, modules: Iterable[str], levels: list[str], work: Path, progress: Progress
) -> None:
    def hear(line: str) -> None:
        with suppress(ValueError, KeyError, TypeError):
            stage, share, detail = json.loads(line)
            doing, start, length = _STAGES[stage]
            progress(f"{doing} {detail}".strip(), start + length * share)

    store = kept(f"kernels-{sys.implementation.cache_tag}-{version('numba')}-{version('llvmlite')}")
    plan = {"home": str(home), "store": str(store), "modules": list(modules), "levels": levels}
    (work / "plan.json").write_text(json.dumps(plan), "utf-8")
    script = home / "greenroom/player/shipped/preparing.py"
    run("Trying the game", [program, "-P", script, work / "plan.json"], work, hear)
