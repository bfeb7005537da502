import tomllib

import pytest

import greenroom as gr
from greenroom.editor.model.project_settings import ProjectSettings
from greenroom.editor.ui.panels.game import Game
from greenroom.editor.ui.services.play import Play
from greenroom.player.gamepads import read_gamepads
from support.gamepads import FakeGlfw

TYPED = """# My game
name = "Quest"  # working title

[input]
jump = [
    "space",  # the classic
    "spcae",
]

[mine]
x = 1
"""


@pytest.fixture
def pad(ui, tmp_path):
    (tmp_path / "greenroom.toml").write_text(TYPED)
    scene = gr.Scene()
    scene.root.add(gr.Reactions()).add({"type": "key", "button": "pad_y"}, "save")
    scene.save(tmp_path / "main.scene.json")
    ui.load(scene)
    glfw = FakeGlfw()
    ui.editor.service(Game).read_gamepads = lambda: read_gamepads(glfw)
    return glfw


def test_keys_and_pad_buttons_are_bound_by_pressing_them_and_undone(ui, pad, tmp_path):
    file = tmp_path / "greenroom.toml"
    ui.menu("File", "Project settings…")
    ui.frames(2)
    assert ui.shows("Did you mean 'space'")
    ui.click("Remove spcae")
    ui.click("Bind jump")
    ui.press("Escape")
    ui.click("Bind look down")
    ui.click("Choose from a list")
    ui.type("pad2_guide")
    ui.press("Enter")
    ui.frames(3)
    ui.click("Bind look up")
    pad.hold(left_y=-1)
    ui.frames(4)
    ui.enter("Name", "Zoë's ## quest")
    values = tomllib.loads(text := file.read_text("utf-8"))
    assert values["input"]["jump"] == ["space", "escape"] and values["name"] == "Zoë's ## quest"
    assert values["input"]["look"]["up"] == ["pad_right_stick_up", "pad_left_stick_up"]
    assert values["input"]["look"]["down"] == ["pad_right_stick_down", "pad2_guide"]
    assert all(each in text for each in ("# My game", "# working title", "# the classic"))
    ui.press(*["Ctrl+Z"] * 5)
    assert file.read_text("utf-8") == TYPED
    ui.press("Ctrl+Shift+Z")
    assert "spcae" not in file.read_text("utf-8")


def test_the_users_of_a_binding_follow_its_new_name_and_back(ui, tmp_path):
    (tmp_path / "greenroom.toml").write_text('[input]\nduck = ["c"]\n')
    (tmp_path / "hero.py").write_text('held = keys.held("duck")\n')
    prefab, closed, level = gr.Scene(), gr.Scene(), gr.Scene()
    prefab.create("Body", gr.PlayerController(drop_key="duck"), gr.Text(text="duck"))
    prefab.save(tmp_path / "hero.scene.json")
    closed.instantiate(prefab.path)["Body"].get(gr.PlayerController).run_key = "duck"
    closed.root.add(gr.Reactions()).add({"type": "key", "button": "duck"}, {"type": "count", "name": "duck"})
    closed.save(tmp_path / "levels/two.scene.json")
    level.instantiate(prefab.path, "Hero")
    level.save(tmp_path / "main.scene.json")
    ui.load(level)
    with ui.document.history.step("Add"):
        level.root.add(gr.Reactions()).add({"type": "key", "button": "duck"}, "quit")
    before = [each.path.read_bytes() for each in (prefab, closed)]

    def names():
        other = gr.Scene.load(closed.path)
        players = [
            each.find_all(component=gr.PlayerController)[0].get(gr.PlayerController) for each in (ui.scene, other)
        ]
        rows = [each.root.get(gr.Reactions).rows[0] for each in (ui.scene, other)]
        assert rows[1]["do"][0]["name"] == ui.scene["Hero"]["Body"].get(gr.Text).text == "duck"
        return {*(each.drop_key for each in players), players[1].run_key, *(each["when"]["button"] for each in rows)}

    ui.menu("File", "Project settings…")
    ui.frames(2)
    ui.move("Bind jump")
    ui.scroll(-30)
    ui.frames(3)
    ui.click("Rename duck")
    ui.frames(2)
    ui.type("se baisser é")
    ui.press("Enter")
    ui.frames(2)
    assert names() == {"se baisser é"} and "hero.py, line 1" in ui.messages("warning")[0]
    assert not ui.document.graph.instances[ui.scene["Hero"].id].overrides
    ui.click("Undo", "Project settings")
    assert names() == {"duck"} and [each.path.read_bytes() for each in (prefab, closed)] == before
    ui.click("Redo", "Project settings")
    assert names() == {"se baisser é"}


def test_a_rename_that_its_users_cannot_follow_changes_nothing(tmp_path):
    def refuse(*_):
        raise gr.GreenroomError("A scene is read-only.")

    (file := tmp_path / "greenroom.toml").write_text(typed := '[input]\nduck = ["c"]\n')
    with pytest.raises(gr.GreenroomError, match="read-only"):
        (settings := ProjectSettings(tmp_path.as_posix(), refuse)).rename("duck", "crouch")
    assert file.read_text("utf-8") == typed and "duck" in settings.bindings.own and not settings.can_undo


def test_play_reads_pads_rewinds_them_and_keeps_its_saves_in_memory(ui, pad):
    pad.hold(left_x=1)
    ui.press("F5")
    ui.frames(6)
    play = ui.editor.service(Play)
    early = play.tape.now
    pad.hold("y")
    ui.frames(4)
    assert ui.scene.state == {"has_save": True} and ui.scene.input.axis("horizontal") == 0
    play.seek(early)
    ui.frames(2)
    assert ui.scene.state == {} and ui.scene.input.axis("horizontal") == 1
    ui.press("F5")
    ui.frames(4)
    assert ui.scene.state == {"has_save": True} and ui.scene.input.axis("horizontal") == 0
    pad.hold()
    ui.press("F8", "F5")
    assert ui.scene.state == {"has_save": True}
    ui.press("F8")
    ui.menu("Play", "Forget saved games")
    ui.press("F5")
    assert ui.scene.state == {}


@pytest.mark.parametrize(
    "typed",
    [
        "",
        'input.run = ["r"]\nname = "A"',
        'input = { run = ["r"] }',
        '[input.look]\nup = ["i"]\n[mine]\n[input]\nrun = "r"',
    ],
)
def test_every_way_to_write_the_table_can_be_edited(tmp_path, typed):
    (tmp_path / "greenroom.toml").write_text(typed)
    settings = ProjectSettings(str(tmp_path))
    settings.bind("move", "up", "k")
    settings.bind("jump", "buttons", "j")
    settings.bind("run", "buttons", "t")
    settings.set("icon", "a.png")
    table = settings.bindings.table
    assert (table["move"]["up"][-1], table["jump"]["buttons"][-1], table["run"]["buttons"][-1]) == ("k", "j", "t")
    assert settings.values["icon"] == "a.png" and settings.values.get("name", "A") == "A" and not settings.fault


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edits_keep_the_files_form_and_never_undo_over_another_programs(tmp_path, encoding):
    file = tmp_path / "greenroom.toml"
    file.write_bytes(TYPED.replace("\n", "\r\n").encode(encoding))
    settings = ProjectSettings(str(tmp_path))
    settings.add("vector", "aim")
    settings.add("axis", "steer wheel")
    settings.bind("steer wheel", "negative", "q")
    settings.rename("steer wheel", "turn")
    settings.remove("aim")
    settings.set("icon", "a.png")
    text = file.read_bytes().decode(encoding)
    assert text.count("\n") == text.count("\r\n") and tomllib.loads(text) == {
        "name": "Quest",
        "icon": "a.png",
        "input": {"jump": ["space", "spcae"], "turn": {"negative": ["q"], "positive": []}},
        "mine": {"x": 1},
    }
    file.write_text("name = [")
    settings.undo()
    with pytest.raises(gr.GreenroomError, match="not TOML"):
        settings.set("name", "Other")
    assert file.read_text("utf-8") == "name = [" and "not TOML" in settings.fault
