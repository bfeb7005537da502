import threading

import pytest

import greenroom as gr
from greenroom.editor.model.projects import create_project
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.render.indirect import layout, lighting
from support.viewport import ViewportDriver

pytestmark = pytest.mark.with_sky


def is_solving():
    return any(each.name == "greenroom indirect light" for each in threading.enumerate())


def test_a_new_scene_has_both_switches_on_and_starts_no_work(ui, monkeypatch):
    monkeypatch.setattr(lighting, "QUIET", 0)
    environment = ui.scene["Sky"].require(gr.Environment)
    assert environment.indirect_light
    assert environment.ambient_occlusion
    ui.picture()
    ui.editor.tell_services("poll")
    assert not ui.editor.service(Pictures).is_lighting(ui.document)
    assert not is_solving()


@pytest.mark.parametrize("template", [None, "first-person", "third-person"])
def test_a_new_project_has_both_switches_on(tmp_path, template):
    create_project(tmp_path.as_posix(), template)
    environment = gr.Scene.load(tmp_path / "main.scene.json")["Sky"].require(gr.Environment)
    assert environment.indirect_light
    assert environment.ambient_occlusion


def test_the_viewport_keeps_the_old_light_until_the_new_has_come(ui, monkeypatch, tmp_path):
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "cache"))
    for name, value in (("_ENOUGH_RAYS", 0), ("MOST_RAYS", 0), ("_SMALL_SCENE_NODES", 600)):
        monkeypatch.setattr(layout, name, value)
    scene, viewer, pictures = gr.Scene(), ViewportDriver(ui), ui.editor.service(Pictures)
    scene.create("Sky", gr.Environment(indirect_light=True))
    scene.create("Sun", gr.Light3D(intensity=0))
    scene.create("Ground", gr.MeshRenderer(), position=(0, 0.1, 0), scale=(10, 0.2, 10))
    roof = scene.create("Roof", gr.MeshRenderer(color="#404040"), position=(0, 1.2, 0), scale=(10, 0.2, 10))
    monkeypatch.setattr(lighting, "QUIET", 1e9)
    viewer.load(scene)
    ui.document.hidden = {roof.id}

    def floor():
        ui.frames(2)
        return viewer.picture()(1.5, 0.2, 0.3).mean()

    def light_comes():
        version = pictures.light_version
        lighting.QUIET = 0
        ui.editor.tell_services("poll")
        lighting.QUIET = 1e9
        assert pictures.is_lighting(ui.document)
        ui.until(lambda: pictures.light_version != version)

    under_the_sky = floor()
    light_comes()
    dark = floor()
    assert dark < under_the_sky - 40
    with ui.document.history.step("Open the roof"):
        roof.active = False
    assert floor() == dark
    light_comes()
    assert floor() > dark + 40
    assert not is_solving()
