import random

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.table import Sort, columns_for
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.table.panel import TablePanel
from greenroom.scene.component_state import class_info, state_of

pytestmark = pytest.mark.no_views


class Loot(gr.Script):
    coins: int = gr.field(1, min=0)
    owner: gr.GameObject | None = None
    drops: list[float] = gr.field([])


class Sheet:
    """Aims at the table's cells, which are items only under the mouse."""

    def __init__(self, ui):
        self.ui, self.panel = ui, ui.editor.service(TablePanel)

    @property
    def names(self):
        return [obj.name for obj in self.panel.table.rows]

    def point(self, name):
        header = self.ui.find("name header", "Table")
        height = np.round(15 * 0.2) * 2 + self.ui.editor.imgui_context.font_size + 2
        self.ui.move((header.at()[0], header.at()[1] + height * (self.names.index(name) + 1)))

    def cell(self, name, label):
        self.point(name)
        return self.ui.find(label, "Table")

    def choose(self, name, **options):
        self.ui.click(self.cell(name, "Row"), **options)

    def add(self, text):
        self.ui.click("Columns", "Table")
        self.ui.type(text)
        self.ui.press("Enter")

    def enter(self, name, label, text):
        self.ui.enter(self.cell(name, label), text)


@pytest.fixture
def sheet(ui, tmp_path):
    chest = gr.Scene()
    chest.create("Lid", gr.Light3D(intensity=5), position=(0, 1, 0))
    chest.save(tmp_path / "chest.scene.json")
    room = gr.Scene()
    room.instantiate(tmp_path / "chest.scene.json", name="Chest")
    room.save(tmp_path / "room.scene.json")
    scene = gr.Scene()
    rows = [
        scene.create("Pot 10", Loot(coins=3), gr.Light3D(intensity=9), position=(1, 5, 0)),
        scene.create("Pot 2", Loot(coins=20), position=(3, -1, 0)),
        scene.create("pot##1", Loot(coins=7), gr.Light3D(intensity=2), position=(2, 0, 0)),
        scene.instantiate(tmp_path / "room.scene.json", name="Room")["Chest"]["Lid"],
    ]
    ui.load(scene)
    ui.select(*rows)
    ui.press("Ctrl+Shift+L")
    return Sheet(ui)


def test_any_column_sorts_and_rows_without_the_field_come_last(ui, sheet):
    ui.click("name header")
    assert sheet.names == ["Lid", "Pot 2", "Pot 10", "pot##1"]
    sheet.add("loot coins")
    ui.click("coins header")
    assert sheet.names == ["Pot 10", "pot##1", "Pot 2", "Lid"]
    ui.click("coins header")
    assert sheet.names == ["Pot 2", "pot##1", "Pot 10", "Lid"]
    ui.click("position header", button=1)
    ui.click("Sort by Y")
    assert sheet.names == ["Pot 2", "pot##1", "Lid", "Pot 10"]
    sheet.enter("Pot 2", "position.y", "99")
    assert ui.scene["Pot 2"].position.y == 99 and sheet.names[0] == "Pot 2"


def test_selected_rows_are_set_together_in_one_step(ui, sheet):
    sheet.add("loot coins")
    pots = [obj.get(Loot) for obj in sheet.panel.table.rows[:3]]
    sheet.choose("Pot 2")
    sheet.choose("Lid", keys="Shift")
    sheet.enter("Pot 2", "coins", "*=2")
    assert [pot.coins for pot in pots] == [3, 40, 14] and len(ui.selected) == len(sheet.names) == 4
    sheet.enter("Pot 10", "coins", "-4")
    assert [pot.coins for pot in pots] == [0, 40, 14]
    ui.click(sheet.cell("pot##1", "coins"), button=1)
    ui.click("Set selected rows to this")
    assert [pot.coins for pot in pots] == [0, 14, 14] and len(ui.document.history.done) == 3
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert [pot.coins for pot in pots] == [3, 20, 7]


def test_the_keys_stay_in_the_table(ui, sheet):
    sheet.choose("Pot 10")
    ui.press("Down arrow", "Shift+Down arrow", "Delete")
    ui.click(sheet.cell("Pot 2", "active"))
    assert [obj.active for obj in sheet.panel.table.rows] == [True, False, False, True]
    ui.press("Ctrl+A", "F2")
    ui.type("Jar {n}")
    ui.press("Enter")
    assert sheet.names == ui.selected == ["Jar 1", "Jar 2", "Jar 3", "Jar 4"]
    sheet.choose("Jar 2", count=2)
    ui.type("Urn")
    ui.press("Enter")
    assert sheet.names[1] == "Urn"


def test_a_drag_goes_on_when_the_mouse_leaves_its_row(ui, sheet):
    start = np.array(sheet.cell("Pot 10", "position.x").at())
    ui.drag(start, start + np.array([100, 45]))
    assert [obj.position.x for obj in sheet.panel.table.rows] == [2, 3, 2, 0] and len(ui.document.history.done) == 1


def test_an_override_in_a_nested_instance_is_marked_saved_and_reverted(ui, sheet, tmp_path):
    def marks():
        ui.move((5, 5))
        left, _, right, _ = map(int, ui.find("intensity header").box)
        strip = ui.picture()[int(ui.find("intensity header").box[3]) :, left - 6 : right]
        return (strip == np.round(np.array([*theme.LINKED][:3]) * 255)).all(axis=2).sum()

    lid = sheet.panel.table.rows[3]
    sheet.panel.headers.toggle(sheet.panel.headers.columns[-1])
    sheet.add("light intensity")
    assert not marks()
    sheet.choose("Lid")
    ui.press("Ctrl+A")
    sheet.enter("Pot 10", "intensity", "4")
    assert marks() > 10 and prefabs.is_overridden(lid, "Light3D", "intensity")
    for pot in sheet.panel.table.rows[:3]:
        pot.remove(Loot)
    ui.document.save(str(tmp_path / "level.scene.json"))
    assert gr.Scene.load(tmp_path / "level.scene.json")["Room"]["Chest"]["Lid"].get(gr.Light3D).intensity == 4
    ui.click(sheet.cell("Lid", "intensity"), button=1)
    ui.click("Revert")
    assert lid.get(gr.Light3D).intensity == 5 and not marks()


def test_a_list_opens_below_its_cell_and_a_row_is_picked_for_a_reference(ui, sheet):
    for own in sheet.panel.headers.columns[2:]:
        sheet.panel.headers.toggle(own)
    sheet.add("drops")
    sheet.add("owner")
    loot = ui.scene["Pot 2"].get(Loot)
    ui.click(sheet.cell("Pot 2", "Open drops"))
    ui.click("Add to drops")
    ui.enter("drops.0", "0.5")
    ui.press("Escape")
    ui.click(sheet.cell("Pot 2", "Pick owner"))
    sheet.choose("Lid")
    assert list(loot.drops) == [0.5] and loot.owner.name == "Lid"


def test_play_keeps_the_order_and_edits_the_copy(ui, sheet):
    for pot in sheet.panel.table.rows[:3]:
        pot.remove(Loot)
    ui.click("name header")
    sheet.choose("Pot 2")
    sheet.choose("Pot 10", keys="Ctrl")
    ui.press("F5")
    ui.until(lambda: ui.editor.playing)
    ui.press("Ctrl+Shift+L")
    ui.scene["pot##1"].destroy()
    ui.frames(2)
    assert sheet.names == ["Lid", "Pot 2", "Pot 10"]
    sheet.enter("Pot 2", "position.z", "8")
    assert [obj.position.z for obj in sheet.panel.table.rows] == [0, 8, 8]
    assert ui.editor.document.scene["Pot 2"].position.z == 0


def test_more_rows_than_are_previewed_are_all_set(ui, sheet):
    lights = [ui.scene.create(f"Lamp {index}", gr.Light3D(intensity=index)) for index in range(300)]
    ui.select(*lights)
    sheet.panel.headers.toggle(sheet.panel.headers.columns[-1])
    sheet.add("light intensity")
    sheet.choose("Lamp 1")
    ui.press("Ctrl+A")
    steps = len(ui.document.history.done)
    sheet.enter("Lamp 2", "intensity", "+=10")
    sheet.enter("Lamp 2", "position.x", "3")
    assert [(obj.get(gr.Light3D).intensity, obj.position.x) for obj in lights] == [(10 + n, 3) for n in range(300)]
    assert len(ui.document.history.done) == steps + 2


def test_columns_come_back_at_the_next_start(ui, sheet):
    sheet.add("light intensity")
    ui.click("position header", button=1)
    ui.click("Remove column")
    ui.restart()
    fields = [column.field for column in Sheet(ui).panel.headers.columns]
    assert fields == ["name", "active", "rotation", "scale", "intensity"]


def test_a_column_follows_its_scripts_file(ui, sheet):
    sheet.add("loot coins")
    file = sheet.panel.headers.columns[-1].key.removesuffix(":Loot")
    ui.editor.tell_services("files_moved", {file: "/game/loot.py"})
    assert sheet.panel.headers.columns[-1] == ("/game/loot.py:Loot", "coins")


@pytest.mark.parametrize("seed", range(2))
def test_random_input_raises_nothing_and_undoes_to_the_start(ui, sheet, seed):
    def state():
        return [
            (obj.name, obj.active, tuple(obj.position), [state_of(each).data() for each in obj.components])
            for obj in ui.scene.walk()
        ]

    rng, rows, before = random.Random(seed), sheet.panel.table.rows, state()
    sheet.panel.headers.columns[1:] = rng.sample(columns_for(rows), 5)
    ui.frames(2)
    top, steps = ui.find("name header").box[1], len(ui.document.history.done)
    for _ in range(40):
        ui.click(
            (rng.uniform(10, 1000), top + rng.uniform(2, 110)),
            button=rng.random() < 0.25,
            keys=rng.choice(["", "Ctrl"]),
        )
        if ui.io.want_text_input:
            ui.type(rng.choice(["3", "+=1", "f80", "a, b", "%s##"]))
        ui.press(
            *rng.choice([["Enter"], ["Escape"], ["Down arrow", "Enter"], ["Down arrow", "Down arrow", "Enter"], []])
        )
    ui.press("Escape", "Escape")
    assert not ui.messages("error") and len(ui.document.history.done) > steps
    while len(ui.document.history.done) > steps:
        ui.document.undo()
    assert state() == before


def test_every_built_in_field_is_shown_sorted_and_left_unchanged(ui, sheet):
    classes = [each for name in gr.__all__ if isinstance(each := getattr(gr, name), type)]
    classes = [each for each in classes if issubclass(each, gr.Component) and len(class_info(each).fields) > 1]
    rows = [ui.scene.create(each.__name__, each()) for each in classes]
    ui.frames(2)
    steps, shown = len(ui.document.history.done), 0
    for obj in rows:
        ui.select(obj, ui.scene["Pot 2"])
        columns = columns_for([obj])[6 * (obj is not rows[0]) :]
        for start in range(0, len(columns), 4):
            sheet.panel.headers.columns[1:] = columns[start : start + 4]
            ui.move((5, 5))
            sheet.point(obj.name)
        for column in columns:
            sheet.panel.table.sort_by(Sort(column))
            shown += 1
        sheet.panel.table.sort_by(None)
    assert shown > 150 and len(ui.document.history.done) == steps and not ui.messages("error")
