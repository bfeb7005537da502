from math import cos, radians, sin

import numpy as np
import pytest

import greenroom as gr


def test_a_sprite_is_clicked_outlined_boxed_and_framed_by_the_frame_that_shows(ui, view):
    scene = gr.Scene()
    scene.create("Back", gr.Sprite(tint=(0, 0, 1)), position=(-2, 0, 0), scale=(2, 2, 1))
    front = scene.create("Front", gr.Sprite(tint=(0, 1, 0), pivot=(0, 0), order=1), position=(-2, 0, -1))
    view.load(scene, is_2d=True)
    ui.press("Q")
    ui.click(view.at(-2.5, -0.5, 0))
    assert ui.selected == ["Back"]
    ui.click(view.at(-1.5, 0.5, 0))
    assert ui.selected == ["Front"]
    around = view.picture()
    assert around(-1.3, 0.7, 0).tolist() == [[0, 255, 0]] and around(-1.5, 0, 0, reach=3)[:, 0].max() > 240
    ui.click(view.at(2, 2, 0))
    ui.drag(view.at(-0.5, 1.5, 0), view.at(-2.1, -0.1, 0))
    assert ui.selected == ["Front"]
    ui.press("F")
    assert view.stage.camera.goal.target == pytest.approx((-1.5, 0.5, -1))
    front.add(gr.Animator2D(columns=4))
    ui.press("F")
    assert view.stage.camera.goal.target == pytest.approx((-1.875, 0.5, -1))


def test_a_cone_is_created_picked_by_its_icon_and_shaped_by_its_handles(ui, view):
    scene = gr.Scene()
    scene.create("Wall", gr.Sprite(), scale=(30, 30, 1))
    view.load(scene, is_2d=True, distance=20.0)
    ui.menu("Create", "Light", "Cone light 2D")
    light = scene["Cone light 2D"].get(gr.Light2D)
    ui.press("Q")
    ui.click(view.at(-4, 2, 0))
    ui.click(view.at(0, 0, 0))
    assert ui.selected == ["Cone light 2D"]
    view.slide("Range", (-2, 0, 0))
    ui.drag(view.handles["Outer angle -"], view.at(5 * cos(radians(80)), -5 * sin(radians(80)), 0), steps=2)
    ui.drag(view.handles["Inner angle +"], view.at(2, 2, 0), steps=2)
    assert (light.range, light.outer_angle, light.inner_angle) == pytest.approx((6, 80, 45), abs=0.6)
    around = view.picture()
    assert np.median(around(1.5, 1.2, 0, reach=2)) > 150 and np.median(around(-1.5, 1.2, 0, reach=2)) < 40
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (light.range, light.outer_angle, light.inner_angle) == (8, 35, 20)
    light.kind = "point"
    ui.frames(2)
    view.slide("Range +X", (-20, 0, 0))
    assert light.range == 0.01
