import pytest

import greenroom as gr
from support.viewport import cubes


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_click_takes_the_nearest_and_shift_adds_and_removes(ui, view, orthographic):
    scene = cubes(Front=(3, 1, 1), Back=(3, 1, 0), Side=(-3, 0, 0))
    scene["Back"].scale = (3, 3, 0.1)
    view.load(scene, yaw=0.0, pitch=0.0, orthographic=orthographic)
    ui.press("Q")
    ui.click(view.at(3, 1, 1.5))
    assert ui.selected == ["Front"]
    ui.click(view.at(-3, 0, 0), keys="Shift")
    assert ui.selected == ["Front", "Side"]
    ui.click(view.at(3, 1, 1.5), keys="Ctrl")
    assert ui.selected == ["Side"]
    ui.click(view.at(0, -3, 0))
    assert (ui.selected, view.steps) == ([], [])


def test_a_click_goes_through_what_is_hidden_or_locked(ui, view):
    scene = view.load(cubes(Back=(0, 0, -2), Middle=(0, 0, 0)), yaw=0.0, pitch=0.0)
    scene.create("Holder").create("Front", gr.MeshRenderer(), position=(0, 0, 2))
    ui.press("Q")
    for name, key in (("Holder", "H"), ("Middle", "L")):
        ui.select(scene[name])
        ui.press(key)
    ui.click(view.at(0, 0, 0))
    assert ui.selected == ["Back"]
    ui.press("Alt+H", "Alt+L")
    ui.click(view.at(0, 0, 0))
    assert ui.selected == ["Front"]


def test_a_prefab_is_selected_whole_and_then_by_its_part(ui, view, tmp_path):
    cubes(Left=(-1, 0, 0), Right=(1, 0, 0)).save(tmp_path / "pair.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "pair.scene.json", "Pair")
    view.load(scene)
    ui.press("Q")
    ui.click(view.at(1, 0, 0))
    assert ui.selected == ["Pair"]
    ui.click(view.at(1, 0, 0))
    assert ui.selected == ["Right"]
    ui.drag(view.stage.lens.middle - 200, view.stage.lens.middle + 150)
    assert ui.selected == ["Pair"]


def test_each_click_goes_one_nested_prefab_deeper_and_opens_only_its_rows(ui, view, tmp_path):
    inner = cubes(Leaf=(0, 0, 0))
    for name in ("Twig", "Branch", "Tree"):
        inner.save(path := tmp_path / f"{name}.scene.json")
        inner = gr.Scene()
        inner.create_actor(f"Holder of {name}").instantiate(path)
    view.load(inner)
    ui.press("Q")
    for name, below in (("Tree", "Branch"), ("Branch", "Twig"), ("Twig", "Leaf"), ("Leaf", "nothing")):
        ui.click(view.at(0, 0, 0))
        assert ui.selected == [name]
        assert ui.find_all(name, "Hierarchy") and not ui.find_all(below, "Hierarchy")


def test_lights_and_cameras_are_selected_by_their_icons(ui, view):
    ui.click(view.at(0, 4, 0))
    assert ui.selected == ["Sun"]
    ui.click(view.at(0, 3, 8))
    assert ui.selected == ["Camera"]


def test_a_box_takes_covered_objects_and_icons_but_not_the_floor(ui, view):
    scene = cubes(A=(0, 0.5, 0), Under=(0, -2, 0), B=(2, 0.5, 0), Out=(5, 0.5, 0), Locked=(1, 0.5, 1), Floor=(0, 0, 0))
    scene["Floor"].scale = (20, 0.1, 20)
    scene.create("Lamp", gr.Light3D(kind="point"), position=(1, 2, -1))
    view.load(scene, yaw=0.0, pitch=-90.0, orthographic=True)
    ui.document.locked.add(scene["Locked"].id)
    ui.drag(view.at(-1, 0, -2), view.at(3, 0, 2))
    assert sorted(ui.selected) == ["A", "B", "Lamp", "Under"]
    ui.drag(view.at(3, 0, 3), view.at(1.4, 0, -0.7), keys="Ctrl")
    assert sorted(ui.selected) == ["A", "Lamp", "Under"]
    ui.drag(view.at(4, 0, 3), view.at(6, 0, -1), release=False)
    ui.press("Escape")
    ui.button(False)
    assert sorted(ui.selected) == ["A", "Lamp", "Under"]


def test_a_right_click_offers_the_menu_of_the_object_under_it(ui, view):
    view.load(cubes(A=(0, 0, 0), B=(2, 0, 0)))
    ui.click(view.at(2, 0, 0), button=1)
    ui.click("Delete")
    assert [obj.name for obj in ui.scene.walk()] == ["A"]
