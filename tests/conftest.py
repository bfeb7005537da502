import os
import shutil
import sys
import tempfile
from contextlib import suppress
from types import SimpleNamespace

import pytest
import send2trash

from greenroom.editor.cli.main import main

pytest_plugins = ["support.gl", "support.shares", "support.xvfb"]


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Derived data goes to one folder for the whole run, which its workers share, and never to the user's cache.

    Nor does any sound go to the user's speakers.
    """
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GREENROOM_AUDIO", "off")
        patch.setenv("GREENROOM_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Settings and recovery files go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GREENROOM_HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def trash(private_home, monkeypatch):
    """Deleted files go to a folder of the test's own, each in a folder below it, and never to the user's trash."""
    folder = private_home / "trash"

    def move_there(path):
        folder.mkdir(exist_ok=True)
        shutil.move(path, tempfile.mkdtemp(dir=folder))

    monkeypatch.setattr(send2trash, "send2trash", move_there)
    return folder


@pytest.fixture(autouse=True)
def links_or_skip(monkeypatch):
    """On Windows a symbolic link needs a privilege, and Wine reports success without making one."""
    symlink = os.symlink

    def link_or_skip(target, path, *others, **options):
        with suppress(OSError):
            symlink(target, path, *others, **options)
        # pytest itself tries to link each temporary folder, as "NAMEcurrent".
        if not os.path.islink(path) and not os.fspath(path).endswith("current"):
            pytest.skip("symbolic links cannot be made here")

    if sys.platform == "win32":
        monkeypatch.setattr(os, "symlink", link_or_skip)


@pytest.fixture
def cli(capsys):
    """Runs the greenroom command in this process, and gives its `code`, `out` and `err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code or 0, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def ui_context():
    import moderngl

    ctx = moderngl.create_context(330, standalone=True, **({"backend": "egl"} if sys.platform == "linux" else {}))
    yield ctx
    ctx.release()


@pytest.fixture
def ui(ui_context, monkeypatch, tmp_path, request):
    """The real editor, on a new scene, in an empty working folder.

    Unless a test is marked `with_sky`, new scenes lack their Sky, whose light would arrive at no set time.
    """
    from support.ui import Driver

    if not request.node.get_closest_marker("with_sky"):
        monkeypatch.setattr("greenroom.editor.model.document.add_sky", lambda scene: None)
    monkeypatch.chdir(tmp_path)
    with ui_context:
        driver = Driver(ui_context, monkeypatch, views=not request.node.get_closest_marker("no_views"))
        yield driver
        errors = driver.take_errors()
        driver.editor.release()
    assert not errors


@pytest.fixture
def view(ui):
    from support.viewport import ViewportDriver

    return ViewportDriver(ui)
