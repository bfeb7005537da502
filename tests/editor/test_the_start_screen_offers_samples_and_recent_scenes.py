import pytest

import greenroom as gr
from greenroom.editor.model.projects import CHOICES
from greenroom.editor.model.samples import sample_names
from greenroom.editor.ui.services.watching import Watching


def test_every_sample_is_offered_and_opens(ui):
    ui.menu("Help", "Start screen")
    assert [item.label for item in ui.items if item.kind == "image_button"] == [*CHOICES, *sample_names()]
    ui.click("orrery")
    assert "Sun" in ui.scene


def test_a_recent_scene_is_offered_while_it_exists(ui, tmp_path):
    for name in ("kept", "gone"):
        scene = gr.Scene()
        scene.create(name)
        scene.save(tmp_path / f"{name}.scene.json")
        ui.load(scene)
    scene.path.unlink()
    ui.menu("Help", "Start screen")
    assert [item.names[0] for item in ui.items if "dialog" in item.window and ".json" in item.label] == [
        "kept.scene.json"
    ]
    ui.click("kept.scene.json", "dialog")
    assert "kept" in ui.scene


def test_the_scenes_of_the_working_folder_are_offered(ui, tmp_path):
    scene = gr.Scene()
    scene.create("Here")
    scene.save(tmp_path / "main.scene.json")
    ui.menu("Help", "Start screen")
    ui.click("main.scene.json", "dialog")
    assert "Here" in ui.scene


@pytest.mark.no_views
def test_a_fresh_copy_of_a_sample_is_not_reloaded_and_has_nothing_to_save(ui):
    ui.menu("File", "Open sample", "Platformer")
    ui.until(lambda: "Hearts" in ui.scene)
    ui.document.assets.image(ui.scene["Level"]["Wall"].get(gr.TileMap).tileset)
    ui.editor.service(Watching).poll()
    assert not ui.document.unsaved and not [text for text in ui.messages() if "Reloaded" in text]
