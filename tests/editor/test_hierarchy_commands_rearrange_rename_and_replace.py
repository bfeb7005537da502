import shutil
from contextlib import contextmanager

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.cli.main import main
from greenroom.editor.model import operations
from greenroom.engine import engine_of

pytestmark = pytest.mark.no_views

LAMP = ["Pole", "Bulb 10", "Bulb 2"]


@pytest.fixture
def level(ui, tmp_path):
    lamp = gr.Scene()
    for name in ("Pole", "Bulb 10", "Bulb 2"):
        lamp.create(name, position=(0, 1, 0))
    lamp.save(tmp_path / "lamp.scene.json")
    street = gr.Scene()
    street.instantiate(tmp_path / "lamp.scene.json", name="Lamp")
    street.create("Bench", position=(2, 0, 0))
    street.save(tmp_path / "street.scene.json")
    scene = gr.Scene()
    house = scene.create("House", position=(5, 0, 0), rotation=(0, 90, 0), scale=(2, 2, 2))
    house.create("Pole", gr.MeshRenderer(), position=(1, 0, 0))
    scene.create("Crate", gr.MeshRenderer(), position=(1, 2, 3), rotation=(10, 20, 30))
    scene.create("Ball##1", gr.MeshRenderer(mesh="builtin:sphere"))
    scene.instantiate(tmp_path / "street.scene.json", name="North")
    scene.instantiate(tmp_path / "street.scene.json", name="South")
    scene.save(tmp_path / "level.scene.json")
    return ui.load(scene)


def names(objects):
    return [obj.name for obj in objects]


def outline(scene):
    """Everything that these commands change, with each object looked up by its name too."""
    assert all(obj.actor[obj.name] is obj for obj in scene.walk())
    return [
        (obj.id, obj.name, obj.parent.id, world(obj), decal and decal.only_on and decal.only_on.id)
        for obj in scene.walk()
        for decal in [obj.get(gr.Decal)]
    ]


def world(obj):
    return np.array(obj.world_matrix).round(9).tolist()


@contextmanager
def one_step(ui):
    """The block makes one step, which undoes, redoes, and survives a save."""
    ui.frames(2)
    before, steps = outline(ui.scene), len(ui.document.history.done)
    yield
    after = outline(ui.scene)
    assert after != before and len(ui.document.history.done) == steps + 1
    ui.press("Ctrl+Z")
    assert outline(ui.scene) == before
    ui.press("Ctrl+Y")
    assert outline(ui.scene) == after
    ui.document.save()
    loaded = gr.Scene.load(ui.scene.path)
    assert outline(loaded) == after and not loaded.problems


def run(ui, label):
    ui.press("F3")
    ui.type(f">{label}")
    ui.press("Enter")


def test_children_parent_and_similar_are_selected(ui, level):
    ui.select(level["North"])
    ui.menu("Edit", "Select related", "Select children")
    assert ui.selected == ["Lamp", "Bench"]
    run(ui, "Select parent")
    assert ui.selected == ["North"]
    ui.select(level["Crate"])
    run(ui, "Select similar")
    assert ui.selected == ["Pole", "Crate"]
    ui.select(level["South"]["Lamp"]["Pole"])
    run(ui, "Select similar")
    assert [obj.parent.parent.name for obj in ui.document.selection.objects] == ["North", "South"]
    run(ui, "Select children")
    assert ui.selected == ["Pole", "Pole"] and "no children" in ui.messages()[-1]


def test_only_what_still_refers_to_an_object_is_selected(ui, level):
    decal = level["North"]["Bench"].add(gr.Decal(only_on=level["Crate"]))
    ui.select(level["Crate"])
    run(ui, "Select what refers")
    assert ui.selected == ["Bench"]
    decal.only_on = level["House"]
    ui.select(level["Crate"])
    run(ui, "Select what refers")
    assert ui.selected == ["Crate"] and "Nothing" in ui.messages()[-1]


def test_paste_as_child_keeps_the_world_pose(ui, level):
    ui.select(level["Crate"])
    ui.press("Ctrl+C")
    level["North"]["Lamp"].rotation, level["North"].position = (0, 40, 0), (7, 0, 1)
    for parent in (level["House"], level["North"]["Lamp"]["Pole"]):
        ui.select(parent)
        with one_step(ui):
            ui.press("Ctrl+Shift+V")
        assert world(parent.children[-1]) == world(level["Crate"])


def test_children_are_sorted_naturally_with_the_fewest_moves(ui, level):
    with one_step(ui):
        ui.menu("Object", "Hierarchy", "Sort children")
    assert names(level.root.children) == ["Ball##1", "Crate", "House", "North", "South"]
    assert len(ui.document.history.done[-1].changes) == 2
    ui.select(level["North"], level["North"]["Lamp"])
    with one_step(ui):
        run(ui, "Sort children")
    assert names(level["North"]["Lamp"].children) == ["Bulb 2", "Bulb 10", "Pole"]


def test_the_keyboard_reparents(ui, level):
    ui.click("Crate", "Hierarchy")
    ui.select(level["Crate"], level["Ball##1"])
    pose = world(level["Crate"])
    with one_step(ui):
        ui.press("Alt+Shift+Right arrow")
    assert names(level["House"].children) == ["Pole", "Crate", "Ball##1"] and world(level["Crate"]) == pose
    with one_step(ui):
        ui.press("Alt+Shift+Left arrow")
    assert names(level.root.children)[:3] == ["House", "Crate", "Ball##1"] and ui.selected == ["Crate", "Ball##1"]


def test_a_move_inside_an_instance_works_and_one_out_of_it_changes_nothing(ui, level):
    ui.select(level["North"]["Lamp"]["Pole"])
    with one_step(ui):
        ui.press("Alt+Shift+Left arrow")
    before = outline(level)
    ui.select(level["North"]["Pole"], level["Pole"])
    ui.press("Alt+Shift+Left arrow")
    assert ui.take_errors() and outline(level) == before


def test_many_are_numbered_with_a_preview(ui, level):
    level.create("Box 02")
    ui.select(level["Ball##1"], level["House"], level["Crate"])
    with one_step(ui):
        ui.press("F2")
        ui.type("Box {n}")
        ui.click("Digit count")
        ui.press("Ctrl+A")
        ui.type("2")
        assert ui.shows("Box 01") and ui.shows("Box 2  (Box 02 is taken)") and "House" in level
        ui.press("Enter")
    assert names(level.root.children)[:3] == ["Box 01", "Box 2", "Box 03"]


def test_text_is_replaced_in_nested_instances_and_escape_cancels(ui, level):
    bulbs = [level[street]["Lamp"]["Bulb 2"] for street in ("North", "South")]
    ui.select(*bulbs)
    ui.press("F2")
    ui.type("Never")
    ui.press("Escape")
    with one_step(ui):
        ui.press("F2")
        ui.click("Find")
        ui.type("Bulb")
        ui.click("Replacement")
        ui.type("{n}##")
        ui.click("Rename")
    assert names(bulbs) == ["{n}## 2"] * 2


@pytest.mark.parametrize("numbers", [(2, 1, 3), (2, 3, 1), (0, 1, 2), (2, 3, 4)])
@pytest.mark.parametrize("in_instance", [False, True])
def test_renumbering_may_pass_names_around(ui, level, numbers, in_instance):
    objects = list((level["North"]["Lamp"] if in_instance else level.root).children)[:3]
    for obj, number in zip(objects, numbers, strict=True):
        obj.name = f"Post {number}"
    ui.select(*objects)
    with one_step(ui):
        ui.press("F2")
        ui.type("Post {n}")
        ui.press("Enter")
    assert names(objects) == ["Post 1", "Post 2", "Post 3"]


def merge(base, ours, theirs):
    with pytest.raises(SystemExit, match="0"):
        main(["merge", str(base), str(ours), str(theirs)])
    return gr.Scene.load(ours)


def replace_with(ui, file):
    ui.menu("Object", "Prefab", "Replace with prefab…")
    ui.enter("File name", file)


def test_a_replacement_keeps_the_pose_and_references_follow(ui, level):
    targets = [level["House"], level["Pole"], level["North"]["Lamp"], level["North"]["Lamp"]["Pole"], level["South"]]
    marks = [level.create(None, gr.Decal(only_on=target)) for target in targets]
    tops, order = targets[::2], names(level.root.children)
    poses = [world(obj) for obj in tops]
    ui.select(*tops)
    with one_step(ui):
        replace_with(ui, "lamp.scene.json")
    house, lamp, south = tops = [level["House"], level["North"]["Lamp"], level["South"]]
    assert [world(obj) for obj in tops] == poses and names(level.root.children) == order
    assert all(engine_of(level).graph.instances[obj.id].path.endswith("lamp.scene.json") for obj in tops)
    assert [mark.get(gr.Decal).only_on for mark in marks] == [house, house["Pole 2"], lamp, lamp["Pole"], south]
    assert house["Pole 2"] is targets[1] and names(lamp.children) == names(south.children) == LAMP


def test_what_was_added_to_an_instance_outlives_it_and_its_files_objects_do_not(ui, level):
    lamp = level["North"]["Lamp"]
    lamp.rotation = (0, 30, 0)
    flag = lamp["Pole"].create("Flag", position=(1, 1, 0))
    operations.reparent(ui.document, [lamp["Bulb 2"]], flag)
    pose = world(flag)
    for name in ("Lamp", "North"):
        ui.select(level["North"] if name == "North" else lamp)
        with one_step(ui):
            replace_with(ui, "lamp.scene.json")
        assert flag.alive and world(flag) == pose and not flag.children
    assert names(level["North"].children) == [*LAMP, "Lamp"]
    assert names(level["North"]["Lamp"].children) == [*LAMP, "Flag"]


def test_an_instances_own_children_move_to_the_replacement_of_their_parent(ui, level, tmp_path):
    street = gr.Scene.load(tmp_path / "street.scene.json")
    street["Bench"].create("Cushion", position=(0, 1, 0))
    street["Lamp"]["Pole"].create("Sign", position=(0, 0, 1))
    street.save(tmp_path / "avenue.scene.json")
    avenue = level.instantiate(tmp_path / "avenue.scene.json", name="Avenue")
    kept = [avenue["Cushion"], avenue["Lamp"]["Sign"]]
    poses = [world(obj) for obj in kept]
    ui.select(avenue["Bench"], avenue["Lamp"])
    with one_step(ui):
        replace_with(ui, "lamp.scene.json")
    assert [avenue["Bench"]["Cushion"], avenue["Lamp"]["Sign"]] == kept and [world(obj) for obj in kept] == poses
    assert names(avenue["Lamp"].children) == [*LAMP, "Sign"]


def test_a_replacement_in_play_changes_only_the_copy_until_it_is_kept(ui, level):
    before = outline(level)
    ui.press("F5")
    ui.until(lambda: ui.editor.playing)
    pole, pose = ui.scene["Pole"], world(ui.scene["Pole"])
    ui.select(ui.scene["House"])
    replace_with(ui, "lamp.scene.json")
    assert names(ui.scene["House"].children) == [*LAMP, "Pole 2"] and world(pole) == pose
    ui.press("Ctrl+Z")
    assert ui.scene["Pole"] is pole and outline(level) == before
    ui.press("Ctrl+Y", "F8")
    ui.click("Keep")
    assert names(level["House"].children) == [*LAMP, "Pole 2"] and world(level["House"]["Pole 2"]) == pose


def rename_many(ui, first, second):
    ui.select(first, second)
    ui.press("F2")
    ui.type("Post {n}")
    ui.press("Enter")


def move_in(ui, first, second):
    ui.select(second)
    ui.press("Alt+Shift+Right arrow")


def paste_as_child(ui, first, second):
    ui.select(first)
    ui.press("Ctrl+C")
    ui.select(second)
    ui.press("Ctrl+Shift+V")


def replace(ui, first, second):
    ui.select(first)
    replace_with(ui, "lamp.scene.json")


def sort(ui, first, second):
    ui.select(first.parent)
    run(ui, "Sort children")


COMMANDS = [rename_many, move_in, paste_as_child, replace, sort]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_in_a_nested_instance_merges_with_another_edit_of_that_instance(ui, level, tmp_path, command):
    base, theirs = tmp_path / "base.scene.json", tmp_path / "theirs.scene.json"
    shutil.copy(level.path, base)
    other = gr.Scene.load(base)
    other["North"]["Lamp"]["Bulb 2"].tags = {"lit"}
    other.save(theirs)
    with one_step(ui):
        command(ui, *level["North"]["Lamp"].children[:2])
    merged = merge(base, level.path, theirs)
    assert outline(merged) == outline(level) and merged["North"]["Lamp"]["Bulb 2"].tags == {"lit"}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("where", ["on the instances", "on what was added"])
def test_a_command_loses_nothing_while_a_prefab_is_missing(ui, level, tmp_path, command, where):
    for name in ("Zebra", "Flag"):
        level["North"]["Lamp"]["Pole"].create(name)
    level["South"]["Bench"].position = (9, 0, 0)
    level["South"].create("Bird")
    level.save()
    (tmp_path / "street.scene.json").rename(tmp_path / "away")
    scene = ui.load(gr.Scene.load(level.path))
    before = outline(scene)
    command(ui, *(scene["North"].children if where == "on what was added" else (scene["North"], scene["South"])))
    after = outline(scene)
    assert after != before
    ui.press("Ctrl+Z")
    assert outline(scene) == before
    ui.press("Ctrl+Y")
    ui.document.save()
    assert outline(gr.Scene.load(level.path)) == after
    (tmp_path / "away").rename(tmp_path / "street.scene.json")
    back = gr.Scene.load(level.path)
    found = {obj.id: obj for obj in back.walk()}
    assert all(found[identity].name == name for identity, name, *_ in after) and not back.problems
    assert found[level["South"]["Bench"].id].position.x == 9


@pytest.mark.parametrize("file", ["level.scene.json", "outer.scene.json", "broken.scene.json"])
def test_a_cycle_or_a_broken_file_replaces_nothing(ui, level, tmp_path, file):
    outer = gr.Scene()
    outer.instantiate(level.path)
    outer.save(tmp_path / "outer.scene.json")
    (tmp_path / "broken.scene.json").write_text("{")
    before = outline(level)
    ui.select(level["Crate"])
    replace_with(ui, file)
    assert ui.take_errors() and outline(level) == before


@pytest.mark.parametrize("field", ["New name", "name"])
@pytest.mark.parametrize(
    ("then", "name"), [(["Enter"], "House 2"), (["Escape"], "Crate"), (["End", "Backspace", "Enter"], "Hous")]
)
def test_a_taken_name_stays_in_the_field_with_a_free_one_on_offer(ui, level, field, then, name):
    crate = level["Crate"]
    ui.select(crate)
    ui.press("F2") if field == "New name" else ui.click(field, "Inspector")
    ui.type("House")
    ui.press("Enter")
    assert ui.field_text(field) == "House" and ui.shows("Press Enter for “House 2”") and crate.name == "Crate"
    ui.press(*then)
    assert crate.name == name and not ui.shows("Press Enter for")
    assert len(ui.document.history.done) == (name != "Crate")
