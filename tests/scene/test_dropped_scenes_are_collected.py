"""Loading a large scene hides its objects from the young collections. They must still be freed."""

import gc
import weakref

import greenroom as gr
from greenroom.core import collector


def test_large_scenes_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(collector, "_MANY", 100)
    monkeypatch.setattr(collector, "_MOST_UNSCANNED", 5000)
    scene = gr.Scene()
    for _ in range(500):
        scene.create(None, gr.MeshRenderer())
    scene.save(path := tmp_path / "a.scene.json")
    gc.collect()
    loaded = [weakref.ref(gr.Scene.load(path)) for _ in range(60)]
    assert sum(each() is not None for each in loaded) < 25


def test_what_the_program_froze_stays_frozen(monkeypatch):
    monkeypatch.setattr(collector, "_MANY", 0)
    gc.collect()
    gc.freeze()
    try:
        with collector.collector_paused():
            pass
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()
