"""Follows docs/tutorial.md in the real panels, and then wins the game. `tests/building` makes real builds."""

import shutil
from pathlib import Path

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.ui.panels.viewport.panel import Viewport
from greenroom.testing import click
from support.viewport import ViewportDriver

pytestmark = pytest.mark.no_views
DOCS = Path(__file__).parents[2] / "docs"


class Reader:
    def __init__(self, ui):
        self.ui, self.view = ui, ViewportDriver(ui)

    def find(self, label):
        """Scroll the inspector until the item is clear of its edges."""
        ui = self.ui
        for notches in (0, 40, *[-3] * 15):
            if notches:
                ui.move((1385, 400))
                ui.scroll(notches)
                ui.frames(2)
            if (found := ui.find_all(label, "Inspector")) and 100 < found[-1].box[1] < 800:
                return found[-1]
        raise AssertionError(f"The inspector has no {label!r} among {[each.names for each in ui.items]}.")

    def set(self, **fields):
        """Typing each number would take most of the test's time, so this only looks for the field, and assigns it."""
        (obj,) = self.ui.document.selection.objects
        for name, value in fields.items():
            self.find(f"{name}.x" if isinstance(value, tuple) else name)
            with self.ui.document.history.step(name):
                setattr(next(each for each in (obj, *obj.components) if hasattr(each, name)), name, value)
        self.ui.frames()

    def enter(self, label, value):
        self.ui.enter(self.find(label), str(value))

    def answer(self, text):
        self.ui.frames(2)
        self.ui.type(text)
        self.ui.press("Enter")
        self.ui.frames(2)

    def choose(self, label, text):
        self.ui.click(self.find(label))
        self.answer(text)

    def name(self, name):
        self.ui.press("F2")
        self.answer(name)

    def create(self, *menu, name="", **fields):
        self.ui.menu("Create", *menu)
        if name:
            self.name(name)
        self.set(**fields)


def build_the_level(ui, me):
    me.create("Solid", "Box", name="Ground", position=(0, -0.5, 0), size=(30, 1, 30), color="#7fa36b")
    # Only the drawing needs the viewport, whose pictures would take most of the test's time.
    ui.editor.layout.show(viewport := ui.editor.service(Viewport))
    ui.frames(4)
    at = me.view.at
    ui.press("B")
    ui.drag(at(-4, 0, -7), at(3, 0, 0))
    ui.click(at(3, 3, 0))
    me.name("Vault")
    me.set(position=(0, 2, -4), size=(8, 4, 8))
    ui.press("O", "Shift+B")
    ui.drag(at(-1, 0.05, 0), at(1, 2.5, 0))
    ui.press("W")
    ui.editor.layout.hide(viewport)

    me.create("Light", "Point light", position=(0, 3, -4), color="#ffb060")
    ui.click("Sky", "Hierarchy")
    ui.click(me.find("sky"))
    ui.click("Evening")
    me.create("Player", "Third person", position=(0, 0, 8))


def add_the_rules(ui, me, project):
    me.create("Solid", "Box", name="Door", position=(0, 1.5, -0.125), size=(3, 3, 0.2), color="#8a5a2b")
    me.create("Trigger")
    me.choose("do1", "Tween a field")
    me.choose("do1.target", "Door")
    me.choose("do1.field", "Position Y")
    me.enter("do1.value", -1.5)
    me.set(position=(0, 0, 0.5))

    me.create("Mesh", "Torus", name="Coin", position=(4, 1, 4), rotation=(90, 0, 0), scale=(0.6,) * 3, color="#ffc400")
    ui.press("Ctrl+K")
    me.answer("Reactions")
    me.choose("Add reaction", "Something enters")
    me.choose("do1", "Count a value")
    me.choose("do1.name", "coins")
    me.choose("Do more", "Destroy an object")
    shutil.copy(DOCS / "chime.wav", project)
    ui.until(lambda: ui.find_all("chime.wav", "Assets"))
    me.choose("Do more", "Play a sound file")
    file = me.find("do3.file")
    ui.drag(ui.find("chime.wav", "Assets"), file)

    ui.drag(ui.find("Coin", "Hierarchy"), (700, 760))
    ui.frames(2)
    ui.press("Enter")
    for x in (0, -4):
        ui.press("Ctrl+D")
        me.set(position=(x, 1, 4))
    me.create("Text", name="Score")
    me.enter("text", "Coins: {coins} of 3")

    ui.click("Trigger", "Hierarchy")
    ui.click(me.find("Reaction 1"))
    ui.click(me.find("Condition"))
    me.choose("if.name", "coins")
    me.enter("if.value", 3)
    me.choose("Do more", "Set a field")
    me.choose("do2.target", "Score")
    me.choose("do2.field", "Text")
    me.enter("do2.value", "You win!")


def walk(game, x, z):
    """Steer to a place as the camera looks, and say whether the player got there within three seconds."""
    player = game["Player"]
    for _ in range(90):
        way = glm.dvec3(x, player.position.y, z) - player.position
        if glm.length(way) < 0.25:
            return True
        way, right = glm.normalize(way), player["Player camera"].right
        game.input.set_axis("horizontal", glm.dot(way, right))
        game.input.set_axis("vertical", glm.cross(right, way).y)
        game.step(1 / 30)
    return False


def test_the_steps_make_a_game_that_can_be_won(ui, tmp_path, monkeypatch):
    # A new scene's sky, less the indirect light.
    monkeypatch.setattr("greenroom.editor.model.document.add_sky", lambda scene: scene.create("Sky", gr.Environment()))
    me, project = Reader(ui), tmp_path / "Vault"
    ui.menu("Help", "Start screen")
    ui.click("empty")
    me.answer("Vault")
    ui.until(lambda: ui.document.path)
    ui.settle()
    build_the_level(ui, me)
    add_the_rules(ui, me, project)
    me.create("UI", "Pause menu")
    me.create("UI", "Title menu")
    ui.click("Main menu heading", "Hierarchy")
    me.set(text="The Vault")
    ui.press("Ctrl+S")
    ui.menu("File", "Build…")
    ui.frames(2)
    assert Path(ui.field_text("Folder")).name == "Vault build"

    game = gr.Scene.load(project / "main.scene.json")
    assert game.problems == [] and not list(project.glob("*.py"))
    assert game["Title menu"]["Main menu heading"].require(gr.Text).text == "The Vault"
    score = game["Score"].require(gr.Text)
    click(game, game["Title menu"]["Play"])
    with gr.Mix(game) as mix:
        assert walk(game, 0, 4)
        assert mix.playing == ["chime.wav"] and score.shown == "Coins: 1 of 3"
    assert not walk(game, 0, -2), "the door is locked"
    assert walk(game, 4, 4) and walk(game, -4, 4) and score.shown == "Coins: 3 of 3"
    assert walk(game, 0, 2) and walk(game, 0, -2) and score.shown == "You win!"
