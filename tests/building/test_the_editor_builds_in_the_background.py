import os
import sys

import pytest

from greenroom.editor.model.building import background
from greenroom.editor.ui.services import building
from greenroom.editor.ui.services.files import Files

pytestmark = pytest.mark.no_views


@pytest.fixture
def opened(ui, project):
    ui.editor.service(Files).open(f"{project.as_posix()}/main.scene.json")
    ui.until(lambda: ui.document.path)
    return ui


@pytest.fixture
def builder(monkeypatch):
    """Has a few lines of Python stand in for the build's own process, which takes a minute."""
    popen = background.subprocess.Popen

    def use(code):
        monkeypatch.setattr(
            background.subprocess,
            "Popen",
            lambda words, **more: popen([sys.executable, "-Sc", code, *words[4:]], **more),
        )

    return use


def test_unsaved_changes_are_saved_first_and_problems_are_listed(opened, project):
    ui = opened
    (project / "greenroom.toml").write_text('include = ["100%.csv"]')
    ui.menu("Create", "Mesh", "Cube")
    ui.menu("File", "Build…")
    ui.click("Save all")
    assert "Cube" in (project / "main.scene.json").read_text()
    ui.frames(2)
    ui.enter("Folder", str(project.parent))
    assert ui.shows("holds the project")
    ui.enter("Folder", "out")
    ui.until(lambda: ui.shows("no file of the project matches '100%.csv'"), 60)
    assert not (project / "out").exists()


def test_a_scene_with_no_file_is_saved_first(ui):
    ui.menu("File", "Build…")
    assert ui.shows("Save this scene first")


def test_a_build_shows_its_progress_and_can_be_cancelled(opened, builder, tmp_path):
    ui = opened
    builder(
        "import os, sys, time; os.mkdir(f'{os.path.dirname(sys.argv[2])}/.greenroom-building-{os.getpid()}');"
        """print('{"doing": "Packing Python", "share": 0.1}', flush=True); time.sleep(100)"""
    )
    ui.press("Ctrl+Alt+B")
    ui.click("Build")
    ui.until(lambda: ui.shows("Packing Python"))
    ui.click("Cancel the build")
    ui.until(lambda: "The build was cancelled" in ui.messages())
    assert os.listdir(tmp_path) == ["My gâme"]


def test_the_result_can_be_run_and_the_folder_is_remembered(opened, builder, monkeypatch, tmp_path):
    ui, started = opened, []
    builder("import json, sys; print(json.dumps({'program': sys.argv[2] + '/Moon', 'size': 2e8}))")
    monkeypatch.setattr(building, "start_game", started.append)
    ui.menu("File", "Build…")
    ui.click("Choose a folder")
    ui.type("Elsewhere")
    ui.click("Choose")
    ui.click("Build")
    ui.until(lambda: ui.shows("(200 MB)"))
    ui.frames(2)
    ui.click("Run")
    assert started == [f"{tmp_path.as_posix()}/Elsewhere/Moon"]
    ui.menu("File", "Build…")
    ui.frames(2)
    assert ui.field_text("Folder") == f"{tmp_path.as_posix()}/Elsewhere"
