import threading

import pytest

import greenroom as gr
from greenroom.assets.image import Image
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.importing import Importing
from greenroom.editor.ui.services.jobs import Jobs
from support.models import full_model


@pytest.mark.parametrize("way", ["import", "open the model", "open a scene"])
def test_frames_go_on_and_progress_shows_while_a_texture_is_decoded(ui, tmp_path, monkeypatch, way):
    path = full_model(tmp_path / "full.gltf").write()
    if way == "open a scene":
        gr.Scene.load(path).save(path := tmp_path / "level.scene.json")
    decode, threads, go_on = Image._decode, [], threading.Event()

    def slow(image):
        threads.append(threading.current_thread())
        assert go_on.wait(20)
        return decode(image)

    monkeypatch.setattr(Image, "_decode", slow)
    files = ui.editor.service(Files)
    ui.editor.service(Importing).place([path.as_posix()]) if way == "import" else files.open(path.as_posix())
    ui.until(lambda: threads)
    ui.frames(3)
    (job,) = ui.editor.service(Jobs).running
    assert 0 < job.share < 1 and ui.shows(path.name)
    go_on.set()
    ui.settle()
    assert ui.scene.stats().triangles == 3
    assert len(threads) == 1 and threads[0] is not threading.current_thread()


def test_export_writes_the_scene_and_lists_what_is_left_out(ui, tmp_path):
    ui.scene.create("Crate", gr.MeshRenderer(), gr.Collider3D(), position=(1, 2, 3))
    ui.menu("File", "Export…")
    ui.press("Enter")
    ui.until(lambda: ui.find_all("OK"))
    ui.frames(2)  # A dialog finds its size and place in its first frames.
    assert tuple(gr.Scene.load(tmp_path / "Untitled.glb")["Crate"].position) == (1, 2, 3)
    assert ui.shows("The component Collider3D (Crate)")
    ui.click("OK")
    assert not ui.editor.dialogs and ui.document.path is None
