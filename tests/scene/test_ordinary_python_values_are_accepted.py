import json
import warnings
from types import SimpleNamespace

import jsonschema
import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.core.files import write_file
from greenroom.core.version import VERSION
from greenroom.storage.schema import scene_schema

HALF = 0.5**0.5
QUARTER_TURN = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
"""About Y, which turns forward to -X."""


@pytest.mark.parametrize(
    ("text", "color"),
    [
        ("#f00", (1, 0, 0, 1)),
        ("#0F03", (0, 1, 0, 0.2)),
        ("RebeccaPurple", (0.4, 0.2, 0.6, 1)),
        ("transparent", (0,) * 4),
    ],
)
def test_css_colours(text, color):
    assert gr.MeshRenderer(color=text).color == color


def test_a_misspelt_colour_gets_a_hint():
    with pytest.raises(TypeError, match="Did you mean 'orange'"):
        gr.MeshRenderer(color="ornage")


def test_one_number_scales_every_axis():
    obj = gr.Scene().create("Box", scale=2)
    assert (obj.scale, obj.clone(scale=np.float32(3)).scale) == ((2, 2, 2), (3, 3, 3))
    obj.scale = 0.5
    assert obj.scale == (0.5, 0.5, 0.5)
    with pytest.raises(ValueError, match="finite"):
        obj.scale = float("nan")


def test_a_scene_file_takes_the_same_forms(tmp_path):
    box = {"id": "2", "parent": "1", "name": "Box", "scale": 2, "components": {"MeshRenderer": {"color": "red"}}}
    sample = {"id": "3", "parent": "1", "name": "Sky", "actor": True, "link": "sample:orrery"}
    objects = [{"id": "1", "name": "Scene", "actor": True}, box, sample]
    content = {"format": "greenroom-scene", "version": 1, "objects": objects}
    jsonschema.validate(content, scene_schema())
    (path := tmp_path / "level.scene.json").write_text(json.dumps(content))
    scene = gr.Scene.load(path)
    assert (scene["Box"].scale, scene["Box"].get(gr.MeshRenderer).color) == ((2, 2, 2), (1, 0, 0, 1))
    assert scene["Sky"].children and not scene.problems
    scene.save()
    assert '"sample:orrery"' in path.read_text()


@pytest.mark.no_views
def test_the_inspector_takes_a_colour_name(ui):
    box = ui.scene.create("Box", gr.MeshRenderer())
    ui.select(box)
    ui.enter(next(each for each in ui.items if each.text == "#FFFFFF"), "lime")
    assert box.get(gr.MeshRenderer).color == (0, 1, 0, 1)


def test_numpy_matrices():
    obj, matrix = gr.Scene().create("Box"), np.eye(4)
    matrix[:3] = np.column_stack([QUARTER_TURN * 2, (1, 2, 3)])
    for form in (matrix, matrix[:3], matrix.tolist(), matrix.astype(np.float32)):
        obj.world_matrix = np.eye(4)
        obj.world_matrix = form
        assert np.allclose([obj.position, obj.forward, obj.scale], [(1, 2, 3), (-1, 0, 0), (2, 2, 2)])
        assert np.allclose(obj.world_matrix, matrix)
    with pytest.raises(ValueError, match="transpose"):
        obj.world_matrix = matrix.T
    with pytest.raises(ValueError, match="pure rotation"):
        obj.quaternion = QUARTER_TURN * 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("quaternion_xyzw", (0, HALF, 0, HALF)),
        ("quaternion_wxyz", (HALF, 0, HALF, 0)),
        *((name, glm.dquat(HALF, 0, HALF, 0)) for name in ("quaternion", "quaternion_xyzw", "quaternion_wxyz")),
        ("quaternion", SimpleNamespace(as_quat=lambda: np.array([0, HALF, 0, HALF]))),
    ],
)
def test_a_quaternion_that_says_its_order_means_the_same_everywhere(name, value):
    scene = gr.Scene()
    single, batch = scene.create("One"), scene.batch([member := scene.create("Member")])
    with warnings.catch_warnings(action="error"):
        setattr(single, name, value)
        setattr(batch, name, value)
        assert np.allclose([single.forward, member.forward], (-1, 0, 0))
        assert np.allclose([single.quaternion_xyzw, *batch.quaternion_xyzw], (0, HALF, 0, HALF))
        assert np.allclose([single.quaternion_wxyz, *batch.quaternion_wxyz], (HALF, 0, HALF, 0))


def test_bare_numbers_are_never_taken_silently():
    scene = gr.Scene()
    batch = scene.batch([obj := scene.create("Box", quaternion=QUARTER_TURN)])
    with pytest.raises(TypeError, match="quaternion_xyzw"):
        obj.quaternion = np.array([0, 0, 0, 1])
    with pytest.warns(UserWarning, match="quaternion_wxyz"):
        assert np.allclose(batch.quaternion, (0, HALF, 0, HALF))
    with pytest.warns(UserWarning, match="quaternion_wxyz"):
        batch.quaternion = (0, 0, 0, 1)
    assert obj.forward == glm.dvec3(0, 0, -1)


def test_a_sample_is_never_saved_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = gr.Scene.load("sample:orrery")
    for path in (None, "sample:orrery", "sample:arena", scene.path):
        with pytest.raises(ValueError, match="never written"):
            scene.save(path, overwrite=True)
    with pytest.raises(gr.GreenroomError, match="never written"):
        write_file(str(scene.path.with_name("new.material.json")), b"{}")
    scene.save("mine.scene.json")
    assert scene.path == tmp_path / "mine.scene.json"
    with pytest.raises(KeyError, match="Did you mean 'arena'"):
        scene.instantiate("sample:arnea")


def test_a_copy_and_an_export_leave_the_scene_at_its_file(tmp_path):
    scene = gr.Scene()
    scene.create("Box", gr.MeshRenderer(), gr.Text(text="Box"), scale=2)
    scene.save(tmp_path / "level.scene.json")
    for _ in range(2):
        scene.save("backup.scene.json", copy=True)
        losses = scene.export("level.glb")
    assert scene.path.name == "level.scene.json"
    assert any("Text" in line for line in losses)
    for name in ("backup.scene.json", "level.glb"):
        assert np.allclose(gr.Scene.load(tmp_path / name).root.bounds, [(-1, -1, -1), (1, 1, 1)])
    with pytest.raises(gr.GreenroomError, match="made from"):
        gr.Scene.load(tmp_path / "level.glb").export(tmp_path / "level.glb")
    with pytest.raises(ValueError, match=r"ends in \.glb"):
        scene.export("level.obj")


def test_the_version_is_public():
    assert gr.__version__ == VERSION
