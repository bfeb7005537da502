"""Greenroom's own part of a build: the runtime's files and the shaders."""

import py_compile
import shutil
from collections.abc import Iterator
from importlib.resources import files
from importlib.util import cache_from_source
from pathlib import Path

from greenroom.assets.fonts import default_font

from ..cancelling import cancellable
from .imports import imports_in, parsed, submodules

_NOT_IN_A_GAME = ("editor", "scenes", "shaders", "testing.py")
_PROGRAMS = ("watcher", "preparing", "exr_decoder")


def _files(package: str, left_out: tuple[str, ...] = ()) -> Iterator[tuple[Path, Path]]:
    """Each file, and its path in the package. In an editable install it may be a link."""
    top = Path(str(files(package)))
    for file in sorted(top.rglob("*")):
        inner = file.relative_to(top)
        if inner.parts[0] not in left_out and "__pycache__" not in inner.parts and file.is_file():
            yield file, inner


def copy_package(target: Path) -> tuple[list[str], set[str]]:
    """Return the names of the modules that were copied, and of the others that those import."""
    shaders = ((file, "shaders" / inner) for file, inner in _files("greenroom.shaders", ("editor",)))
    fonts = ((font := Path(default_font(bold)), Path("assets", font.name)) for bold in (False, True))
    modules, imported = [], set[str]()
    for file, inner in cancellable([*_files("greenroom", _NOT_IN_A_GAME), *shaders, *fonts]):
        (copy := target / inner).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        if inner.suffix == ".py":
            # Bytecode that is checked by the file's time would be stale after unzipping.
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            cached = copy.parent / "__pycache__" / Path(cache_from_source(copy, optimization="")).name
            py_compile.compile(str(copy), str(cached), f"greenroom/{inner.as_posix()}", True, 0, unchecked)
            for each in imports_in(parsed(copy.read_bytes(), str(file))):
                if not each.level and not each.module.startswith(("greenroom", ".")):
                    imported |= {each.module, *submodules(each.module, each.names)}
            if inner.stem not in _PROGRAMS and inner.parts[:2] != ("render", "many"):
                modules.append(".".join(("greenroom", *inner.with_suffix("").parts)).removesuffix(".__init__"))
    return modules, imported
