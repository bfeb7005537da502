"""A project of 10,000 files: starting the editor in it, searching it, and scrolling through the results."""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import PIL.Image
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.model.projects import create_project
from greenroom.editor.model.scripts import script_keys
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.services.project import ProjectFiles

from ..editing import editor_at_1080p
from ..harness import Row, best_ms, budget, median_cpu_ms

FILES = 10_000
_SCRIPT = (
    "import greenroom as gr\n\n\nclass Part{}(gr.Script):\n" + "    def update(self, dt):\n        self.x = dt\n" * 40
)
_START = """
import os, sys, time
from imgui_bundle import imgui
from greenroom.editor.cli.arguments import scene_for
from greenroom.editor.model.document import Document
from greenroom.editor.ui.editor import Editor
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.render.gl_context import headless_context

with (ctx := headless_context()):
    editor = Editor(ctx)
    imgui.get_io().display_size = imgui.ImVec2(1500, 900)
    editor.service(Files).show(Document.open(scene_for(sys.argv[1])))
    for _ in range(3):
        editor.frame()
    editor.painter.paint(ctx.simple_framebuffer((1500, 900)))
    ctx.finish()
    print(len(editor.service(ProjectFiles).files(())), time.time(), time.process_time(), flush=True)
    editor.release()
"""


def fill(top):
    """Pictures and 200 scripts, in 1,000 folders."""
    PIL.Image.new("RGB", (8, 8), "teal").save(picture := io.BytesIO(), "PNG")
    for index in range(FILES):
        (folder := top / f"kit {index % 40}" / f"set {index % 1000}").mkdir(parents=True, exist_ok=True)
        if index % 50:
            (folder / f"part {index}.png").write_bytes(picture.getvalue())
        else:
            (folder / f"part_{index}.py").write_text(_SCRIPT.format(index))


def start_seconds(top, least):
    """The time on the clock, and the CPU time of all threads."""

    def once():
        start = time.time()
        output = subprocess.run([sys.executable, "-I", "-c", _START, top], check=True, stdout=subprocess.PIPE).stdout
        count, end, cpu = map(float, output.split()[-3:])
        assert count >= least, count
        return end - start, cpu

    return tuple(map(min, zip(*(once() for _ in range(4)), strict=True)))


def in_the_panel(editor, top):
    editor.replace_document(Document.open(f"{top}/main.scene.json"))
    panel, project = editor.service(AssetBrowser), editor.service(ProjectFiles)
    for _ in range(4):
        editor.frame()
    for text, count in (("part 9999", 1), ("part", FILES)):
        took = best_ms(lambda text=text: (panel.search(text), editor.frame()), 3, lambda: panel.search(""))
        assert len(panel.selection.listed) == count, len(panel.selection.listed)
        yield budget(f"Search 10,000 files for `{text}`, and lay out the results", took, 200)
    panel.selection.set(panel.selection.listed)
    tiles = next(each for each in editor.imgui_context.windows if "Tiles" in each.name)

    def scroll(index):
        imgui.internal.set_scroll_y(tiles, index * 40)
        editor.frame()

    yield budget("Panels, scrolling through 10,000 selected results", median_cpu_ms(scroll, 100), 4)
    assert tiles.scroll.y > 3000, tiles.scroll.y

    def list_scripts():
        assert len(script_keys(project.files((".py",)))) == 201

    first = best_ms(list_scripts, 1)
    yield Row("List the classes of 200 scripts again", best_ms(list_scripts), "the first time", first)


def measure():
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, GREENROOM_HOME=home):
        create_project(top := f"{Path(home).resolve().as_posix()}/game")
        empty, empty_cpu = start_seconds(top, 1)
        fill(Path(top))
        full, full_cpu = start_seconds(top, FILES)
        rows = [
            budget("From starting Python to the editor's first picture, 10,000 files indexed", full, 2, "s"),
            Row("The same", full, "a new project", empty, unit="s"),
            Row("The same, as CPU time", full_cpu, "a new project", empty_cpu, unit="s"),
        ]
        with editor_at_1080p(views=False) as (editor, _):
            return [*rows, *in_the_panel(editor, top)]
