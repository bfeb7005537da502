import base64
import io
import re
import sys
from html.parser import HTMLParser

import numpy as np
import PIL.Image
import pytest
from jupyter_client import KernelManager

import greenroom as gr
from greenroom.render import notebook
from support.runs import observed


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.picture = set(), [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.picture = decoded(dict(attributes)["src"].removeprefix("data:image/png;base64,"))

    def handle_data(self, data):
        self.texts += [data] if data.strip() else []


def decoded(text):
    return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(text)))).astype(int)


@pytest.fixture(autouse=True)
def shared_renderer(monkeypatch, renderer):
    monkeypatch.setattr(notebook, "render", renderer.render)


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Runs code in a real kernel, and gives what it shows, by MIME type."""
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    manager = KernelManager(ip="127.0.0.1")
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=lambda each: messages.append(each["content"]), timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert [each for each in messages if "traceback" in each] == []
        shown = next((each["data"] for each in messages if "data" in each), {})
        return shown | {"printed": "".join(each.get("text", "") for each in messages)}

    try:
        client.start_channels()
        client.wait_for_ready(120)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_real_kernel_shows_scenes_and_frames_and_runs_a_cells_job(cell):
    shown = cell("import greenroom as gr\nscene = gr.Scene()\ncube = scene.create('Cube', gr.MeshRenderer())\nscene")
    page = Page(shown["text/html"])
    assert (page.texts, page.picture.shape) == (["1 object", "Scene", "Cube", "MeshRenderer"], (320, 480, 4))
    assert shown["text/plain"] == "<Scene 'Scene', 1 object>"
    shown = cell(
        "class Paint(gr.Script):\n"
        "    tint: str = '#000000'\n"
        "    def update(self, dt): self.object.get(gr.MeshRenderer).color = self.tint\n"
        "paint = cube.add(Paint())\n"
        "def job(renderer, tint):\n"
        "    paint.tint = tint\n"
        "    scene.step()\n"
        "    return renderer.render(scene, (30, 20), mode='unlit')\n"
        "list(gr.render_many(job, ['#ff0000', '#00ff00'], workers=1))[1]"
    )
    assert decoded(shown["image/png"])[10, 15].tolist() == [0, 255, 0, 255]
    assert "2/2" in shown["printed"]


def test_a_scene_with_no_camera_or_light_is_framed_and_lit():
    scene = gr.Scene()
    assert Page(scene._repr_html_()).texts == ["0 objects", "Scene"]
    scene.create("Far", gr.MeshRenderer(color="#ff0000"), position=(500, 0, 0))
    red, green, *_ = Page(scene._repr_html_()).picture[150, 220]
    assert red > 100 and red > 3 * green


def test_names_stay_text():
    scene, name = gr.Scene(), "<img src=x onerror=alert(1)><script>&amp; $a$"
    scene.create(name, active=False).create("상자")
    page = Page(scene._repr_html_())
    assert page.texts[2:] == [name, "inactive", "상자"]
    assert page.tags == {"div", "img", "span", "details", "summary", "bdi"}


def test_a_huge_scene_gives_a_short_page():
    scene = gr.Scene()
    deep = scene.root
    for _ in range(2000):
        deep = deep.create()
    for _ in range(98_000):
        scene.create()
    page = Page(scene._repr_html_())
    assert (page.texts[0], page.texts[-1]) == ("100,000 objects", "… 97,981 more")
    assert len(page.texts) < 50 and page.picture is not None
    for _ in range(10_000):
        scene.create(None, gr.MeshRenderer(mesh="builtin:sphere"))
    page = Page(scene._repr_html_())
    assert page.picture is None and re.match(r"No picture: [\d,]+ triangles.*gr\.render", page.texts[0])


def test_without_opengl_the_tree_shows_with_the_reason(monkeypatch):
    monkeypatch.setattr(notebook, "render", gr.render)
    monkeypatch.setattr("moderngl.create_context", lambda *_, **__: 1 / 0)
    scene = gr.Scene()
    scene.create("Cube", gr.MeshRenderer())
    page = Page(scene._repr_html_())
    assert page.texts[0].startswith("No picture: OpenGL 3.3 could not be started") and "Cube" in page.texts


def test_showing_runs_no_script(tmp_path):
    scene = gr.Scene()
    scene.create("Spy", gr.Camera(fov=50))
    scene.save(file := tmp_path / "level.scene.json")
    file.write_text(file.read_text().replace('"Camera":{"fov":50.0}', '"spy.py:Watch":{}'))
    (tmp_path / "spy.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert Page(gr.Scene.load(file)._repr_html_()).texts[-2:] == ["Spy", "Watch"]
    assert not (tmp_path / "ran").exists()


def test_showing_changes_no_run():
    shown, unseen = gr.Scene.load("sample:arena"), gr.Scene.load("sample:arena")
    for _ in range(2):
        assert Page(shown._repr_html_()).picture is not None
        for scene in (shown, unseen):
            scene.input.press("j")
            for _ in range(20):
                scene.step()
    assert observed(shown) == observed(unseen)
