from collections import Counter

import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.ui.menus import chord
from greenroom.editor.ui.panels.history import HistoryList
from greenroom.editor.ui.panels.problems import Problems
from greenroom.engine import engine_of

pytestmark = pytest.mark.no_views


def names(ui):
    return [obj.name for obj in ui.scene.walk()]


def palette(ui, text, *keys):
    ui.press("Ctrl+Shift+P")
    ui.type(text)
    ui.press(*keys, "Enter")


def test_the_palette_runs_actions_and_finds_objects(ui):
    palette(ui, "mesh torus")
    assert (names(ui), ui.scene["Torus"].parent) == (["Camera", "Sun", "Torus"], ui.scene.root)
    palette(ui, "@sun")
    assert ui.selected == ["Sun"]
    palette(ui, "undo")
    assert names(ui) == ["Camera", "Sun"]
    ui.press("F3")
    assert next(item.names[0] for item in ui.items if "Options" in item.window) == "Torus"
    ui.press("Escape")
    assert not ui.find_all("Pick")


def test_the_palette_offers_every_action(ui):
    for command in ui.editor.commands()[::9]:
        ui.press("F3")
        ui.type(f">{command.menu.replace('/', ' ')} {command.label}")
        assert bool(ui.find_all(command.label, "Options")) == ("palette" not in command.label)
        ui.press("Escape")


def test_an_action_that_cannot_run_is_listed_last_and_cannot_be_chosen(ui):
    palette(ui, "array")
    assert ui.find_all("Duplicate in an array…", "Options")
    assert not ui.editor.dialogs
    ui.press("Escape", "F3")
    ui.type("un")
    listed = [item.names[0] for item in ui.items if "Options" in item.window]
    assert listed.index("Sun") < listed.index("Undo")


def test_escape_closes_a_menu(ui):
    ui.menu("Create", "Mesh")
    ui.press("Escape")
    assert not [item for item in ui.items if "Menu_" in item.window]


def test_arrow_keys_choose_in_the_palette_and_typing_fires_no_shortcut(ui):
    for name in ("Key a", "Key b"):
        ui.scene.create(name)
    ui.select(ui.scene["Sun"])
    palette(ui, "@key", "Delete", "Down Arrow")
    assert (ui.selected, "Sun" in ui.scene) == (["Key b"], True)


def test_the_palette_loses_no_letter_of_a_quick_typist(ui):
    ui.hold("F3")
    for letter in "torus":
        ui.io.add_input_characters_utf8(letter)
        ui.frames()
    ui.frames()
    assert ui.field_text("Pick") == "torus"


def test_the_history_panel_travels_both_ways(ui):
    for shape in ("Cube", "Sphere", "Cone"):
        ui.menu("Create", "Mesh", shape)
    ui.editor.layout.show(ui.editor.service(HistoryList))
    ui.settle()
    ui.click("As opened")
    assert (names(ui), ui.document.unsaved) == (["Camera", "Sun"], False)
    ui.click("Create Sphere", "History")
    assert names(ui) == ["Camera", "Sun", "Cube", "Sphere"]
    assert ui.shows("Create Cone", "History")


@pytest.fixture
def broken(ui, tmp_path):
    """A level whose art folder has since been renamed."""
    (art := tmp_path / "art").mkdir()
    PIL.Image.new("RGB", (1, 1)).save(art / "wood.png")
    (art / "spin.py").write_text("import greenroom as gr\nclass Spin(gr.Script):\n    speed: float = 1.0\n")
    prefab = gr.Scene()
    prefab.create("Leg")
    prefab.save(art / "table.scene.json")
    scene, path = gr.Scene(), tmp_path / "level.scene.json"
    for name in ("Crate", "Barrel"):
        scene.create(name, gr.MeshRenderer(texture=art / "wood.png"))
    scene.instantiate(art / "table.scene.json")["Leg"].position.y = 4
    scene.create("Fan", gr.Camera(fov=50))
    scene.create("Odd", gr.Light3D())
    scene.save(path)
    text = path.read_text().replace("Camera", "art/spin.py:Spin").replace("fov", "speed")
    path.write_text(text.replace("Light3D", "Lihgt3D"))
    art.rename(tmp_path / "new art")
    ui.load(gr.Scene.load(path))
    ui.editor.layout.show(ui.editor.service(Problems))
    ui.settle()
    return path


def problems(ui):
    return [item.names[0] for item in ui.items if "Problems" in item.window and item.kind == "selectable"]


def test_a_problem_leads_to_its_objects(ui, broken):
    assert problems(ui) == ["Fan", "table", "2 objects", "Odd"]
    assert ui.shows("art/wood.png does not exist.", "Problems")
    ui.click("2 objects", "Problems")
    assert ui.selected == ["Crate", "Barrel"]
    ui.click("Odd", "Problems")
    ui.press("Delete")
    assert problems(ui) == ["Fan", "table", "2 objects"]


def test_relinking_one_file_mends_every_use_and_the_files_beside_it_in_one_step(ui, broken):
    before = broken.read_text()
    ui.click("Relink…")
    ui.type("new art/wood.png")
    ui.press("Enter")
    assert problems(ui) == ["Odd"]
    assert ui.scene["table"]["Leg"].position.y == 4
    assert engine_of(ui.scene).to_bytes(str(broken)).decode() == before.replace('"art/', '"new art/')
    ui.press("Ctrl+Z")
    assert engine_of(ui.scene).to_bytes(str(broken)).decode() == before
    assert len(problems(ui)) == 4


def test_a_missing_prefab_is_red_and_its_namesake_is_offered(ui, broken):
    def reddest():
        left, top, _, bottom = map(round, ui.find("table", "Hierarchy").box)
        pixels = ui.picture()[top:bottom, left : left + 150].astype(int)
        return (pixels[..., 0] - pixels[..., 2]).max()

    assert reddest() > 60
    ui.click("Relink…")
    ui.press("Enter")
    assert problems(ui) == ["Odd"]
    assert reddest() < 10


def test_the_file_of_an_action_is_relinked_too(ui, tmp_path):
    (tmp_path / "found.py").write_text("import greenroom as gr\nclass Idle(gr.Action): ...\n")
    scene = gr.Scene()
    scene.create("Hero", gr.Actions(classes=[f"{tmp_path.as_posix()}/lost.py:Idle"]))
    ui.load(scene)
    ui.editor.layout.show(ui.editor.service(Problems))
    ui.settle()
    assert problems(ui) == ["Hero"]
    ui.move("Hero", "Problems")
    ui.drop(tmp_path / "found.py")
    assert (problems(ui), b"found.py:Idle" in engine_of(scene).to_bytes(f"{tmp_path.as_posix()}/a.scene.json")) == (
        [],
        True,
    )


def run(ui, *lines):
    for line in lines:
        ui.type(line)
        ui.press("Enter")


def output(ui):
    return [item.names[0] for item in ui.items if "Output" in item.window]


@pytest.fixture
def prompt(ui):
    ui.press("Ctrl+J")
    return ui


def test_an_entry_of_several_lines_is_one_undo_step(prompt):
    run(prompt, "for i in range(3):", "scene.create(f'기둥 {i}', position=(i, 0, 0))", "")
    assert names(prompt)[2:] == ["기둥 0", "기둥 1", "기둥 2"]
    run(prompt, "i * 21")
    assert (output(prompt)[-1], len(prompt.document.history.done)) == ("42", 1)
    prompt.menu("Edit", "Undo")
    assert names(prompt) == ["Camera", "Sun"]


def test_an_entry_that_fails_changes_nothing(prompt):
    run(prompt, "scene.create('A'); print('so far'); scene['Snu']")
    assert (names(prompt), prompt.document.history.done) == (["Camera", "Sun"], [])
    assert output(prompt)[-2] == "so far"
    assert "Did you mean 'Sun'" in output(prompt)[-1]
    for source, error in (("1 +* 2", "SyntaxError"), ("raise SystemExit", "SystemExit"), ("input()", "EOFError")):
        run(prompt, source)
        assert output(prompt)[-1].startswith(error)


def test_selection_is_read_and_assigned(prompt):
    run(prompt, "selection = [scene['Sun']]", "selection[0].position.x = 7", "selection.append(scene['Camera'])")
    assert (prompt.selected, prompt.scene["Sun"].position.x) == (["Sun", "Camera"], 7)


@pytest.mark.parametrize("start", ["scene.root.children[0]", 'scene["Extra"]'])
def test_completion_goes_on_after_an_index(prompt, start):
    prompt.scene.root.add_child(prompt.scene.create("Extra", position=(7, 0, 0)), index=0)
    prompt.type(f"int({start}.world_pos")
    prompt.press("Tab")
    run(prompt, ".x)")
    assert output(prompt)[-1] == "7"


def test_commands_share_a_key_only_where_a_tool_in_use_takes_it_over(ui):
    bindings = [
        (chord(keys), command.label)
        for part in (*ui.editor.services, ui.editor.layout)
        for command in part.commands()
        for keys in command.keys
        if keys not in getattr(part, "own_keys", ())
    ]
    bound = Counter(keys for keys, _ in bindings)
    assert len(bound) > 30
    assert [label for keys, label in bindings if bound[keys] > 1] == []


def test_completion_recall_and_shift_enter(prompt):
    prompt.type("scene.create_a")
    prompt.press("Tab")
    run(prompt, ")")
    prompt.press("Up Arrow", "Shift+Enter")
    run(prompt, "len(scene.root.children)")
    assert (names(prompt)[2:], output(prompt)[-1]) == (["Actor", "Actor 2"], "4")
