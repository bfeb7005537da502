"""version_1_journal/ holds what a killed editor of format version 1 left behind. Never change it.

The journal has every kind of entry, and `recovered.scene.json` is what that editor would have saved.
"""

import shutil

import greenroom as gr
from greenroom.editor.model.journal import journal_folder
from greenroom.editor.model.recovery import leftovers, recover
from support.frozen import VERSION_1, copy_of_version_1, move_journal
from support.shuffled import look

FROZEN = VERSION_1.with_name("version_1_journal")


def test_every_gesture_comes_back(tmp_path):
    copy_of_version_1(tmp_path)
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    journal_folder().mkdir()
    move_journal(shutil.move(tmp_path / "level.journal", journal_folder()), tmp_path)
    (leftover,) = leftovers()
    document = recover(leftover)
    assert document.unsaved
    document.save()
    for scene in (document.scene, gr.Scene.load(document.path)):
        assert look(scene) == look(gr.Scene.load(tmp_path / "recovered.scene.json"))
        assert (scene["Lid"].parent.name, scene["Back gate"]["Left"]["Fly"].parent.name) == ("Eye", "Bulb")
        tiles = scene["Yard"]["Tiles"].get(gr.TileMap)
        assert [tiles.get_tile(*cell) for cell in ((0, 0), (1, 1), (2, 2), (-9, 2))] == [1, 0, 3, 6]
        assert scene["Yard"]["Hill"].get(gr.Landscape).height_at(8, 8) == 1
