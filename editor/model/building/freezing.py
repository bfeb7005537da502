"""Python and the libraries as a program of their own, by PyInstaller. It holds nothing of Greenroom or of a game."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from greenroom.core.errors import BuildError

from ..desktop import find_program
from .licenses import write_library_licenses
from .processes import run
from .scratch import kept, scratch_folder

CONTENTS = "runtime"
"""The folder beside the program that holds the libraries."""
LEFT_OUT = ("greenroom", "imgui_bundle", "cloudpickle", "loky", "psutil", "tqdm")
"""Greenroom is copied as plain files. The others serve only the editor and `render_many`."""
_NEVER_USED = (
    *("IPython", "PyQt5", "PyQt6", "PySide2", "PySide6", "_curses", "_pytest", "attr", "attrs", "cffi", "coverage"),
    *("charset_normalizer", "jinja2", "matplotlib", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "numba.tests"),
    *("numpy.distutils", "numpy.f2py", "pkg_resources", "pycparser", "pygame", "pyglet", "pygments", "pytest"),
    *("pywavefront", "readline", "scipy", "sdl2", "setuptools", "tkinter", "tomli_w", "trimesh", "typeguard", "yaml"),
)
"""What the libraries import only for parts that a game does not reach."""
_ONLY_FOR_SCRIPTS = {
    ("PIL",): ("PIL._avif", "PIL._imagingcms", "PIL._imagingft", "PIL._imagingtk"),
    ("asyncio", "hashlib", "hmac", "http", "ssl", "urllib"): ("_hashlib", "_ssl", "ssl"),
}
"""Large parts that are shipped if a script imports one of these packages."""
_IMPORTED_FROM_C = ("_cffi_backend", "numpy", "pkgutil")
_WHOLE = ("glcontext", "msgspec", "uharfbuzz")
"""Packages whose own imports PyInstaller cannot see."""
_LOOSE = ("bidi",)
"""Under the LGPL a player must be able to replace it, so it stays outside the program's archive."""
_DESKTOP = (
    "libstdc++",
    "libgcc_s",
    "libz.so",
    "libX",
    "libxcb",
    "libGL",
    "libEGL",
    "libwayland",
    "libbsd",
    "libmd.",
    "libmvec",
)
"""Every Linux desktop has these, and its graphics driver may fail to load with older copies."""
_HERE = Path(__file__).parent
_WORTH_STRIPPING = 100_000
_PATCHED = re.compile(rb"\$ORIGIN[./\w]*\.libs")


def check_tools() -> None:
    if sys.platform == "linux" and not (find_program("objdump") and find_program("strip")):
        raise BuildError("A build needs the package binutils. On Debian or Ubuntu run `sudo apt install binutils`.")


def frozen_runtime(imports: Iterable[str], scripts: set[str], icon: Path | None) -> Path:
    """The folder with `program` and `licenses`. `imports` are Greenroom's, and `scripts` what a game adds to them."""
    own = {each for each in imports if each.partition(".")[0] not in LEFT_OUT}
    tops = {each.partition(".")[0] for each in scripts}
    unused = [each for packages, parts in _ONLY_FOR_SCRIPTS.items() if tops.isdisjoint(packages) for each in parts]
    unused = [each for each in (*LEFT_OUT[2:], *_NEVER_USED, *unused) if each not in tops]
    # A library that only scripts use may need any of those that Greenroom does without.
    if not tops <= own | sys.stdlib_module_names:
        unused = []
    plan = {
        "imports": sorted(own | scripts | {*_IMPORTED_FROM_C}),
        "excludes": [*LEFT_OUT[:2], *unused],
        "whole": _WHOLE,
        "loose": _LOOSE,
        "desktop": _DESKTOP,
        "contents": CONTENTS,
        # On Linux a program has no icon; only its window does.
        "icon": f"icon{icon.suffix}" if icon and sys.platform != "linux" else "",
    }
    picture = icon.read_bytes() if icon and plan["icon"] else b""
    recipe = [(_HERE / name).read_bytes() for name in ("boot.py", "game.spec.txt", "licenses.py")]
    installed = sorted({f"{each.name} {each.version}" for each in distributions()})
    key = hashlib.sha256(repr((plan, picture, recipe, installed, sys.version, sys.base_prefix)).encode())
    if not (folder := kept(f"runtime-{key.hexdigest()[:12]}")).is_dir():
        with scratch_folder(folder) as work:
            (work / "plan.json").write_text(json.dumps(plan), "utf-8")
            (work / "boot.py").write_bytes(recipe[0])
            (work / "game.spec").write_bytes(recipe[1])
            if picture:
                (work / str(plan["icon"])).write_bytes(picture)
            _freeze(work, made := work / "made")
            # Another build may have made the same meanwhile.
            if not folder.is_dir():
                made.rename(folder)
    return folder


def _freeze(work: Path, made: Path) -> None:
    run("Packing Python", [sys.executable, "-P", "-m", "PyInstaller", "--log-level=WARN", "game.spec"], work)
    made.mkdir()
    program = (work / "dist" / ("game.app" if sys.platform == "darwin" else "game")).rename(made / "program")
    found = json.loads((work / "found.json").read_text("utf-8"))
    write_library_licenses(found["modules"], found["files"], made / "licenses")
    if sys.platform == "linux":
        _strip(program / CONTENTS)


def _strip(folder: Path) -> None:
    """Symbols for debuggers are a quarter of the size."""
    large = [each for each in sorted(folder.rglob("*.so*")) if each.stat().st_size > _WORTH_STRIPPING]
    # Wheels with a .libs folder have been through patchelf, and strip corrupts such files.
    intact = [each for each in large if each.parent.suffix != ".libs" and not _PATCHED.search(each.read_bytes())]
    libraries = [each for each in intact if re.search(r"\.so[.\d]*$", each.name)]
    run("Stripping the libraries", [find_program("strip") or "strip", "--strip-unneeded", *libraries], folder)
