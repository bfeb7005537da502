"""In a copy of the package without a feature's folders and its line, the editor works and keeps that feature's data."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import greenroom as gr

SESSION = """
import sys

import pytest

import greenroom as gr
from greenroom.editor.ui.services.files import Files
from greenroom.render.gl_context import headless_context
from support.ui import Driver

assert not hasattr(gr, sys.argv[1]), gr.__file__
ui = Driver(headless_context(), pytest.MonkeyPatch(), size=(900, 600))
ui.editor.service(Files).open("level.scene.json")
ui.until(lambda: ui.scene.path is not None)
ui.select(ui.scene["Holder"])
assert ui.shows(sys.argv[1], "Inspector")
assert any(sys.argv[1] in str(problem) for problem in ui.scene.problems)
with ui.document.history.step("Move"):
    ui.scene["Holder"].position.x = 4
ui.press("Delete")
assert ui.scene.find("Holder") is None
ui.press("Ctrl+Z", "Ctrl+S")
ui.scene.step()
assert not (errors := ui.take_errors()), errors
ui.editor.release()
"""


COMPONENTS = {
    "particles": lambda: gr.ParticleSystem(rate=7),
    "decals": lambda: gr.Decal(texture="art/stain.png", order=3),
    "text": lambda: gr.Text(text="Exit"),
}
IMPORTED_BY = {"text": ("ui",)}


@pytest.mark.parametrize("feature", COMPONENTS)
def test_the_editor_opens_edits_and_saves_a_scene_that_uses_it(feature, tmp_path, monkeypatch, session_context):
    monkeypatch.chdir(tmp_path)
    package = tmp_path / "copy/greenroom"
    shutil.copytree(Path(gr.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    listed = package / "features/__init__.py"
    for each in (feature, *IMPORTED_BY.get(feature, ())):
        for side in ("features", "editor/features"):
            shutil.rmtree(package / side / each)
        listed.write_text(listed.read_text("utf-8").replace(f'    "{each}",\n', ""), "utf-8")

    scene = gr.Scene()
    scene.create("Cube", gr.MeshRenderer(), gr.Collider3D())
    holder = scene.create("Holder", component := COMPONENTS[feature]())
    scene.save("level.scene.json")
    for name in ("atlas.json", "level.tmj", "font.ttf"):  # For the Assets panel to list.
        Path(name).touch()
    done = subprocess.run(
        [sys.executable, "-c", SESSION, type(component).__name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(package.parent), str(Path(__file__).parents[1])])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    holder.position.x = 4
    scene.save("expected.scene.json")
    # Fields that no class declares are written in the order of their names.
    assert json.loads(Path("level.scene.json").read_bytes()) == json.loads(scene.path.read_bytes())
