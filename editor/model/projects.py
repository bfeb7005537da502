"""A new project: a scene, a script, a test, and git set up to merge scenes."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

from ...components.mesh_renderer import MeshRenderer
from ...errors import FileError, InvalidValueError
from ...files import read_file, write_file
from ...scene.component import Placeholder, built, component_record
from ...storage.value_format import read_key
from .document import Document

SCENE = "main.scene.json"
_TEMPLATES = Path(__file__).with_name("new_project")
_FILES = ("README.md", "player.py", "test_main.py", ".gitattributes", ".gitignore")


def create_project(folder: str) -> None:
    """The folder must be new, or hold nothing that would be replaced."""
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InvalidValueError(f"{folder} is a file. Name a folder for the project.")
    if taken := [name for name in (SCENE, *_FILES) if os.path.lexists(f"{folder}/{name}")]:
        raise InvalidValueError(f"{folder} already has {', '.join(taken)}. Nothing was written. Name another folder.")
    for name in _FILES:
        write_file(f"{folder}/{name}", read_file(str(_TEMPLATES / f"{name.lstrip('.')}.txt")))
    scene = Document.new().scene
    scene.create("Ground", MeshRenderer(color="#6f8f6a"), position=(0, -0.1, 0), scale=(12, 0.2, 12))
    script = built(component_record(read_key("player.py:Player", folder), Placeholder, {}))
    scene.create("Player", MeshRenderer(color="#f0a04b"), script, position=(0, 0.5, 0))
    scene.save(f"{folder}/{SCENE}")


def set_up_git(folder: str) -> str:
    """Make the folder a repository, unless it lies in one, and give that the merge driver. Gives its top folder."""

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=True)
        return os.fsdecode(done.stdout).strip()

    # By its full path, because a git client with a window of its own does not know the virtual environment.
    program = shutil.which("greenroom", path=sysconfig.get_path("scripts")) or "greenroom"
    program = shlex.quote(Path(program).as_posix())
    try:
        try:
            git("rev-parse", "--git-dir")
        except subprocess.CalledProcessError:
            git("init")
        git("config", "merge.greenroom.name", "Greenroom scene merge")
        git("config", "merge.greenroom.driver", f"{program.replace('%', '%%')} merge %O %A %B --path %P")
        git("config", "difftool.greenroom.cmd", f'{program} diff "$LOCAL" "$REMOTE"')
        return git("rev-parse", "--show-toplevel")
    except FileNotFoundError:
        raise FileError("Git is not installed.") from None
    except subprocess.CalledProcessError as error:
        raise FileError(f"Git failed: {os.fsdecode(error.stderr).strip()}") from None
