"""Random input to the whole editor, on a project that has every component."""

import json
import random
import re
from collections import Counter
from functools import partial

import typer
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.panels.assets.file_commands import FileCommands
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.panels.game import Game
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.panel import Viewport
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.services import building
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.play import Play
from greenroom.editor.ui.services.tabs import Tabs
from greenroom.engine import engine_of
from greenroom.player.gamepads import read_gamepads
from greenroom.render.indirect import layout
from support.frozen import copy_of_version_1, copy_of_version_2
from support.gamepads import FakeGlfw
from support.viewport import ViewportDriver

TEXTS = ["1", "-0", "0", "-3", "0.5", "1e300", "1e-320", "*=1e200", "+=2", "", " ", "a##b", "%s", "가", "t:", "nan"]

KEYS = [
    *"Enter,Escape,Escape,Tab,Up Arrow,Down Arrow,Left Arrow,Right Arrow,End,F2,Ctrl+Z,Ctrl+Y".split(","),  # noqa: SIM905
    *"BUGDIMTWER",
]


def _add_looks(scene):
    """The first frozen project is older than these. They are slow to draw, so only some runs have them."""
    environment = next(each for obj in (scene.root, *scene.walk()) if (each := obj.get(gr.Environment)))
    environment.sky, environment.indirect_light, environment.ambient_occlusion = "sun", True, True
    for name, keys in (("Glass", {"transmission": 1, "clearcoat": 1}), ("Toon", {"shader": "builtin:toon"})):
        path = scene.path.with_name(f"{name}.material.json")
        path.write_text(json.dumps({"format": "greenroom-material", "version": 1, **keys}))
        scene.create(name, gr.MeshRenderer(material=path), position=(len(name) * 2 - 9, 0.5, 1))
    scene["Toon"].add(gr.Uniforms(bands=2))
    scene.create("Mirror", gr.MeshRenderer(metallic=1, roughness=0), gr.ScreenEffect(shader="builtin:vignette"))


class Monkey:
    """An event is one that a window would send: a move, a press, a release, a turn of the wheel or a character."""

    def __init__(self, ui, monkeypatch, folder, seed):
        self.ui, self.view, self.chance = ui, ViewportDriver(ui), random.Random(seed)
        self.events, self.reached, self.refusals = 0, Counter(), Counter()
        self.edited = False
        self.folder = (folder := folder / "project").as_posix()
        self.path = (copy_of_version_1 if seed % 2 else copy_of_version_2)(folder).as_posix()
        self.scene = gr.Scene.load(self.path)
        self.scene._graph.id_source.seed(seed)
        if seed % 2:
            _add_looks(self.scene)
        self.first = engine_of(self.scene).to_bytes(self.path)
        ui.load(self.scene)
        self.document, self.tab = ui.document, ui.editor.tab
        self.keys = sorted({key for each in ui.editor.commands() for key in each.keys})
        self.pad = FakeGlfw()
        ui.editor.service(Game).read_gamepads = lambda: read_gamepads(self.pad)
        self._confine(monkeypatch)

    def _confine(self, monkeypatch):
        """It stays on its scene and in its folder, and starts no other program."""
        monkeypatch.setattr(typer, "launch", lambda *_, **__: 0)
        for name in ("once_settled", "new", "_write", "save_all"):
            monkeypatch.setattr(Files, name, lambda *_, **__: None)
        monkeypatch.setattr(building, "BackgroundBuild", lambda *_: None)
        for name, value in (("_ENOUGH_RAYS", 0), ("MOST_RAYS", 0), ("_SMALL_SCENE_NODES", 600)):
            monkeypatch.setattr(layout, name, value)
        monkeypatch.setenv("GREENROOM_CACHE", f"{self.folder}-cache")
        open_file = Files.open
        monkeypatch.setattr(Files, "open", lambda files, to: to.startswith(self.folder) and open_file(files, to))
        for name in ("_move", "copy_to", "_delete", "_show"):
            monkeypatch.setattr(FileCommands, name, lambda *_: None)
        go_to = AssetBrowser.go_to
        monkeypatch.setattr(AssetBrowser, "go_to", lambda panel, to: to.startswith(self.folder) and go_to(panel, to))
        for name in ("add_mouse_pos_event", "add_mouse_button_event", "add_mouse_wheel_event", "add_key_event"):
            monkeypatch.setattr(imgui.IO, name, self._counted(getattr(imgui.IO, name)))

    def _counted(self, send):
        def counted(*arguments):
            self.events += 1
            send(*arguments)

        return counted

    def run(self, events):
        """Gives the failures, which are the messages with a traceback. A refused edit has a message and none."""
        editor, failures = self.ui.editor, []
        # Every registered tool and panel has a turn first.
        tour = [partial(self._use_a_tool, each) for each in editor.parts(Tool)]
        tour += [partial(self._work_in_a_panel, each, 1) for each in editor.parts(Panel)]
        while (tour or self.events < events) and not failures:
            if tour:
                editor.dialogs.clear()
            (tour.pop(0) if tour else self._act)()
            editor.tell_services("poll")
            editor.dialogs[:] = [each for each in editor.dialogs if not isinstance(each, FileDialog)]
            self.reached["Play" if editor.playing else "prefab" if editor.tab is not self.tab else "editing"] += 1
            self.edited |= bool(self.document.history.done)
            errors = self.ui.take_errors()
            failures = [text for text in errors if "Traceback" in text]
            self.refusals.update(text for text in errors if "Traceback" not in text)
        return failures

    def undo_everything(self):
        """Gives the file as it would then be saved."""
        self.ui.lose_focus()
        self.ui.editor.dialogs.clear()
        self.ui.editor.service(Play).closing()
        self.ui.editor.service(Tabs).select(self.tab)
        assert self.ui.editor.document is self.document
        self.document.history.commit()
        while self.document.history.done:
            self.reached["undone"] += 1
            self.document.undo()
        return engine_of(self.scene).to_bytes(self.path)

    def _act(self):
        ui, chance = self.ui, self.chance
        modifier = chance.choice(["", "", "", "", "", "Ctrl", "Shift", "Alt"])
        match chance.randrange(30):
            case 0 | 1:
                ui.drag(self._item(), chance.choice([self._item, self._in_view])(), steps=2)
            case 2 | 3 | 4:
                button = chance.choice([0, 0, 0, 0, 1, 2])
                ui.drag(self._handle(), self._in_view(), keys=modifier, button=button, steps=2, release=False)
                chance.choice([ui.lose_focus, lambda: ui.press("Escape"), lambda: ui.scroll(3), *[ui.frames] * 7])()
                ui.button(False, button)
                ui.hold(modifier, False)
            case 5 | 6:
                ui.press(chance.choice(KEYS))
            case 7 | 8:
                ui.press(chance.choice(self.keys))
            case 9 | 10:
                ui.type(text := chance.choice(TEXTS))
                self.events += len(text)
                ui.press(chance.choice(["Enter", "Tab"]))
            case 11:
                ui.click(chance.choice([self._item, self._in_view])(), button=1)
            case 12:
                ui.move(self._item())
                ui.scroll(chance.choice([-9, -3, 3, 9]))
            case 13 | 14:
                self._turn_to_something_else()
            case 15 | 16 | 17 | 18:
                self._edit_a_field()
            case 19 | 21:
                self._use_a_tool()
            case 20:
                ui.picture()
            case 22 | 23:
                self._work_in_a_panel()
            case 24:
                self._play_with_a_gamepad()
            case _:
                ui.click(self._item(), keys=modifier, count=chance.choice([1, 1, 1, 1, 2]))

    def _turn_to_something_else(self):
        """Chance alone seldom leaves Play or a prefab, reopens a panel, or selects what a tool needs."""
        editor, chance = self.ui.editor, self.chance
        editor.layout.show(chance.choice([each for each in editor.services if hasattr(each, "dock")]))
        if chance.random() < 0.7:
            editor.layout.show(editor.service(Viewport))
        if editor.playing:
            self.ui.press("F8")
        elif not editor.dialogs:
            editor.service(Tabs).select(self.tab)
        if objects := [obj for obj in self.ui.scene.walk() if obj.components]:
            self.ui.select(chance.choice(objects))

    def _edit_a_field(self):
        ui, chance = self.ui, self.chance
        if items := [each for each in ui.items if "Inspector" in each.window and not each.kind.startswith("text")]:
            item = chance.choice(items)
            if item.kind.startswith(("drag", "input")):
                ui.enter(item, text := chance.choice(TEXTS))
                self.events += len(text)
            else:
                ui.click(item)

    def _use_a_tool(self, tool=None):
        ui, chance = self.ui, self.chance
        tool = tool or chance.choice(ui.editor.parts(Tool))
        if objects := [obj for obj in ui.scene.walk() if obj.get(tool.needs or gr.Component)]:
            ui.editor.layout.show(ui.editor.service(Viewport))
            ui.select(chance.choice(objects))
            ui.move(self._in_view())
            ui.press("Escape", "F")
            ui.editor.service(Bar).choose(tool)
            self.view.glide()
            ui.press(*chance.sample(tool.own_keys, bool(tool.own_keys)))
            ui.drag(self._handle(), self._in_view(), steps=2)

    def _work_in_a_panel(self, panel=None, turns=5):
        """Dope sheets and canvases have no items, so it also aims at any point of the panel."""
        ui, chance = self.ui, self.chance
        ui.editor.layout.show(panel := panel or chance.choice(ui.editor.parts(Panel)))
        family = {"Timeline": gr.Timeline, "Tiles": gr.TileMap, "UI": gr.Button}.get(panel.title, gr.Component)
        if objects := [obj for obj in ui.scene.walk() if obj.get(family)]:
            ui.select(chance.choice(objects))
        ui.frames()
        for _ in range(turns):
            window = imgui.internal.find_window_by_name(f"###{panel.title}")
            low, high = window.rect().min, window.rect().max
            start, end = ((chance.uniform(low.x, high.x), chance.uniform(low.y + 30, high.y)) for _ in "ab")
            items = [each for each in ui.items if panel.title in each.window]
            self.reached[f"panel {panel.title}"] += 1
            if items and chance.random() < 0.6:
                ui.click(chance.choice(items), count=chance.choice([1, 1, 2]))
            else:
                ui.drag(start, end, steps=2, button=chance.choice([0, 0, 0, 1]))

    def _play_with_a_gamepad(self):
        ui, chance = self.ui, self.chance
        if not (ui.editor.playing or ui.editor.dialogs):
            ui.press("F5")
            if ui.find_all("Trust and run"):
                ui.click("Trust and run")
        for _ in range(4):
            self.pad.hold(chance.choice(["a", "b", "start", "up", "right"]), left_x=chance.uniform(-1, 1))
            self.events += 2
            ui.frames(2)
        self.pad.pads.clear()

    def _item(self):
        items = self.ui.items
        on_top = [each for each in items if re.search("Popup|Menu_|Combo|dialog", each.window)]
        items = on_top if on_top and self.chance.random() < 0.85 else items
        # A long panel gets more turns than a short one, but not all of them.
        sizes = Counter(each.window for each in items)
        [item] = self.chance.choices(items, [sizes[each.window] ** -0.5 for each in items])
        self.reached[re.search("[A-Za-z]+", item.window.split("/")[0].split("#")[-1])[0]] += 1
        return item.at(self.chance.random(), self.chance.random())

    def _in_view(self):
        lens = self.view.stage.lens
        return lens.corner + lens.size * (self.chance.uniform(0.03, 0.97), self.chance.uniform(0.03, 0.97))

    def _handle(self):
        handles = [place for place in self.view.handles.values() if self.view.stage.lens.shows(place, -10)]
        self.reached[f"tool {self.ui.editor.service(Bar).tool.name}"] += 1
        return self.chance.choice(handles) if handles and self.chance.random() < 0.6 else self._in_view()
