import random

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.outline import Outline
from greenroom.editor.ui.panels.hierarchy.panel import Hierarchy
from greenroom.engine import engine_of
from support.scenes import copy_of

pytestmark = pytest.mark.no_views


@pytest.fixture
def level(ui):
    scene = gr.Scene()
    house = scene.create("House", position=(5, 0, 0), rotation=(0, 90, 0), scale=(2, 2, 2))
    house.create("Door", gr.MeshRenderer(), tags={"wood"})
    house.create("Roof").create("Chimney")
    scene.create("Lamp", gr.Light3D(), position=(1, 2, 3))
    scene.create("Tree", tags={"wood"})
    return ui.load(scene)


def rows(ui):
    return [item.names[0] for item in ui.items if item.kind == "tree_node_ex" and "Hierarchy" in item.window]


def row(ui, name):
    return ui.find(name, "Hierarchy")


def toggle(ui, name, button):
    ui.move(row(ui, name))
    (item,) = [each for each in ui.find_all(button, "Hierarchy") if each.box[1] == row(ui, name).box[1]]
    ui.click(item)


def names(objects):
    return [obj.name for obj in objects]


def test_click_ctrl_click_and_shift_click_select(ui, level):
    assert rows(ui) == ["Scene", "House", "Door", "Roof", "Chimney", "Lamp", "Tree"]
    ui.click(row(ui, "Lamp"))
    assert ui.selected == ["Lamp"]
    ui.click(row(ui, "Door"), keys="Shift")
    assert ui.selected == ["Lamp", "Chimney", "Roof", "Door"]
    ui.click(row(ui, "Roof"), keys="Ctrl")
    ui.click(row(ui, "Tree"), keys="Ctrl")
    assert ui.selected == ["Lamp", "Chimney", "Door", "Tree"]
    ui.click("Empty space", "Hierarchy")
    assert ui.selected == []


def test_a_double_click_asks_the_panels_to_show_the_object(ui, level, monkeypatch):
    shown = []
    monkeypatch.setattr(ui.editor, "show_objects", shown.append)
    ui.click(row(ui, "Tree"))
    ui.click(row(ui, "Lamp"), count=2)
    assert shown == [[level["Lamp"]]]


def test_the_arrow_closes_a_row_without_selecting_it(ui, level):
    ui.click((row(ui, "House").box[0] + 30, row(ui, "House").at()[1]))
    assert (rows(ui), ui.selected) == (["Scene", "House", "Lamp", "Tree"], [])


def test_keys_move_open_close_and_reorder(ui, level):
    ui.click(row(ui, "House"))
    ui.press("Left Arrow", "Down Arrow")
    assert (rows(ui), ui.selected) == (["Scene", "House", "Lamp", "Tree"], ["Lamp"])
    ui.press("Up Arrow", "Right Arrow", "Right Arrow", "Shift+Down Arrow")
    assert ui.selected == ["Door", "Roof"]
    ui.press("End", "Ctrl+Up Arrow")
    assert names(level.root.children) == ["House", "Tree", "Lamp"]
    ui.press("Home")
    assert ui.selected == ["Scene"]


def test_dragging_onto_a_row_reparents_in_one_step_and_keeps_the_world_pose(ui, level):
    ui.select(level["Lamp"], level["Tree"])
    ui.drag(row(ui, "Lamp"), row(ui, "Door"))
    assert names(level["Door"].children) == ["Lamp", "Tree"]
    assert glm.distance(level["Lamp"].world_position, glm.dvec3(1, 2, 3)) < 1e-12
    ui.press("Ctrl+Z")
    assert names(level.root.children) == ["House", "Lamp", "Tree"]


def test_dragging_between_rows_reorders(ui, level):
    ui.drag(row(ui, "Tree"), row(ui, "House").at(0.5, 0.1))
    assert names(level.root.children) == ["Tree", "House", "Lamp"]
    ui.drag(row(ui, "Lamp"), row(ui, "House").at(0.5, 0.9))
    assert names(level["House"].children) == ["Lamp", "Door", "Roof"]
    ui.drag(row(ui, "Lamp"), row(ui, "Door").at(0.5, 0.9))
    assert names(level["House"].children) == ["Door", "Lamp", "Roof"]
    ui.drag(row(ui, "Chimney"), "Empty space", "Hierarchy")
    assert names(level.root.children) == ["Tree", "House", "Chimney"]


def test_a_row_cannot_be_dropped_into_itself(ui, level):
    ui.drag(row(ui, "House"), row(ui, "Chimney"))
    assert not ui.document.history.done


def test_losing_the_focus_in_a_drag_drops_nothing(ui, level):
    ui.drag(row(ui, "Tree"), row(ui, "Door"), release=False)
    ui.lose_focus()
    assert not ui.document.history.done


def test_renaming_in_place(ui, level):
    lamp = level["Lamp"]
    ui.click(row(ui, "Lamp"))
    ui.press("F2")
    ui.type("가로등 ")
    ui.press("Enter")
    assert (lamp.name, len(ui.document.history.done)) == ("가로등", 1)
    ui.press("F2")
    ui.type("Never")
    ui.press("Escape")
    ui.press("F2")
    ui.type("Tree")
    ui.press("Enter")
    assert lamp.name == "가로등"
    assert "already has an object named 'Tree'" in ui.messages("warning")[0]
    ui.press("F2")
    ui.type("Light")
    ui.click(row(ui, "Door"))
    assert (lamp.name, ui.selected) == ("Light", ["Door"])


def test_odd_names_are_drawn_whole(ui):
    scene = gr.Scene()
    odd = ["a", "a##b", "a###b", "b###b", "100% %s %n", "가", "나", "Cafe\u0301"]
    for name in odd:
        scene.create(name)
    ui.load(scene)
    assert rows(ui)[1:] == [*odd[:-1], "Café"]
    picture = ui.picture()
    drawn = [
        picture[int(each.box[1]) : int(each.box[3]), 60:200].tobytes() for each in (row(ui, name) for name in odd[:-1])
    ]
    # Cut at ##, or as boxes for missing letters, two of them would look alike.
    assert len(set(drawn)) == len(drawn)
    ui.click(row(ui, "b###b"))
    assert ui.selected == ["b###b"]


def test_toggles_act_on_the_selection_and_only_active_is_an_edit(ui, level):
    ui.select(level["Lamp"], level["Tree"])
    toggle(ui, "Lamp", "Deactivate")
    toggle(ui, "House", "Hide")
    toggle(ui, "Tree", "Lock")
    assert [obj.active for obj in level.root.children] == [True, False, False]
    assert (ui.document.hidden, ui.document.locked) == ({level["House"].id}, {level["Lamp"].id, level["Tree"].id})
    assert (len(ui.document.history.done), ui.selected) == (1, ["Lamp", "Tree"])
    toggle(ui, "House", "Show")
    assert not ui.document.hidden


def test_a_transform_unfolds_in_the_tree_and_is_edited_live(ui, level):
    toggle(ui, "Lamp", "Unfold transform")
    ui.enter("rotation.y", "370", "Hierarchy")
    x, y = ui.find("position.x", "Hierarchy").at()
    ui.drag((x, y), (x + 50, y), release=False)
    assert (tuple(level["Lamp"].position), tuple(level["Lamp"].rotation)) == ((1.5, 2, 3), (0, 370, 0))


def test_the_context_menu_is_about_the_row(ui, level):
    ui.click(row(ui, "Lamp"), button=1)
    ui.press("Escape")
    assert not ui.find_all("Delete")
    ui.click(row(ui, "Tree"), button=1)
    ui.click("Delete")
    assert "Tree" not in level


@pytest.mark.parametrize(
    ("text", "found"),
    [("OO", ["Door", "Roof"]), ("t:light", ["Lamp"]), ("tag:wood r", ["Door", "Tree"]), ("t:mesh tree", [])],
)
def test_search(ui, level, text, found):
    ui.press("Ctrl+F")
    ui.type(text)
    assert rows(ui) == found
    ui.press("Enter")
    assert ui.selected == found[:1]


def test_search_follows_the_scene(ui, level):
    ui.enter("Search", "oo", "Hierarchy")
    level["Door"].destroy()
    level["Tree"].name = "Wood"
    ui.frames(2)
    assert rows(ui) == ["Roof", "Wood"]


def test_select_all_takes_what_is_listed(ui, level):
    before = {each.name for each in level.walk()}
    ui.enter("Search", "oo", "Hierarchy")
    ui.press("Ctrl+A", "Delete")
    assert before - {each.name for each in level.walk()} == {"Roof", "Door", "Chimney"}, "the chimney is on the roof"


def test_a_tap_of_undo_in_a_slow_frame_is_one_step(ui, level):
    for x in (1, 2):
        level["Tree"].position.x = x
        ui.frames(2)
    ui.hold("Ctrl+Z")
    ui.frames(dt=0.8)
    ui.hold("Ctrl+Z", False)
    ui.settle()
    assert level["Tree"].position.x == 1


def test_cut_and_paste_keeps_references(ui, level):
    decal = level["Tree"].add(gr.Decal(only_on=level["Door"]))
    ui.select(level["Door"])
    ui.press("Ctrl+X")
    assert decal.only_on is None
    ui.press("Ctrl+V")
    assert decal.only_on is level["Door"]


@pytest.fixture
def crowd(ui):
    scene = gr.Scene()
    for group in range(80):
        parent = scene.create(f"Group {group}")
        for index in range(99):
            parent.create(f"Item {group}.{index}")
    return ui.load(scene)


def test_what_is_selected_elsewhere_is_revealed(ui, crowd):
    ui.click("Collapse all")
    ui.select(crowd["Item 61.40"])
    assert "Item 61.40" in rows(ui)
    assert len(rows(ui)) < 40


def test_wheel_and_scroll_bar_reach_every_row(ui, crowd):
    ui.move(row(ui, "Group 0"))
    ui.scroll(-2)
    assert rows(ui)[0] == "Item 0.4"
    bar = ui.find("Scroll bar")
    ui.drag(bar.at(0.5, 0.01), bar.at(0.5, 1.2))
    assert rows(ui)[-1] == "Item 79.98"
    ui.click(bar)
    assert rows(ui)[0].startswith(("Item 39.", "Item 40."))


def test_an_idle_editor_finishes_counting_rows_without_drawing(ui, crowd):
    panel = ui.editor.service(Hierarchy)
    crowd["Group 3"].destroy()
    ui.frames()
    assert len(panel.view.outline) == 8001
    panel.poll()
    panel.poll()
    assert len(panel.view.outline) == 7901


def test_a_drag_held_at_the_edge_scrolls(ui, crowd):
    bar = ui.find("Scroll bar")
    ui.drag(row(ui, "Item 0.1"), (100, bar.box[3] - 2), release=False)
    ui.frames(60)
    assert "Item 0.40" in rows(ui)


def test_rows_stay_in_place_and_right_while_objects_come_and_go_in_play(ui, crowd):
    ui.select(crowd["Item 50.50"])
    before = rows(ui)
    ui.editor.playing = playing = Document(copy_of(crowd))
    for step in range(5):
        playing.scene[f"Group {step}"].destroy()
        playing.scene.create()
        ui.frames()
        assert rows(ui) == before
    playing.scene["Item 50.50"].destroy()
    playing.scene["Item 50.51"].create("Spark")
    ui.frames()
    assert rows(ui)[before.index("Item 50.49") :][:3] == ["Item 50.49", "Item 50.51", "Spark"]
    ui.editor.playing = None
    ui.frames()
    assert rows(ui) == before


def test_the_end_of_a_deep_chain_shows_its_names(ui):
    scene = gr.Scene()
    obj = scene.root
    for index in range(3000):
        obj = obj.create(f"Link {index}")
    ui.load(scene)
    ui.select(obj)
    assert rows(ui)[-1] == "Link 2999"


@pytest.mark.parametrize("seed", range(4))
def test_a_page_is_always_a_run_of_the_open_tree(seed):
    chance, scene = random.Random(seed), gr.Scene()
    for _ in range(150):
        chance.choice([scene.root, *scene.walk()]).create()
    lines = Outline(scene._graph)

    def flattened(obj):
        return [obj, *(each for child in obj.children if lines.is_open(obj) for each in flattened(child))]

    for _ in range(300):
        one, other = chance.choices([*scene.walk()] or [scene.create()], k=2)
        match chance.randrange(7):
            case 0 if len(list(one.walk())) < 5:
                one.destroy()
            case 1 if other is not one and other not in list(one.walk()):
                other.add_child(one)
            case 2:
                lines.set_open(one, chance.random() < 0.8)
            case 3:
                lines.scroll(chance.randint(-20, 20))
            case 4:
                lines.jump(chance.randrange(150))
            case _:
                one.create()
        lines.refresh(10)
        expected, page = flattened(scene.root), lines.page(12)
        assert page == expected[expected.index(page[0]) :][:12]
        if chance.random() < 0.1:
            while lines.refresh(10):
                pass
            assert (len(lines), lines.first) == (len(expected), expected.index(lines.page(1)[0]))


def test_showing_a_row_inside_an_instance_leaves_its_other_branches_folded(tmp_path):
    model = gr.Scene()
    model.create("Hips").create("Spine").create("Head")
    model.create("Arm").create("Hand").create("Finger")
    model.save(tmp_path / "robot.scene.json")
    robot = (scene := gr.Scene()).instantiate(tmp_path / "robot.scene.json")
    outline = Outline(engine_of(scene).graph)
    outline.uncover(robot["Arm"].create("Sword"))
    assert [each.name for each in outline.page(20)[2:]] == ["Hips", "Arm", "Hand", "Sword"]
