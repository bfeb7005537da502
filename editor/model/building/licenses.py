"""The licences of all that a build ships."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from greenroom.assets.fonts import default_font
from greenroom.core.errors import BuildError

from ..desktop import find_program

_NAMES = ("licen", "copying", "notice", "authors")
_INTRODUCTION = """\
This game runs on Greenroom, Python and the libraries below. Each folder here holds the licence of one.

python-bidi is under the GNU Lesser General Public License. It is unchanged, and lies in the folder named bidi, as its
own files. You may replace that folder with another version. Its source is at https://github.com/MeirKriheli/python-bidi

"""


def is_license(name: str) -> bool:
    return name.lower().startswith(_NAMES) and not name.lower().endswith((".py", ".pyc", ".json", ".glsl"))


def write_library_licenses(modules: Iterable[list[str]], files: Iterable[list[str]], folder: Path) -> None:
    """Both lists hold pairs of a name in the frozen program and the file that it came from."""
    sources = {_key(source) for _, source in (*modules, *files) if source}
    # Its loader is the first part of the program.
    _write_distribution(distribution("pyinstaller"), folder)
    for each in distributions():
        if held := sources.intersection(_key(str(each.locate_file(file))) for file in each.files or ()):
            _write_distribution(each, folder)
            sources -= held
    _write(folder / "Python", _python_license())
    for name, source in files:
        is_pythons = name.startswith(("libpython", "python3")) or "lib-dynload" in source
        if sys.platform == "linux" and ".so" in name and _key(source) in sources and not is_pythons:
            _write(folder / os.path.basename(name).partition(".so")[0], _of_system_library(source))


def write_own_licenses(folder: Path) -> None:
    """Add those of Greenroom and its font, and the list of all."""
    _write_distribution(distribution("greenroom"), folder)
    _write(folder / "Roboto", [_apache_license()])
    names = sorted((each.name for each in folder.iterdir()), key=str.lower)
    (folder / "README.txt").write_text(_INTRODUCTION + "".join(f"{each}\n" for each in names), "utf-8")


def _key(path: str) -> str:
    return os.path.normcase(os.path.abspath(path))


def _apache_license() -> Path:
    return Path(default_font(False)).with_name("LICENSE.txt")


def _write_distribution(package: Distribution, folder: Path) -> None:
    listed = [each for each in package.files or () if is_license(each.name) or each.parts[1:2] == ("licenses",)]
    facts = [
        f"{key}: {value}"
        for key in ("Name", "Version", "Author", "Author-email", "License", "License-Expression", "Project-URL")
        for value in package.metadata.get_all(key, ())
    ]
    texts = [Path(str(each.locate())) for each in listed]
    # Some wheels only name their licence.
    _write(own := folder / package.name, texts or [_apache_license()] * ("Apache" in "".join(facts)))
    (own / "ABOUT.txt").write_text("\n".join([*facts, ""]), "utf-8")


def _write(folder: Path, files: Iterable[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in filter(Path.is_file, files):
        target, number = folder / file.name, 1
        while target.exists() and target.read_bytes() != file.read_bytes():
            target = folder / f"{file.stem}-{(number := number + 1)}{file.suffix}"
        target.write_bytes(file.read_bytes())


def _python_license() -> list[Path]:
    places = [Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)]
    places += [Path(sys.base_prefix, "LICENSE_PYTHON.txt"), Path(sys.base_prefix, "LICENSE")]
    if found := next(filter(Path.is_file, places), None):
        return [found]
    if packaged := list(_of_system_library(os.path.realpath(sys.executable))):
        return packaged
    raise BuildError(f"Python's licence must be shipped, and is not at {places[0]}. Put a copy of it there.")


def _of_system_library(file: str) -> Iterator[Path]:
    """The licence files of the Debian or RPM package that a file is from."""
    real = os.path.realpath(file)
    for line in _answer("dpkg", "--search", real, real.removeprefix("/usr")):
        yield Path("/usr/share/doc", line.partition(":")[0], "copyright")
    yield from map(Path, _answer("rpm", "--query", "--file", "--licensefiles", real))


def _answer(name: str, *arguments: str) -> list[str]:
    if not (program := find_program(name)):
        return []
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False).stdout.splitlines()
