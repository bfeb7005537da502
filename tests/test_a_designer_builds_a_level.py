"""From an empty editor to a level that plays, renders and is asserted on."""

import signal

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.corpus import CORPUS, needs_corpus

KIT = CORPUS / "kit" / "mini-arena"


@needs_corpus
def test_models_are_dropped_arranged_saved_played_and_rendered(ui, cli, tmp_path):
    from support.viewport import ViewportDriver

    view = ViewportDriver(ui)
    view.look()
    ui.move(view.at(0, 0, 0))
    ui.drop(KIT / "column.glb")
    ui.enter("position.x", "0")
    ui.enter("position.z", "0")
    view.slide("Move X", (2.1, 0, 0), keys="Ctrl")
    ui.enter("rotation.y", "90")

    ui.move(view.at(-2, 0, 0))
    ui.drop(KIT / "trophy.glb")
    ui.drag("trophy", "column", "Hierarchy")
    for axis, value in zip("xyz", ("0", "1", "0.25"), strict=True):
        ui.enter(f"position.{axis}", value)

    # The second row of that name is the model's own node.
    ui.click(ui.find_all("column", "Hierarchy")[0])
    ui.press("Delete")
    assert "column" not in ui.scene
    ui.press("Ctrl+Z", "Ctrl+S", "Ctrl+A")
    ui.type("arena")
    ui.press("Enter")
    assert not ui.document.unsaved

    file = tmp_path / "arena.scene.json"
    scene = gr.Scene.load(file)
    assert tuple(scene["column"]["trophy"].world_position) == pytest.approx((2.25, 1, 0))
    assert cli("check", file).code == cli("play", file, "--headless", "--frames", 3).code == 0

    assert cli("render", file, "-o", tmp_path / "arena.png", "--size", "320x240", "--quality", "low").code == 0
    written = np.asarray(PIL.Image.open(tmp_path / "arena.png").convert("RGB")).astype(int)
    # The new scene's camera is at (0, 3, 8), tilted down by 15°, and sees 60° from top to bottom.
    x, y, z = np.subtract((2, 0.5, 0), (0, 3, 8))
    cos, sin, focal = np.cos(np.radians(15)), np.sin(np.radians(15)), 120 / np.tan(np.radians(30))
    depth = -z * cos - y * sin
    red, _, blue = written[round(120 - focal * (y * cos - z * sin) / depth), round(160 + focal * x / depth)]
    assert red > blue + 30, "the column is terracotta, and the ground behind it grey"


def test_the_real_window_edits_saves_and_quits(xvfb, tmp_path):
    scene = gr.Scene()
    scene.create("Crate", gr.MeshRenderer(color="#ff0000"), scale=(3, 3, 3))
    gr.Scene().save(tmp_path / "ball.scene.json")
    scene.save(tmp_path / "level.scene.json")
    editor = xvfb.launch(scene.path, title="level.scene.json - Greenroom")

    def crate_pixels():
        pixels = xvfb.picture().astype(int)
        found = np.argwhere((pixels[..., 0] > 120) & (pixels[..., 1:].max(axis=2) < 60))
        return found.tolist() if len(found) > 2000 else None

    y, x = np.median(xvfb.until(crate_pixels), axis=0)
    xvfb.click(x, y)
    xvfb.press("ctrl+d")
    xvfb.until(lambda: "*" in xvfb.title())
    # As if one frame took seconds: a new name, and a drag from the Assets panel's first tile, are read at once.
    editor.send_signal(signal.SIGSTOP)
    xvfb.press("F2", "b", "o", "x", "Return")
    xvfb.move(238, 760)
    xvfb.xdotool("mousedown", 1, "mousemove", "--window", xvfb.window, round(x), round(y), "mouseup", 1)
    editor.send_signal(signal.SIGCONT)
    xvfb.until(lambda: xvfb.press("ctrl+s") or "ball" in gr.Scene.load(scene.path), 30)
    xvfb.until(lambda: "*" not in xvfb.title())
    xvfb.press("ctrl+q")
    assert editor.communicate(timeout=60) == ("", None)
    assert editor.returncode == 0
    assert [obj.name for obj in gr.Scene.load(scene.path).walk()] == ["Crate", "box", "ball"]
