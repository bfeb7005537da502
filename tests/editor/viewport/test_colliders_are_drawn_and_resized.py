import pytest

import greenroom as gr
from greenroom.editor.model.playing import playing_copy


def hue(colors):
    """Whether any of the colours is clearly red, green or blue."""
    if (colors[:, 2] - colors[:, :2].max(axis=1)).max() > 30:
        return "blue"
    lead = colors[:, 0] - colors[:, 1]
    return "red" if lead.max() > 60 else "green" if lead.min() < -50 else ""


@pytest.fixture
def front(view):
    view.stage.preferences.mode, view.stage.preferences.grid = "unlit", False
    return lambda scene: view.load(scene, yaw=0.0, pitch=0.0, orthographic=True)


def test_a_collider_shows_on_demand_and_is_red_only_while_touching_in_play(ui, view, front):
    scene = gr.Scene()
    scene.create("Box", gr.Collider3D(size=(2, 2, 2)))
    scene.create("Ball", gr.Collider3D(shape="sphere", radius=1), position=(1.5, 0, 0))
    scene.create("Pill", gr.Collider3D(shape="capsule"), position=(-4, 0, 0), scale=(1, 2, 1))
    scene.create("Disc", gr.Collider2D(shape="circle", radius=1), position=(0, -3, 0))
    scene.create("Mesh", gr.Collider3D(shape="mesh", mesh="builtin:cube", center=(0, 1, 0)), position=(4, 2, 0))
    scene.create("Off", gr.Collider3D(enabled=False), position=(0, 3, 0))
    front(scene)
    places = [(-1, 0.3), (2.5, 0), (-4, 2), (-4.5, 1), (1, -3), (4, 3.5), (0, 3.5)]

    def hues():
        around = view.picture()
        return [hue(around(x, y, 0, reach=2)) for x, y in places]

    assert hues() == [""] * 7
    ui.press("Alt+C")
    assert hues() == ["green"] * 6 + [""]
    ui.editor.playing = playing_copy(ui.document)
    ui.scene.step()
    ui.frames()
    assert hues() == ["green"] * 6 + [""]
    ui.scene["Ball"].add(gr.Body(gravity=0))
    ui.frames()
    assert hues() == ["red", "red", "green", "green", "green", "green", ""]
    ui.scene["Ball"].destroy()
    ui.scene.step()
    ui.frames()
    assert hues()[:2] == ["green", ""]
    ui.editor.playing = None
    ui.menu("View", "Show", "Colliders")
    ui.select(scene["Box"])
    assert hues()[:3] == ["green", "", ""]


def test_a_trigger_in_an_instance_is_blue_and_dashed_until_undo(ui, view, front, tmp_path):
    prefab = gr.Scene()
    prefab.create("Zone", gr.Collider3D(size=(4, 4, 4)))
    prefab.save(path := tmp_path / "zone.scene.json")
    zone = (scene := gr.Scene()).instantiate(path)["Zone"]
    front(scene)
    ui.select(zone)

    def top_edge():
        around = view.picture()
        return {hue(around(x / 10, 2, 0, reach=1)) for x in range(-18, -4)}

    assert top_edge() == {"green"}
    ui.click("solid", "Inspector")
    assert top_edge() == {"blue", ""}
    ui.press("Ctrl+Z")
    assert top_edge() == {"green"}


def test_a_crowded_side_view_outlines_only_what_is_around_its_target(ui, view, front):
    scene = gr.Scene()
    for at in range(100):
        scene.create(None, gr.Collider3D(), position=(0, 0, -at * 0.1))
    far = scene.create("Far", gr.Collider3D(), position=(3, 0, -50))
    front(scene)
    ui.press("Alt+C")
    assert [hue(view.picture()(x, 0, 0, reach=2)) for x in (0.5, 3.5)] == ["green", ""]
    ui.select(far)
    assert hue(view.picture()(2.5, -0.3, 0, reach=2)) == "green"


def test_the_choice_to_show_colliders_is_remembered(ui, view):
    ui.menu("View", "Show", "Colliders")
    ui.frames(2)
    ui.restart()
    assert view.stage.preferences.colliders


def test_an_unticked_box_stands_out_from_the_panel(ui, view, front):
    scene = gr.Scene()
    zone = scene.create("Zone", gr.Collider3D())
    front(scene)
    ui.select(zone)
    ui.click("solid", "Inspector")
    ui.move(view.at(3, 3, 0))
    x, y = map(int, ui.find("solid", "Inspector").at(0, 0.5))
    row = ui.picture()[y, x - 3 : x + 4, :3].astype(int)
    assert not zone.get(gr.Collider3D).solid
    assert row.max() - row[0].max() > 70


def test_a_side_is_dragged_while_the_opposite_one_stays(ui, view, front):
    scene = gr.Scene()
    box = scene.create("Box", gr.Collider3D(size=(1, 1 / 3, 1)), scale=(2, 1, 1)).get(gr.Collider3D)
    front(scene)
    ui.select(box.object)
    ui.click("Resize")
    view.slide("Size +X", (2, 0, 0), keys="Ctrl")
    assert (tuple(box.size), tuple(box.center), len(view.steps)) == ((2, 1 / 3, 1), (0.5, 0, 0), 1)
    view.slide("Size -X", (-2, 0, 0), keys="Ctrl+Shift")
    assert (tuple(box.size), tuple(box.center)) == ((4, 1 / 3, 1), (0.5, 0, 0))
    view.slide("Size +X", (-1, 0, 0), release=False)
    ui.press("Escape")
    assert (box.size.x, tuple(box.object.position)) == (4, (0, 0, 0))


@pytest.mark.parametrize(
    ("collider", "handle", "offset", "field", "value"),
    [
        (lambda: gr.Collider3D(shape="sphere"), "Radius -X", (-1, 0, 0), "radius", 1),
        (lambda: gr.Collider3D(shape="capsule"), "Height -Y", (0, -1, 0), "height", 3),
        (lambda: gr.Collider2D(shape="circle"), "Radius -Y", (0, -1, 0), "radius", 1),
    ],
)
def test_round_shapes_have_handles_that_allow_for_the_scale(ui, view, front, collider, handle, offset, field, value):
    scene, collider = gr.Scene(), collider()
    scene.create("Thing", collider, scale=(2, 2, 2))
    front(scene)
    ui.select(collider.object)
    ui.press("Shift+R")
    view.slide(handle, offset)
    assert getattr(collider, field) == pytest.approx(value, abs=0.02)


def test_in_a_crowd_a_distant_collider_shows_only_while_it_is_selected(ui, view, front):
    scene = gr.Scene()
    far = scene.create("Far", gr.Collider3D(size=(8, 8, 8)), position=(20, 0, -60))
    for index in range(250):
        scene.create(None, gr.Collider3D(size=(0.01, 0.01, 0.01)), position=(-2, index / 50 - 2.5, 0))
    view.load(scene, yaw=0.0, pitch=0.0)
    ui.press("Alt+C")
    ui.menu("View", "Show", "Icons")
    assert [hue(view.picture()(*place, reach=2)) for place in [(-2, 1, 0), (24, 2, -56)]] == ["green", ""]
    ui.select(far)
    assert hue(view.picture()(24, 2, -56, reach=2)) == "green"


def test_on_a_thin_wall_the_gizmos_centre_moves_it_and_leaves_its_size(ui, view, front):
    scene = gr.Scene()
    wall = scene.create("Wall", gr.MeshRenderer(), gr.Collider3D(), scale=(0.05, 3, 3))
    front(scene)
    ui.select(wall)
    view.slide("Move centre", (2, 0, 0), keys="Ctrl")
    assert (tuple(wall.position), tuple(wall.get(gr.Collider3D).size)) == ((2, 0, 0), (1, 1, 1))


def test_a_point_light_with_no_range_has_handles_that_give_it_one(ui, view, front):
    scene = gr.Scene()
    light = scene.create("Lamp").add(gr.Light3D(kind="point"))
    front(scene)
    ui.select(light.object)
    view.slide("Range +X", (1, 0, 0))
    assert light.range > 1 and tuple(light.object.position) == (0, 0, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_each_side_of_a_thin_wall_has_a_handle_of_its_own(ui, view, front, sign):
    scene = gr.Scene()
    wall = scene.create("Wall", gr.Collider3D(size=(0.01, 3, 3))).get(gr.Collider3D)
    front(scene)
    ui.select(wall.object)
    ui.press("Shift+R")
    # A few pixels off the dot, towards the opposite one.
    start = view.handles["Size +X" if sign > 0 else "Size -X"] - (3 * sign, 0)
    ui.drag(start, start + view.at(sign, 0, 0) - view.at(0, 0, 0), steps=2)
    assert (wall.size.x, wall.center.x) == pytest.approx((1.01, sign / 2), abs=0.03)


@pytest.mark.parametrize("keys", ["", "Shift", "Ctrl"])
def test_dragging_a_side_through_the_opposite_one_leaves_a_centimetre(ui, view, front, keys):
    scene = gr.Scene()
    wall = scene.create("Wall", gr.Collider3D(), scale=(0.05, 3, 3)).get(gr.Collider3D)
    front(scene)
    ui.select(wall.object)
    ui.press("Shift+R")
    view.slide("Size +X", (-1, 0, 0), keys=keys)
    assert (wall.size.x, wall.center.x) == pytest.approx((0.2, 0 if keys == "Shift" else -0.4))


def test_a_radius_cannot_be_dragged_to_zero(ui, view, front):
    scene = gr.Scene()
    ball = scene.create("Ball", gr.Collider3D(shape="sphere")).get(gr.Collider3D)
    front(scene)
    ui.select(ball.object)
    ui.press("Shift+R")
    view.slide("Radius +X", (-2, 0, 0))
    assert ball.radius == 0.01
