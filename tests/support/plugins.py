"""A project with plug-ins, open in the UI driver."""

import json
import textwrap

import greenroom as gr
from greenroom.editor.model.scripts import Trust

HEAD = (
    "import greenroom as gr\nfrom greenroom.editor import Tool\nfrom imgui_bundle import imgui\ndef register(plugin):\n"
)


def source(body):
    """A plug-in whose `register` has this body, the first line of which is line 5."""
    return HEAD + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"


def make_project(folder, files):
    """`files` gives the text of each plug-in by its path. Returns the scene, which is in a subfolder."""
    (folder / "levels").mkdir(parents=True, exist_ok=True)
    (folder / "greenroom.toml").write_text(f"plugins = {json.dumps(list(files), ensure_ascii=False)}\n", "utf-8")
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    scene = gr.Scene()
    scene.create("Cube", gr.MeshRenderer(), position=(0, 3, 0))
    scene.create("Lamp", gr.Light3D(), position=(0, 9, 0))
    scene.save(path := folder / "levels/one.scene.json")
    return path


def open_scene(ui, path):
    ui.open(path)
    ui.frames(2)


def run_plugin(ui, folder, text):
    """Open a trusted project with this one plug-in, and return its file."""
    scene = make_project(folder, {"tools/kit.py": text})
    Trust(ui.editor.settings).grant([str(folder.resolve())])
    open_scene(ui, scene)
    return folder / "tools/kit.py"


def save(ui, file, text):
    file.write_text(text, "utf-8")
    ui.editor.tell_services("poll")
    ui.frames(3)


def labels(ui, menu="Tools"):
    return [each.label for each in ui.editor.commands() if each.menu == menu and "plug-ins" not in each.label]


def steps(ui):
    return [step.label for step in ui.document.history.done]
