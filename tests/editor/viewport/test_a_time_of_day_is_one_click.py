import pytest

import greenroom as gr


def test_a_time_of_day_is_one_undo_step_with_the_sun_that_it_makes(ui, view):
    scene = gr.Scene()
    world = scene.create("World", gr.Environment())
    view.load(scene)
    ui.select(world)
    for time in ("Sunset", "Night"):
        ui.click("sky", "Inspector")
        ui.click(time)
    assert view.steps == ["Set the time to sunset", "Set the time to night"]
    assert (world.get(gr.Environment).sky, scene["Sun"].rotation.x) == ("sun", pytest.approx(28))
    ui.press("Ctrl+Z")
    assert scene["Sun"].rotation.x == pytest.approx(-3)
    ui.press("Ctrl+Z")
    assert (world.get(gr.Environment).sky, scene.find_all(component=gr.Light3D)) == ("painted", [])
