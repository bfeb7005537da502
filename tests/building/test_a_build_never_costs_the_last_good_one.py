import os
import sys
from concurrent.futures import CancelledError
from pathlib import Path
from threading import Event

import psutil
import pytest

from greenroom.core.errors import BuildError
from greenroom.editor.model.building.output import replacing
from greenroom.editor.model.building.processes import run
from greenroom.editor.model.cancelling import cancelled


def make(folder, project, **files):
    with replacing(folder, str(project)) as made:
        for name, text in files.items():
            (made / name).write_text(text)


def held(folder):
    return {each.name: each.read_text() for each in folder.iterdir() if each.name != "greenroom-build.json"}


@pytest.fixture
def out(project, tmp_path):
    make(folder := tmp_path / "builds/out", project, game="first", old="first")
    return folder


def test_the_next_build_replaces_the_files_of_the_last_and_keeps_those_of_the_user(out, project):
    (out / "manual").write_text("mine")
    for _ in range(2):
        make(out, project, game="second")
        assert held(out) == {"game": "second", "manual": "mine"}
    assert os.listdir(out.parent) == ["out"]


@pytest.mark.parametrize("listing", [None, "{", "[]", '{"format": "other", "files": ["thesis"]}'])
def test_a_folder_that_is_no_build_is_refused(project, tmp_path, cli, listing):
    (folder := tmp_path / "papers").mkdir()
    (folder / "thesis").write_text("mine")
    if listing:
        (folder / "greenroom-build.json").write_text(listing)
    assert "is not an earlier build" in cli("build", project, "-o", folder).err
    assert "is a file" in cli("build", project, "-o", folder / "thesis").err
    assert "holds the project" in cli("build", project, "-o", tmp_path).err
    assert held(folder) == {"thesis": "mine"}


def test_a_failure_leaves_the_last_build(out, project):
    with pytest.raises(KeyboardInterrupt), replacing(out, str(project)) as made:
        (made / "game").write_text("half")
        raise KeyboardInterrupt
    assert (held(out), os.listdir(out.parent)) == ({"game": "first", "old": "first"}, ["out"])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the kill is made in a forked child")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("renames", "left"), [(0, "first"), (1, "first"), (2, "second")])
def test_a_kill_at_any_rename_leaves_a_whole_build(out, project, renames, left):
    if not (child := os.fork()):
        try:
            count, rename = iter(range(renames)), Path.rename
            Path.rename = lambda *paths: os._exit(9) if next(count, None) is None else rename(*paths)
            make(out, project, game="second")
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    with pytest.raises(BuildError), replacing(out, str(project)):
        raise BuildError
    assert held(out)["game"] == left
    make(out, project, game="third")
    assert (held(out), os.listdir(out.parent)) == ({"game": "third"}, ["out"])


def test_a_tool_that_fails_is_quoted_and_one_that_is_cancelled_is_ended(tmp_path):
    with pytest.raises(BuildError, match="Packing failed:\nno room"):
        run("Packing", [sys.executable, "-Sc", "raise SystemExit('no room')"], tmp_path)
    heard, stop = [], Event()
    token = cancelled.set(stop)
    with pytest.raises(CancelledError):
        slow = "import os, time; print(os.getpid(), flush=True); time.sleep(100); open('finished', 'x')"
        run("Packing", [sys.executable, "-Sc", slow], tmp_path, lambda line: (heard.append(int(line)), stop.set()))
    cancelled.reset(token)
    assert not (tmp_path / "finished").exists()
    assert not psutil.pid_exists(heard[0])
