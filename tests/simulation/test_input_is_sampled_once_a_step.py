import pytest
from pyglm import glm

import greenroom as gr
from greenroom.spatial.view import View


@pytest.fixture
def scene():
    return gr.Scene()


def state(scene, name):
    scene.step()
    return [word for word in ("held", "pressed", "released") if getattr(scene.input, word)(name)]


def test_a_key_is_pressed_for_one_step_and_held_until_it_is_released(scene):
    scene.input.press("Space")
    assert state(scene, "space") == ["held", "pressed"]
    scene.input.press("space")
    assert state(scene, "space") == ["held"]
    scene.input.release("space")
    assert state(scene, "space") == ["released"]
    assert state(scene, "space") == []


def test_a_tap_between_two_steps_is_not_lost(scene):
    scene.input.tap("mouse_left")
    assert state(scene, "mouse_left") == ["held", "pressed", "released"]
    assert state(scene, "mouse_left") == []


def test_a_bound_name_follows_any_of_its_buttons(scene):
    scene.input.bind("run", "r", "shift")
    scene.input.press("right_shift")
    assert state(scene, "run") == ["held", "pressed"]
    scene.input.release("run")
    assert state(scene, "shift") == ["released"]


def test_an_axis_follows_its_keys_unless_it_is_set(scene):
    values = []
    for call, *arguments in [("press", "a"), ("press", "right"), ("release", "a"), ("set_axis", "horizontal", -0.25)]:
        getattr(scene.input, call)(*arguments)
        scene.step()
        values.append(scene.input.axis("horizontal"))
    scene.input.set_axis("horizontal", 0)
    scene.input.bind_axis("turn", "right", ["q", "e"])
    scene.step()
    assert [*values, scene.input.axis("horizontal"), scene.input.axis("turn")] == [-1, 0, 1, -0.25, 1, -1]


def test_mouse_motion_and_the_wheel_add_up_over_one_step(scene):
    given = scene.input
    given.move_mouse(10, 10)
    scene.step()
    for x in (20, 35):
        given.move_mouse(x, 5)
        given.scroll(1)
    scene.step()
    assert (tuple(given.mouse_position), tuple(given.mouse_motion), given.wheel) == ((35, 5), (25, -5), 2)
    scene.step()
    assert (tuple(given.mouse_position), tuple(given.mouse_motion), given.wheel) == ((35, 5), (0, 0), 0)


def test_a_misspelt_name_is_refused_with_the_likely_one(scene):
    with pytest.raises(gr.GreenroomError, match="'space'"):
        scene.input.held("spcae")
    with pytest.raises(gr.GreenroomError, match="'horizontal'"):
        scene.input.axis("horisontal")
    with pytest.raises(gr.GreenroomError, match="no key's"):
        scene.input.bind("w", "up")


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_the_mouse_ray_meets_what_is_drawn_under_the_cursor(scene, projection):
    eye = scene.create("Eye", gr.Camera(projection=projection, fov=40), position=(3, 4, 5), rotation=(-30, 20, 10))
    x, y, _ = View.of_camera(eye, (640, 480)).project((1, 0.5, -2))
    scene.input.move_mouse(x, y)
    scene.step()
    origin, direction = scene.input.mouse_ray(eye)
    way = glm.dvec3(1, 0.5, -2) - origin
    assert glm.distance(direction * glm.length(way), way) < 1e-9
