import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.multi_edit import FEW
from greenroom.editor.model.typed_numbers import short_text, typed_change
from greenroom.engine import engine_of

pytestmark = pytest.mark.no_views

AWKWARD = (0.1 + 0.2, 1e7 + 1 / 3, -1 / 7)


@pytest.fixture
def box(ui):
    scene = gr.Scene()
    box = scene.create("Box", position=AWKWARD)
    scene.create("Other", position=(4, 5, AWKWARD[2]))
    ui.load(scene)
    ui.select(box)
    return box


def drag(ui, field, pixels, **options):
    x, y = ui.find(field, "Inspector").at()
    ui.drag((x, y), (x + pixels, y), **options)


def steps(ui):
    return [step.label for step in ui.document.history.done]


def test_a_typed_number_is_exact_and_leaves_the_other_axes_alone(ui, box):
    ui.enter("position.x", "123456789.123456789")
    assert tuple(box.position) == (123456789.123456789, *AWKWARD[1:])
    assert steps(ui) == ["Move Box"]


def test_entering_and_leaving_fields_changes_nothing(ui, box):
    box.quaternion = glm.angleAxis(0.3, glm.normalize(glm.dvec3(1, 2, 3)))
    ui.document.history.commit()
    before = engine_of(ui.scene).to_bytes("/a.scene.json")
    ui.click("position.x")
    ui.press(*["Tab"] * 10, "Enter")
    assert (engine_of(ui.scene).to_bytes("/a.scene.json"), len(steps(ui))) == (before, 1)


def test_typing_starts_from_every_digit(ui, box):
    ui.click("position.y")
    ui.press("End")
    ui.type("*3")
    ui.press("Enter")
    assert box.position.y == AWKWARD[1] * 3


def test_typing_is_live_and_escape_takes_it_back(ui, box):
    ui.click("position.x")
    ui.type("42")
    assert box.position.x == 42
    ui.press("Escape")
    assert (tuple(box.position), steps(ui)) == (AWKWARD, [])


def test_a_negative_scale_typed_with_tab_survives_saving(ui, box, tmp_path):
    ui.click("scale.x")
    for text in ("-1", "1", "1"):
        ui.type(text)
        ui.press("Tab")
    ui.press("Enter")
    ui.document.save(str(tmp_path / "a.scene.json"))
    again = gr.Scene.load(tmp_path / "a.scene.json")["Box"]
    assert (tuple(again.scale), tuple(again.rotation), steps(ui)) == ((-1, 1, 1), (0, 0, 0), ["Scale Box"])


def test_euler_angles_read_as_entered_all_the_way_round(ui, box):
    box.rotation = (0, 20, 30)
    for angle in range(45, 406, 45):
        ui.enter("rotation.x", str(angle))
        assert tuple(box.rotation) == (angle, 20, 30)
    drag(ui, "rotation.x", -720, steps=16)
    assert tuple(box.rotation) == (45, 20, 30)


def test_a_drag_is_live_and_one_step(ui, box):
    drag(ui, "position.x", -100, release=False)
    assert (tuple(box.position), steps(ui)) == ((-0.7, *AWKWARD[1:]), [])
    ui.button(False)
    ui.settle()
    assert steps(ui) == ["Move Box"]
    ui.press("Ctrl+Z")
    assert tuple(box.position) == AWKWARD


def test_shift_drags_finely_and_ctrl_in_steps(ui, box):
    drag(ui, "scale.x", 40, keys="Shift")
    drag(ui, "rotation.y", -52, keys="Ctrl")
    assert (box.scale.x, box.rotation.y) == (1.04, -30)


def test_a_drag_that_loses_the_focus_is_one_whole_step(ui, box):
    drag(ui, "position.x", 40, release=False)
    ui.lose_focus()
    assert (box.position.x, steps(ui)) == (0.7, ["Move Box"])
    ui.press("Ctrl+Z")
    assert tuple(box.position) == AWKWARD


def test_escape_ends_a_drag_with_no_step(ui, box):
    drag(ui, "position.x", 40, release=False)
    ui.press("Escape")
    ui.button(False)
    ui.settle()
    assert (tuple(box.position), steps(ui)) == (AWKWARD, [])


def test_text_that_is_no_number_changes_nothing_and_says_so(ui, box):
    ui.click("position.x")
    ui.type("12")
    ui.type("abc")
    ui.press("Enter")
    assert (tuple(box.position), steps(ui)) == (AWKWARD, [])
    assert "'12abc' is not a finite number" in ui.messages("warning")[0]


def test_typing_goes_to_the_object_that_it_began_on(ui, box):
    ui.click("name", "Inspector")
    ui.type("Crate")
    ui.click("Other", "Hierarchy")
    assert ([obj.name for obj in ui.scene.walk()], ui.selected) == (["Crate", "Other"], ["Other"])


def test_saving_takes_what_is_being_typed(ui, box, tmp_path):
    ui.document.save(str(tmp_path / "a.scene.json"))
    ui.click("name", "Inspector")
    ui.type("Crate")
    ui.press("Ctrl+S")
    assert "Crate" in gr.Scene.load(tmp_path / "a.scene.json")
    assert not ui.document.unsaved


def test_world_values_show_and_the_position_can_be_typed(ui, box):
    child = ui.scene.create("Arm", rotation=(0, 90, 0), scale=(2, 2, 2)).create("Hand", rotation=(0, 15, 0))
    ui.select(child)
    assert ui.shows("105°", "Inspector")
    assert len(ui.find_all("2", "Inspector")) == 3
    ui.enter("world_position.x", "6")
    assert glm.distance(child.position, glm.dvec3(0, 0, 3)) < 1e-12


def test_shear_shows_only_while_there_is_some(ui, box):
    assert not ui.find_all("shear.x")
    box.shear = (0.5, 0, 0)
    ui.frames(2)
    ui.click("Reset shear")
    assert (tuple(box.shear), ui.find_all("shear.x")) == ((0, 0, 0), [])


def test_scaling_evenly(ui, box):
    box.scale = (2, 4, -1)
    ui.click("Transform options")
    ui.click("Scale evenly")
    ui.enter("scale.x", "0.5")
    assert tuple(box.scale) == (0.5, 1, -0.25)


@pytest.mark.parametrize("count", [2, FEW + 1])
def test_several_objects_are_edited_together_an_axis_at_a_time(ui, count):
    scene = gr.Scene()
    objects = [scene.create(position=(index, index / 7, 2)) for index in range(count)]
    ui.load(scene)
    ui.select(*objects)
    assert [ui.field_text(f"position.{axis}") for axis in "xyz"] == ["—", "—", "2"]
    drag(ui, "position.x", 50)
    assert [tuple(obj.position) for obj in objects] == [(index + 0.5, index / 7, 2) for index in range(count)]
    ui.enter("position.x", "*=2")
    assert [obj.position.x for obj in objects] == [index * 2 + 1 for index in range(count)]
    ui.enter("position.x", "4")
    assert [tuple(obj.position) for obj in objects] == [(4, index / 7, 2) for index in range(count)]
    assert (ui.field_text("position.x"), steps(ui)) == ("4", [f"Move {count} objects"] * 3)
    ui.press("Ctrl+Z")
    assert ui.field_text("position.x") == "—"


def test_in_play_a_field_follows_a_moving_object_and_edits_the_copy(ui, box):
    class Climb(gr.Script):
        def update(self, dt):
            self.object.position.z += 1

    box.position = (0, 0, 0)
    box.add(Climb())
    ui.press("F5")
    ui.enter("position.x", "25")
    playing = ui.scene["Box"]
    assert (playing.position.x, ui.field_text("position.z")) == (25, str(round(playing.position.z)))
    assert playing.position.z == round(ui.scene.time * 60) > 0
    assert tuple(box.position) == (0, 0, 0)


def test_tags_and_active_of_several(ui, box):
    other = ui.scene["Other"]
    other.tags, other.active = {"old"}, False
    ui.select(box, other)
    ui.enter("Add tag", "enemy, 적")
    ui.click("active")
    assert (box.tags, other.tags, other.active) == ({"enemy", "적"}, {"enemy", "적", "old"}, True)
    ui.click("enemy")
    assert (box.tags, other.tags) == ({"적"}, {"적", "old"})


@pytest.mark.parametrize(
    ("text", "number"),
    [("2,5", 2.5), ("0,125", 0.125), (" 90° ", 90), ("\u22123", -3), ("\uff11\uff12", 12), ("007", 7), ("1.05", 1.05),
     ("1e-03", 0.001), ("360/(4+4)", 45), ("+=1", 11), ("/= 4", 2.5), (".5", 0.5), ("9007199254740993", 2**53 + 1)],
)  # fmt: skip
def test_numbers_as_people_type_them(text, number):
    assert typed_change(text, "°")(10) == number


@pytest.mark.parametrize(
    "text", ["nan", "inf", "1e999", "1/0", "/=0", "9**9**9", "1,000", "print(1)", "1 2", "1j", "\0"]
)
def test_what_is_no_finite_number_is_refused(text):
    with pytest.raises(gr.GreenroomError):
        typed_change(text)


@pytest.mark.parametrize(
    ("number", "text"),
    [(1 / 3, "0.3333"), (100.0, "100"), (-1e-17, "0"), (2e-6, "2e-06"), (1e20, "1e+20"), (9.99999, "10")],
)
def test_numbers_as_fields_show_them(number, text):
    assert short_text(number) == text
