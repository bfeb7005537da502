import enum
import os
from typing import Annotated

import PIL.Image
import pytest
from imgui_bundle import imgui
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.multi_edit import FEW
from greenroom.editor.ui.registry import editor_registry
from greenroom.engine import engine_of
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import Asset, Color, FieldType
from greenroom.scene.registry import BUILT_IN

pytestmark = pytest.mark.no_views

THIRD = 1 / 3


class Mood(enum.Enum):
    CALM = 1
    VERY_ANGRY = 2


class Guard(gr.Script):
    armed: bool = False
    lives: int = gr.field(3, min=1, max=9, help="How often it gets up again.")
    reach: float = gr.field(THIRD, min=0, unit="m", when={"armed": (True,)})
    greeting: str = "Halt"
    mood: Mood = Mood.CALM
    post: glm.dvec2 = (THIRD, THIRD)
    tint: Color = (THIRD, THIRD, THIRD, THIRD)
    limit: float | None = gr.field(None, min=2)
    portrait: Asset = gr.field(accepts="image")
    target: gr.GameObject | None = None
    friends: list[gr.GameObject] = gr.field([])
    route: list[glm.dvec3] = gr.field([])


@pytest.fixture
def guard(ui):
    ui.io.display_size = imgui.ImVec2(1400, 1300)
    scene = gr.Scene()
    guard = scene.create("Guard", Guard()).get(Guard)
    scene.create("Gate")
    ui.load(scene)
    ui.select(guard.object)
    return guard


def test_flags_numbers_text_choices_and_vectors(ui, guard):
    assert not ui.find_all("reach")
    ui.click("armed")
    ui.enter("reach", "2.5 m")
    ui.enter("lives", "4.4")
    ui.enter("greeting", "멈춰 ## 100%")
    ui.click("mood")
    ui.click("Very angry")
    ui.enter("post.y", "-2")
    assert (guard.armed, guard.reach, guard.lives, guard.greeting) == (True, 2.5, 4, "멈춰 ## 100%")
    assert (guard.mood, tuple(guard.post)) == (Mood.VERY_ANGRY, (THIRD, -2))
    assert len(ui.document.history.done) == 6
    ui.press(*["Ctrl+Z"] * 6)
    assert state_of(guard).values == {}


def test_numbers_stay_in_range(ui, guard):
    ui.enter("lives", "50")
    assert guard.lives == 9
    x, y = ui.find("lives").at()
    ui.drag((x, y), (x - 900, y))
    assert guard.lives == 1


def test_help_shows_on_the_label(ui, guard):
    ui.move("Lives")
    ui.frames(4, dt=0.3)
    assert ui.shows("How often it gets up again.\nlives, at least 1, at most 9")


def test_text_of_several_lines(ui, guard):
    ui.click("Edit as several lines")
    ui.press("End", "Enter")
    ui.type("there")
    ui.click("Empty space", "Hierarchy")
    assert (guard.greeting, len(ui.document.history.done)) == ("Halt\nthere", 1)


def test_colours_by_text_and_by_picker(ui, guard):
    ui.click("tint swatch")
    popup = imgui.get_current_context().nav_window
    ui.click((popup.pos.x + popup.size.x - 18, popup.pos.y + 40))
    assert guard.tint[:3] == (THIRD,) * 3
    assert 0.7 < guard.tint[3] < 1
    ui.click("Lives")
    ui.enter("tint", "red")
    assert guard.tint == (1, 0, 0, 1)
    ui.enter("tint", "f80")
    ui.enter("tint", "reddish")
    assert guard.tint == (1, 0x88 / 255, 0, 1)
    assert "is not a colour" in ui.messages("warning")[0]


def test_an_optional_value_starts_in_range(ui, guard):
    ui.click("limit is set")
    assert guard.limit == 2
    ui.enter("limit", "7")
    assert guard.limit == 7
    ui.click("limit is set")
    assert guard.limit is None


def test_an_asset_is_picked_dropped_and_cleared(ui, guard, tmp_path):
    (tmp_path / "art").mkdir()
    for name in ("art/얼굴 1.PNG", "other.png"):
        PIL.Image.new("RGB", (1, 1)).save(tmp_path / name, "PNG")
    (tmp_path / "notes.txt").touch()
    ui.click("portrait")
    assert ui.shows("other.png")
    assert not ui.shows("notes.txt")
    ui.type("얼굴")
    ui.press("Enter")
    assert guard.portrait == (tmp_path / "art/얼굴 1.PNG").as_posix()
    ui.move("portrait")
    ui.drop(tmp_path / "other.png")
    assert guard.portrait == (tmp_path / "other.png").as_posix()
    ui.click("portrait")
    ui.click("None", "Options")
    assert guard.portrait == ""


def test_a_reference_is_dragged_from_the_hierarchy_or_picked(ui, guard):
    ui.drag(ui.find("Gate", "Hierarchy"), "target")
    assert (guard.target, ui.selected) == (ui.scene["Gate"], ["Guard"])
    ui.scene["Gate"].destroy()
    ui.frames(2)
    assert ui.find("target").names[0] == "Missing"
    ui.click("target")
    ui.type("gua")
    ui.press("Enter")
    assert guard.target is guard.object


def test_an_object_dropped_on_a_list_joins_it(ui, guard):
    for name in ("Gate", "Guard"):
        ui.drag(ui.find(name, "Hierarchy"), "friends")
    assert [obj.name for obj in guard.friends] == ["Gate", "Guard"]


def test_a_list_grows_is_reordered_and_shrinks(ui, guard):
    for _ in range(3):
        ui.click("Add to route")
    ui.enter("route.0.x", "1")
    ui.enter("route.2.z", "1/3")
    ui.click("route.2.z", button=1)
    ui.click("Move up")
    ui.click("Remove route.2")
    assert [tuple(point) for point in guard.route] == [(1, 0, 0), (0, 0, THIRD)]


def test_components_are_added_switched_off_reset_and_removed(ui, guard):
    obj = guard.object
    ui.press("Ctrl+K")
    ui.type("light3")
    ui.press("Enter")
    ui.enter("intensity", "8")
    ui.enter("color", "#ff0000")
    ui.click("Light3D enabled")
    ui.click("Reset color")
    assert state_of(obj.get(gr.Light3D)).values == {"intensity": 8, "enabled": False}
    ui.click("Light3D options")
    ui.click("Reset")
    assert state_of(obj.get(gr.Light3D)).values == {"enabled": False}
    ui.click("Add component")
    assert not ui.shows("Light3D", "Options")
    ui.press("Escape")
    ui.click("Light3D options")
    ui.click("Remove")
    assert obj.get(gr.Light3D) is None
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert obj.get(gr.Light3D).intensity == 8


def test_the_list_of_components_opens_on_screen_though_its_button_is_far_below(ui, guard):
    for cls in (gr.MeshRenderer, gr.Text, gr.Environment, gr.Body, gr.Collider3D, gr.Sprite):
        guard.object.add(cls())
    ui.press("Ctrl+K")
    assert not ui.find_all("Add component")
    ui.click("Camera", "Options")
    assert guard.object.get(gr.Camera)


def test_a_component_that_is_added_out_of_sight_is_scrolled_to(ui, guard):
    for cls in (gr.MeshRenderer, gr.Environment, gr.Body, gr.Collider3D, gr.ParticleSystem):
        guard.object.add(cls())
    ui.press("Ctrl+K")
    ui.type("Sprite")
    ui.click("Sprite", "Options")
    ui.enter("pixels_per_unit", "32")
    assert guard.object.get(gr.Sprite).pixels_per_unit == 32


def test_values_are_copied_from_one_component_to_another(ui, guard):
    guard.lives, other = 8, ui.scene["Gate"].add(Guard(armed=True))
    ui.click("Guard options")
    ui.click("Copy values")
    ui.select(other.object)
    ui.click("Guard options")
    ui.click("Paste values")
    assert (other.lives, other.armed) == (8, False)


@pytest.mark.parametrize("count", [3, FEW + 1])
def test_mixed_values_show_as_mixed_and_are_edited_together(ui, guard, count):
    guards = [ui.scene.create(None, Guard(lives=1 + index % 2, post=(index, 5))).get(Guard) for index in range(count)]
    guards[0].object.add(gr.Camera())
    ui.document.history.commit()
    ui.select(*[each.object for each in guards])
    assert [ui.field_text(name) for name in ("lives", "greeting", "post.x", "post.y")] == ["—", "Halt", "—", "5"]
    assert ui.shows("1 more component is on only some")
    x, y = ui.find("post.y").at()
    ui.drag((x, y), (x + 100, y))
    ui.enter("lives", "+=2")
    ui.click("armed")
    assert [(*each.post, each.lives, each.armed) for each in guards] == [(i, 6, 3 + i % 2, True) for i in range(count)]
    assert len(ui.document.history.done) == 4
    ui.enter("lives", "5")
    assert ui.field_text("lives") == "5"
    ui.press("Ctrl+Z")
    assert ui.field_text("lives") == "—"


def test_every_field_of_every_built_in_component_is_drawn_and_drawing_changes_nothing(ui, guard):
    # Tall enough for the longest component.
    ui.io.display_size = (1400, 1600)
    for name, cls in BUILT_IN.items():
        component = ui.scene.create(name, cls()).get(cls)
        if cls is gr.MeshRenderer:
            # These two are hidden while they are empty.
            component.joints, component.morph_weights = [component.object], [0]
        ui.document.history.commit()
        version = ui.document.history.version
        ui.select(component.object)
        labels = {item.names[0].lower() for item in ui.items if "Inspector" in item.window}
        wanted = {
            field.replace("_", " ")
            for field, each in class_info(cls).fields.items()
            if all(state_of(component).stored(other) in shown for other, shown in (each.declared.when or {}).items())
        }
        drawn = {field for field in wanted for label in labels if label and field.startswith(label.rstrip("…"))}
        assert wanted - drawn - {"enabled"} == set(), name
        assert ui.document.history.version == version


def test_unknown_components_and_missing_scripts_show_their_kept_data(ui, tmp_path):
    scene, path = gr.Scene(), tmp_path / "a.scene.json"
    scene.create("Odd", gr.Camera(fov=50), gr.Light3D(intensity=7.5), Guard(lives=6))
    scene.save(path)
    text = path.read_text().replace("Light3D", "Light4D").replace('"fov"', '"fob"')
    text = text.replace(os.path.basename(__file__), "gone.py")
    path.write_text(text)
    ui.load(gr.Scene.load(path))
    ui.select(ui.scene["Odd"])
    for shown in ("Did you mean 'Light3D'", "7.5", "gone.py is missing", "Lives", "fit no field", "Fob"):
        assert ui.shows(shown, "Inspector")
    ui.click("Discard fob")
    assert b"fob" not in engine_of(ui.scene).to_bytes(str(path))
    ui.press("Ctrl+Z", "Ctrl+S")
    assert path.read_text() == text


def test_the_registry_adds_a_widget_or_a_section(ui, guard, monkeypatch):
    class Cells(FieldType):
        blank = 0

        def check(self, value, what):
            return value

    class Board(gr.Script):
        cells: Annotated[int, Cells()]

    registry = editor_registry()
    monkeypatch.setattr(registry, "widgets", registry.widgets.copy())
    monkeypatch.setattr(registry, "sections", {})
    registry.add_widget(Cells, lambda slot: imgui.button("Grow") and slot.change(lambda old: old + 1))
    registry.add_section("Script", lambda editor, components: imgui.text(f"{len(components)} scripts"))
    boards = [ui.scene.create(None, Board(cells=cells)).get(Board) for cells in (1, 5)]
    ui.select(*[each.object for each in boards])
    ui.click("Grow")
    assert [each.cells for each in boards] == [2, 6]
    assert ui.shows("2 scripts")


def test_initials_are_capitals_and_a_built_in_mesh_has_no_lines_for_bending(ui):
    ui.select(ui.scene.create("Sky", gr.Environment()))
    assert ui.shows("HDR", "Inspector")
    ui.select(obj := ui.scene.create("Rig", gr.MeshRenderer()))
    assert ui.shows("Cast shadows", "Inspector") and not ui.shows("Joints", "Inspector")
    obj.get(gr.MeshRenderer).joints = [obj]
    ui.frames(2)
    assert ui.shows("Joints", "Inspector")


class Chest(gr.Script):
    loot: dict[str, int] = {}  # noqa: RUF012


def test_a_dict_is_filled_renamed_and_emptied(ui):
    chest = ui.scene.create("Chest").add(Chest())
    ui.select(chest.object)
    ui.click("Add to loot")
    ui.enter("loot key 0", "gold")
    ui.enter("loot.0", "12")
    assert chest.loot == {"gold": 12}
    ui.click("loot key 0")
    ui.press("Ctrl+A")
    ui.type("gems")
    ui.press("Tab")
    ui.type("7")
    ui.press("Enter")
    assert chest.loot == {"gems": 7}
    ui.click("Remove loot.0")
    assert chest.loot == {}
