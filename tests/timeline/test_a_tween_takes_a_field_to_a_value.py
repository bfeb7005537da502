import pytest

import greenroom as gr
from support.runs import run_steps


def test_it_arrives_exactly_on_time_and_says_so_once():
    scene, heard = gr.Scene(), []
    lamp = scene.create("Lamp", light := gr.Light3D(intensity=2), position=(1, 0, 0))
    tween = scene.tween(lamp, "position", (1, 0.3, 0), seconds=1).on_end(lambda: heard.append(lamp.position.y))
    scene.tween(light, "intensity", 6, seconds=1, ease="ease_in")
    run_steps(scene, 30)
    assert (*lamp.position, light.intensity) == pytest.approx((1, 0.15, 0, 3))
    run_steps(scene, 29)
    assert (tween.playing, heard) == (True, [])
    run_steps(scene, 1)
    assert (tween.playing, light.intensity) == (False, 6)
    lamp.position.y = 9
    run_steps(scene, 2)
    assert (heard, lamp.position.y) == ([0.3], 9)


def test_a_new_tween_replaces_the_old_and_cancel_stops_one():
    scene, heard = gr.Scene(), []
    box = scene.create()
    scene.tween(box, "position.x", 60).on_end(lambda: heard.append("replaced"))
    rising = scene.tween(box, "position.y", 60).on_end(lambda: heard.append("cancelled"))
    run_steps(scene, 10)
    scene.tween(box, "position.x", 0, seconds=2)
    rising.cancel()
    run_steps(scene, 60)
    assert (tuple(box.position), heard) == (pytest.approx((5, 10, 0)), [])
    scene.tween(box, "position", (1, 2, 3), seconds=0)
    assert tuple(box.position) == (1, 2, 3)
    run_steps(scene, 5)
    assert tuple(box.position) == (1, 2, 3)


def test_it_follows_game_time_and_ends_with_its_object():
    scene, heard = gr.Scene(), []
    box, doomed = scene.create(), scene.create(None, gr.Light3D())
    scene.tween(box, "position.x", 60)
    for field in ("position.x", "Light3D.intensity"):
        scene.tween(doomed, field, 60, seconds=0.1).on_end(lambda: heard.append(1))
    scene.time_scale = 0.5
    run_steps(scene, 2)
    doomed.destroy()
    run_steps(scene, 1)
    newcomer = scene.create()
    run_steps(scene, 17)
    scene.paused = True
    run_steps(scene, 20)
    assert (box.position.x, newcomer.position.x, heard) == (pytest.approx(10), 0, [])


def test_chains_of_tweens_take_no_more_room_and_leave_a_long_one_alone():
    scene = gr.Scene()
    slow, boxes = scene.create(), [scene.create() for _ in range(20)]
    system = scene.tween(slow, "position.x", 120, seconds=2).__greenroom__.system

    def hop(box):
        scene.tween(box, "position.x", box.position.x + 1, seconds=1 / 60).on_end(lambda: hop(box))

    for box in boxes:
        hop(box)
    run_steps(scene, 60)
    assert [obj.position.x for obj in (slow, *boxes)] == pytest.approx([60] * 21)
    assert len(system._states) < 300


def test_a_tweened_instance_is_saved_where_it_stands(tmp_path):
    prefab, scene = gr.Scene(), gr.Scene()
    prefab.create("Lamp", gr.Light3D())
    prefab.save(tmp_path / "lamp.scene.json")
    lamp = scene.instantiate(prefab.path, "Post")["Lamp"]
    scene.tween(lamp, "rotation.y", 40, seconds=0.05)
    scene.tween(lamp, "Light3D.intensity", 9, seconds=0.05)
    run_steps(scene, 3)
    scene.save(tmp_path / "a.scene.json")
    lamp = gr.Scene.load(scene.path)["Post"]["Lamp"]
    assert (lamp.rotation.y, lamp.get(gr.Light3D).intensity) == (40, 9)


def test_bad_arguments_are_refused():
    scene = gr.Scene()
    box = scene.create()
    for arguments, message in [
        ((box, "postion", (0, 0, 0)), "position"),
        ((box, "position.x", 1, -1), "at least 0"),
        ((box, "position.x", 1, 1, "fast"), "ease must be"),
        ((gr.Scene().create(), "position.x", 1), "another scene"),
        (("Box", "position.x", 1), "takes a GameObject"),
    ]:
        with pytest.raises(gr.GreenroomError, match=message):
            scene.tween(*arguments)
