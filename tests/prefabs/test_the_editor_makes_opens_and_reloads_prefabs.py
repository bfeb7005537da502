import shutil

import PIL.Image

import greenroom as gr


def change(path, edit):
    scene = gr.Scene.load(path)
    edit(scene)
    scene.save()


def test_several_objects_become_a_prefab_where_they_stand(ui, tmp_path):
    left, right = ui.scene.create("Left", position=(2, 0, 0)), ui.scene.create("Right", position=(4, 0, 0))
    ui.select(left, right)
    ui.menu("Object", "Prefab", "Make prefab…")
    ui.type("gate")
    ui.press("Enter")
    assert ui.selected == ["gate"]
    assert ui.scene["gate"]["Right"].world_position == (4, 0, 0)
    assert gr.Scene.load(tmp_path / "gate.scene.json")["Right"].position == (1, 0, 0)
    ui.press("Ctrl+Z")
    assert [obj.name for obj in ui.scene.root.children] == ["Camera", "Sun", "Left", "Right"]


def test_every_instance_follows_an_edit_made_inside_the_prefab(ui, street):
    ui.load(street)
    street["Left"]["Bulb"].position.x = 1
    ui.select(street["Left"]["Bulb"])
    ui.menu("Object", "Prefab", "Open prefab")
    assert ui.document.name == "lamp.scene.json"
    ui.scene["Bulb"].get(gr.Light3D).intensity = 9
    ui.press("Ctrl+W")
    ui.click("Save")
    assert ui.scene is street
    assert [street[name]["Bulb"].get(gr.Light3D).intensity for name in ("Left", "Right")] == [9, 9]
    assert ui.selected == ["Bulb"]
    ui.press("Ctrl+Z")
    assert street["Left"]["Bulb"].position == (0, 2, 0)
    assert street["Left"]["Bulb"].get(gr.Light3D).intensity == 9
    assert not ui.document.unsaved


def test_quitting_inside_a_prefab_asks_about_the_scene_behind_it(ui, street):
    ui.load(street)
    ui.select(street.create("Bench"), street["Left"])
    ui.menu("Object", "Prefab", "Open prefab")
    ui.press("Ctrl+Q")
    assert ui.shows("Save the changes to street.scene.json?")
    ui.click("Save")
    assert ui.editor.finished
    assert "Bench" in gr.Scene.load(street.path)


def test_the_menu_applies_reverts_and_unpacks(ui, street):
    ui.load(street)
    street["Left"]["Base"].scale = (2, 2, 2)
    ui.select(street["Left"]["Base"])
    ui.menu("Object", "Prefab", "Apply all overrides")
    assert street["Right"]["Base"].scale == (2, 2, 2)
    street["Left"]["Base"].active = street["Right"]["Base"].active = False
    ui.select(street["Left"], street["Right"])
    ui.menu("Object", "Prefab", "Revert all overrides")
    assert street["Left"]["Base"].active and street["Right"]["Base"].active
    ui.menu("Object", "Prefab", "Unpack")
    assert not ui.document.graph.instances
    ui.press("Ctrl+Z")
    assert len(ui.document.graph.instances) == 2


def test_a_prefab_two_links_down_reloads_with_no_step_and_nothing_unsaved(ui, street, lamp, tmp_path):
    town = gr.Scene()
    town.instantiate(street.path, "Street")["Left"]["Bulb"].tags = {"broken"}
    town.save(tmp_path / "maps" / "town.scene.json")
    ui.load(town)
    for height in (5, 6):
        change(lamp, lambda scene, height=height: setattr(scene["Bulb"].position, "y", height))
        ui.until(lambda height=height: town["Street"]["Left"]["Bulb"].position.y == height)
    assert town["Street"]["Left"]["Bulb"].tags == {"broken"}
    assert not ui.document.history.done
    assert not ui.document.unsaved


def test_a_folder_that_goes_and_comes_back_is_still_watched(ui, lamp, tmp_path):
    kit = tmp_path / "kit" / "lights"
    kit.mkdir(parents=True)
    placed = ui.scene.instantiate(shutil.copy(lamp, kit))
    placed["Base"].active = False
    shutil.rmtree(kit.parent)
    ui.frames()
    ui.editor.tell_services("poll")
    kit.mkdir(parents=True)
    change(shutil.copy(lamp, kit), lambda scene: scene.create("Flag"))
    ui.until(lambda: "Flag" in placed)
    shutil.rmtree(kit.parent)
    ui.until(lambda: not placed.children)
    assert "does not exist" in ui.messages("warning")[-1]
    kit.mkdir(parents=True)
    shutil.copy(lamp, kit)
    ui.until(lambda: "Base" in placed)
    assert not placed["Base"].active


def test_a_changed_texture_is_read_again(ui, tmp_path):
    path, assets = tmp_path / "brick.png", ui.scene._assets
    for red in (10, 200):
        PIL.Image.new("RGB", (2, 2), (red, 0, 0)).save(path)
        ui.until(lambda red=red: assets.image(path.as_posix()).pixels[0, 0, 0] == red)
