import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.timeline.panel import TimelinePanel
from greenroom.editor.model.applying import apply_to_each
from greenroom.editor.ui.panels.problems import Problems
from support.shaders import PAINT, material_text


@pytest.fixture
def lamp(write, tmp_path):
    """A prefab whose material sets the level, and whose object sets the paint."""
    write("paint.glsl", PAINT)
    material = write("paint.material.json", material_text("paint.glsl", level=0.5))
    (scene := gr.Scene()).create("Bulb", gr.MeshRenderer(material=material), gr.Uniforms(paint="blue"))
    scene.save(path := tmp_path / "lamp.scene.json")
    return path


def test_they_are_keyed_and_tweened_from_the_materials_value(lamp):
    scene = gr.Scene.load(lamp)
    own = (bulb := scene["Bulb"]).get(gr.Uniforms)
    scene.tween(own, "level", 1, 1)
    (timeline := bulb.add(gr.Timeline())).set_keys("glow", bulb, "Uniforms.paint.g", [(0, 0), (1, 1)])
    timeline.play("glow")
    scene.step(0.5)
    assert (own.level, own.paint) == (0.75, (0, 0.5, 1))
    copy = pickle.loads(pickle.dumps(scene))
    copy.step(0.25)
    assert copy["Bulb"].get(gr.Uniforms).level == 0.875
    own.level = None
    assert own.level == 0.5
    with pytest.raises(AttributeError, match="level"):
        timeline.set_keys("glow", bulb, "Uniforms.levl", [(0, 0)])


def test_each_is_overridden_and_merged_by_itself(cli, lamp, tmp_path):
    (scene := gr.Scene()).root.instantiate(lamp, name="Lamp")
    scene.save(base := tmp_path / "base.scene.json")
    for side, name, value in (("ours", "level", 0.25), ("theirs", "paint", "lime")):
        setattr((edited := gr.Scene.load(base))["Lamp"]["Bulb"].get(gr.Uniforms), name, value)
        edited.save(tmp_path / f"{side}.scene.json")
    (prefab := gr.Scene.load(lamp))["Bulb"].get(gr.Uniforms).paint = "white"
    prefab.save()
    own = gr.Scene.load(ours := tmp_path / "ours.scene.json")["Lamp"]["Bulb"].get(gr.Uniforms)
    assert (own.level, own.paint) == (0.25, (1, 1, 1))
    assert cli("merge", base, ours, tmp_path / "theirs.scene.json").code == 0
    own = gr.Scene.load(ours)["Lamp"]["Bulb"].get(gr.Uniforms)
    assert (own.level, own.paint) == (0.25, (0, 1, 0))


def test_a_material_in_memory_is_saved_with_its_images_and_exported_plain(write, tmp_path):
    uniforms = {"map": gr.Texture(np.full((1, 1, 4), 77, np.uint8)), "level": 0.5}
    material = gr.Material(shader=write("paint.glsl", PAINT + "uniform sampler2D map;"), uniforms=uniforms)
    (scene := gr.Scene()).create("Box", gr.MeshRenderer(material=material))
    scene.save(path := tmp_path / "a.scene.json")
    file = (loaded := gr.Scene.load(path))["Box"].get(gr.MeshRenderer).material
    assert (json.loads(Path(file).read_text())["shader"], loaded.problems) == ("../paint.glsl", [])
    assert gr.Texture.load(gr.Material.load(file).uniforms["map"]).pixels.tolist() == [[[77] * 4]]
    assert any("paint.glsl" in each for each in scene.export(tmp_path / "a.glb"))


@pytest.mark.no_views
def test_the_inspector_edits_keys_and_undoes_them(ui, lamp, tmp_path):
    bulb = ui.load(gr.Scene.load(lamp))["Bulb"]
    bulb.remove(gr.Uniforms)
    ui.editor.layout.show(panel := ui.editor.service(TimelinePanel))
    ui.io.display_size = (1400, 2200)
    ui.select(bulb)
    ui.enter("material.uniforms.level", "0.3")
    assert json.loads((tmp_path / "paint.material.json").read_text())["uniforms"] == {"level": 0.3}
    ui.press("Ctrl+Z")
    ui.click("Set or key for this object")
    ui.enter("level", "0.8")
    assert bulb.get(gr.Uniforms).level == 0.8
    ui.press("Ctrl+Z")
    ui.click("Key level")
    ui.click((panel.time.pixel(1), ui.find("Ruler").at()[1]))
    ui.enter("level", "1")
    (track,) = bulb.get(gr.Timeline).tracks
    assert (track.field, [key.value for key in track.keys]) == ("Uniforms.level", approx([0.5, 1]))
    assert repr(bulb.get(gr.Uniforms)) == "Uniforms()"


@pytest.mark.no_views
def test_a_locked_inspector_adds_uniforms_to_the_object_that_it_shows(ui, lamp):
    scene = ui.load(gr.Scene.load(lamp))
    bulb, other = scene["Bulb"], scene.create("Other")
    bulb.remove(gr.Uniforms)
    ui.io.display_size = (1400, 2200)
    ui.select(bulb)
    ui.press("Ctrl+L")
    ui.select(other)
    ui.click("Set or key for this object")
    assert [each.get(gr.Uniforms) is not None for each in (bulb, other)] == [True, False]


def test_the_editor_lists_an_error_until_the_file_is_mended(ui, lamp, write):
    ui.select(ui.load(gr.Scene.load(lamp))["Bulb"])
    ui.frames(3)
    write("paint.glsl", PAINT.replace("paint * level", "pant"))
    ui.until(lambda: "Reloaded" in "".join(ui.messages()))
    ui.picture()
    ui.io.display_size = (1400, 2200)
    ui.frames(3)
    assert ui.editor.service(Problems).badge() == "(1)"
    assert ui.shows("paint.glsl, line 6: ", "Inspector")
    write("paint.glsl", PAINT)
    ui.until(lambda: not ui.editor.service(Problems).badge())


@pytest.mark.no_views
def test_a_dropped_shader_becomes_a_material_or_an_effect(ui, write):
    wall = ui.scene.create("Wall", gr.Solid())
    effect = write("haze.glsl", "vec4 effect(Pixel p) { return p.color; }")
    for path in (write("paint.glsl", PAINT), write("paint.glsl", PAINT), effect):
        apply_to_each(ui.document, [wall], path)
    assert (Path(wall.get(gr.Solid).material).name, wall.get(gr.ScreenEffect).shader) == ("paint.material.json", effect)
    assert wall.add(gr.Uniforms()).paint == (1, 0, 0)


def test_a_value_outlasts_its_uniform(write):
    material = gr.Material(shader=write("paint.glsl", PAINT), uniforms={"level": 0.5})
    write("paint.glsl", PAINT.replace("level", "amount"))
    material.uniforms["amount"] = 0.25
    assert gr.Material.load(material).uniforms == {"level": 0.5, "amount": 0.25}
