import pytest

import greenroom as gr


@pytest.mark.parametrize("gone", ["lamp.scene.json", "room.scene.json"])
def test_instantiating_while_a_file_is_away_leaves_existing_instances_whole(gone, tmp_path):
    lamp, room, scene = gr.Scene(), gr.Scene(), gr.Scene()
    lamp.create("Bulb")
    lamp.save(tmp_path / "lamp.scene.json")
    room.instantiate(lamp.path, "Lamp")
    room.save(tmp_path / "room.scene.json")
    bulb = scene.instantiate(room.path)["Lamp"]["Bulb"]
    (tmp_path / gone).unlink()
    if gone == "room.scene.json":
        with pytest.raises(FileNotFoundError):
            scene.instantiate(room.path)
    else:
        assert not scene.instantiate(room.path)["Lamp"].children
    assert bulb.alive
