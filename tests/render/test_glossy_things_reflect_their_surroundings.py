from types import SimpleNamespace

import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.indirect import layout
from greenroom.render.indirect.binding import IndirectLight
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.reflections import captures
from greenroom.render.target import Target
from greenroom.spatial.view import View
from support.studio import decoded, encoded
from support.viewport import ViewportDriver

SIZE = (96, 72)
LOW, HIGH = np.array([-3.0, 0, -3]), np.array([3.0, 3, 4])
WALLS = np.array([[(200, 40, 40), (40, 200, 40)], [(90, 60, 20), (200, 200, 200)], [(40, 40, 200), (200, 40, 200)]])
"""By axis: the low side and the high one."""
YELLOW = (230, 230, 30)
REAL_UPDATE = IndirectLight.update


@pytest.fixture(autouse=True)
def under_the_open_sky(monkeypatch):
    """With no diffuse field to darken the room, whatever a reflection fails to find shows as the white sky."""
    monkeypatch.setattr(IndirectLight, "update", lambda *_: None)


def painted(scene, name, color, position, scale):
    material = gr.Material(unlit=True, base_color=tuple(np.divide(color, 255)))
    return scene.create(name, gr.MeshRenderer(material=material), position=position, scale=scale)


def outdoors(eye=(0.3, 1.5, 3), target=(0, 1.2, 0), offset=(0, 0, 0)):
    scene, white = gr.Scene(), dict.fromkeys(("sky_color", "horizon_color", "ground_color"), "#ffffff")
    scene.root.add(gr.Environment(indirect_light=True, tone_mapping="none", antialiasing=False, **white))
    scene.create("Sun", gr.Light3D(intensity=0, shadows=False))
    scene.create("Camera", gr.Camera(), position=np.add(eye, offset)).look_at(np.add(target, offset))
    return scene


def room(offset=(0, 0, 0), **camera):
    scene = outdoors(offset=offset, **camera)
    for axis, side in np.ndindex(3, 2):
        position, scale = (LOW + HIGH) / 2, HIGH - LOW + 0.4
        position[axis], scale[axis] = (LOW - 0.1, HIGH + 0.1)[side][axis], 0.2
        painted(scene, f"Wall {axis} {side}", WALLS[axis, side], position + offset, scale)
    return scene


def chrome(scene, mesh, position, scale, **fields):
    renderer = gr.MeshRenderer(mesh=f"builtin:{mesh}", **{"metallic": 1, "roughness": 0} | fields)
    return scene.create(None, renderer, position=position, scale=scale)


def mirror_rays(scene, frame, obj):
    """For the pixels that show an object: their colours, and the start and direction of their mirror rays."""
    view, (rows, columns) = View.of_camera(scene["Camera"], SIZE), np.nonzero(frame.ids == obj.id)
    pixels = list(zip(columns + 0.5, rows + 0.5, frame.depth[rows, columns].tolist(), strict=True))
    starts = np.array([view.unproject(*each) for each in pixels])
    sights, normals = np.array([view.ray(x, y)[1] for x, y, _ in pixels]), frame.normals[rows, columns]
    directions = sights - 2 * normals * (sights * normals).sum(axis=1, keepdims=True)
    return frame.color[rows, columns, :3].astype(float), starts, directions + 1e-12


def walls_met(starts, directions):
    reach = (np.where(directions > 0, HIGH, LOW) - starts) / directions
    axes = reach.argmin(axis=1)
    return WALLS[axes, (directions[np.arange(len(axes)), axes] > 0).astype(int)]


def meets(obj, starts, directions):
    ends = [(np.array(obj.position) + side * np.array(obj.scale) / 2 - starts) / directions for side in (-1, 1)]
    return np.maximum(np.minimum(*ends).max(axis=1), 0) < np.maximum(*ends).min(axis=1)


def agreement(colors, expected):
    assert len(colors) > 30
    return (abs(colors - expected).max(axis=1) < 25).mean()


@pytest.mark.parametrize(("quality", "far_out"), [("low", 0), ("high", 0), ("low", 1e7)])
def test_a_mirror_ball_shows_every_wall_and_no_sky(renderer, quality, far_out):
    offset = np.array([far_out, 0, 0])
    scene = room(offset)
    ball = chrome(scene, "sphere", offset + np.array([0, 1.2, 0]), (2, 2, 2))
    colors, starts, directions = mirror_rays(scene, renderer.render(scene, SIZE, quality=quality), ball)
    expected = walls_met(starts - offset, directions)
    assert len(np.unique(expected, axis=0)) == 6
    assert agreement(colors, expected) > 0.8
    assert colors.min(axis=1).max() < 215


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_a_glossy_floor_shows_the_walls_and_a_box_in_their_places(renderer, projection):
    scene = room(target=(0, 0, -0.5))
    camera = scene["Camera"].require(gr.Camera)
    camera.projection, camera.size = projection, 2.6
    floor = chrome(scene, "plane", (0, 0.01, 0.5), (6, 1, 7))
    box = painted(scene, "Box", YELLOW, (-0.5, 0.5, -0.8), (1, 1, 1))
    colors, *rays = mirror_rays(scene, renderer.render(scene, SIZE, quality="low"), floor)
    on_box = meets(box, *rays)
    assert agreement(colors[on_box], YELLOW) > 0.85
    assert agreement(colors[~on_box], walls_met(*rays)[~on_box]) > 0.9


def test_a_face_of_a_solid_reflects_by_fresnel(renderer):
    scene = room(eye=(0, 0.6, 3.5), target=(0, 0, 0))
    polished = gr.Material(base_color="#000000", roughness=0.05)
    slab = scene.create("Slab", gr.Solid(size=(6, 0.1, 7), face_materials={"top": polished}), position=(0, 0, 0.5))
    colors, starts, directions = mirror_rays(scene, renderer.render(scene, SIZE, quality="low"), slab)
    fresnel = 0.04 + 0.96 * (1 - directions[:, 1:2]) ** 5
    assert agreement(colors, encoded(decoded(walls_met(starts, directions) / 255) * fresnel)) > 0.93


def test_see_through_water_shows_a_shore_that_is_above_the_picture(renderer):
    scene = outdoors(eye=(0, 3, 0), target=(0, 0, -4))
    painted(scene, "Bed", (0, 0, 0), (0, -0.6, 0), (200, 1, 200))
    cliff = painted(scene, "Cliff", YELLOW, (-6, 10, -30), (16, 20, 2))
    water = chrome(scene, "plane", (0, 0, 0), (80, 1, 80), color=(1, 1, 1, 0.5))
    frame = renderer.render(scene, SIZE, quality="low")
    colors, *rays = mirror_rays(scene, frame, water)
    on_cliff = meets(cliff, *rays)
    assert (frame.ids == cliff.id).sum() == 0
    assert agreement(colors[on_cliff], encoded(decoded(np.divide(YELLOW, 255)) / 2)) > 0.85
    assert agreement(colors[~on_cliff], encoded(0.5)) > 0.93


@pytest.mark.parametrize("layer", ["clearcoat", "transmission"])
def test_a_white_map_of_a_layer_changes_no_reflection(renderer, layer):
    def picture(**maps):
        scene = room()
        material = gr.Material(base_color=(0, 0, 0), metallic=0, roughness=0, ior=3, **{layer: 1}, **maps)
        scene.create("Ball", gr.MeshRenderer(mesh="builtin:sphere", material=material), position=(0, 1.2, 0))
        return renderer.render(scene, SIZE, quality="low").color.astype(int)

    white = gr.Texture(np.full((1, 1, 4), 255, np.uint8))
    assert np.abs(picture(**{f"{layer}_texture": white}) - picture()).max() <= 2


def test_a_mirror_half_sunk_in_a_wall_shows_no_sky(renderer):
    scene = room(eye=(1, 1.5, 0), target=(0, 1.5, -3))
    ball = chrome(scene, "sphere", (0, 1.5, -3.05), (1.6, 1.6, 1.6))
    colors, *_ = mirror_rays(scene, renderer.render(scene, SIZE, quality="low"), ball)
    assert (colors.min(axis=1) > 215).mean() < 0.01


def test_repeated_and_scattered_copies_are_drawn(renderer, tmp_path):
    part = gr.Scene()
    chrome(part, "cube", (0, 0, 0), (0.8, 0.8, 0.8))
    part.export(model := tmp_path / "block.glb")
    scene = room()
    rail = scene.create(
        "Rail",
        gr.Spline(points=[(-2, 0, 0), (2, 0, 0)]),
        gr.SplineRepeat(prefab=model, spacing=1.2),
        position=(0, 1.2, 0),
    )
    scatter = scene.create("Heap", gr.Scatter()).require(gr.Scatter)
    scatter.add_item(model, name="block")
    scatter.add("block", [(x, 0.4, -2) for x in (-2, 0, 2)])
    frame = renderer.render(scene, SIZE, quality="low")
    colors, *rays = mirror_rays(scene, frame, rail)
    assert agreement(colors, walls_met(*rays)) > 0.7
    assert (frame.ids == scatter.object.id).any()


def test_roughness_blurs_and_then_fades_to_the_diffuse_light_with_no_jump(renderer):
    scene = room()
    ball, pictures = chrome(scene, "sphere", (0, 1.2, 0), (2, 2, 2)), {}
    for roughness in (0, 0.25, 0.59, 0.61):
        ball.require(gr.MeshRenderer).roughness = roughness
        pictures[roughness] = renderer.render(scene, SIZE, quality="low").color[22:50, 34:62, :3].astype(float)
    steepest = {key: abs(np.diff(each, axis=1)).max() for key, each in pictures.items()}
    assert steepest[0] > 1.5 * steepest[0.25] > 15
    assert abs(pictures[0.59] - pictures[0.61]).max() <= 2


def test_a_mirror_shows_the_indirect_light_on_the_walls(renderer, monkeypatch, tmp_path):
    """Walls that glow by E and reflect a share a have the radiance E / (1 - a). Under the white sky it is E + a."""
    monkeypatch.setattr(IndirectLight, "update", REAL_UPDATE)
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "cache"))
    for name, value in (("_ENOUGH_RAYS", 0), ("MOST_RAYS", 0), ("_SMALL_SCENE_NODES", 600)):
        monkeypatch.setattr(layout, name, value)
    scene, grey = room(), float(encoded(0.5)) / 255
    glowing = gr.Material(base_color=(grey,) * 3, roughness=1, emissive="#ffffff", emissive_strength=0.15)
    for axis, side in np.ndindex(3, 2):
        scene[f"Wall {axis} {side}"].require(gr.MeshRenderer).material = glowing
    sign = painted(scene, "Behind", (0, 0, 0), (0, 1.2, 3.6), (2.5, 2, 0.1))
    ball = chrome(scene, "sphere", (0, 1.2, 1), (1.2, 1.2, 1.2))
    colors, *rays = mirror_rays(scene, renderer.render(scene, SIZE, quality="low"), ball)
    on_sign, light = meets(sign, *rays), decoded(colors / 255)
    assert np.median(light[on_sign]) < 0.03
    assert np.median(light[~on_sign]) == pytest.approx(0.15 / (1 - 0.5), rel=0.15)


def test_a_picture_does_not_depend_on_those_before_it(renderer):
    def built(color, x):
        scene = room()
        chrome(scene, "sphere", (0, 1.2, 0), (2, 2, 2))
        scene.create("Behind", gr.MeshRenderer(color=color), position=(x, 1, 3.6), scale=(2, 2, 0.5))
        return scene

    scene, pictures = built("#000000", -1.5), []
    for color, x in (("#000000", -1.5), ("#00ffff", -1.5), ("#00ffff", 1.5)):
        scene["Behind"].require(gr.MeshRenderer).color, scene["Behind"].position.x = color, x
        pictures.append(renderer.render(scene, SIZE, quality="low").color)
    assert (pictures[0] != pictures[1]).any()
    assert (pictures[1] != pictures[2]).any()
    assert (pictures[2] == renderer.render(built("#00ffff", 1.5), SIZE, quality="low").color).all()


@pytest.fixture
def drawing(graphics):
    scene = room()
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)

    def draw(**options):
        stats = pipeline.draw(pipeline.default_view(SIZE), target, Options(quality="low", **options))
        return stats["reflections"].draw_calls if "reflections" in stats else 0

    yield SimpleNamespace(scene=scene, draw=draw, picture=target.read_color, pipeline=pipeline)
    pipeline.release()
    target.release()


def test_only_glossy_things_in_view_cost_anything_and_captures_are_kept(drawing):
    ball = chrome(drawing.scene, "sphere", (0, 1.2, 0), (2, 2, 2), roughness=0.7)
    assert drawing.draw() == 0
    ball.require(gr.MeshRenderer).roughness = 0.1
    assert drawing.draw() > 12
    assert drawing.draw() == 1
    ball.position.z = 20
    assert drawing.draw() == 0
    ball.position.z, drawing.scene.root.require(gr.Environment).indirect_light = 0, False
    assert drawing.draw() == 0


def test_the_background_takes_a_face_a_frame_and_ends_on_the_exact_picture(drawing, monkeypatch):
    monkeypatch.setattr(captures, "_PAUSE", 0)
    chrome(drawing.scene, "sphere", (0, 1.2, 0), (2, 2, 2))
    box = painted(drawing.scene, "Behind", YELLOW, (0, 1, 3.6), (2, 2, 0.5))
    whole, first = drawing.draw(light_may_lag=True), drawing.picture()
    for _ in range(13):
        box.position.x += 0.1
        assert drawing.draw(light_may_lag=True) < whole / 3
    assert drawing.pipeline.reflections.pending
    assert (drawing.picture() != first).any()
    drawing.pipeline.reflections.catch_up()
    drawing.draw(light_may_lag=True)
    settled = drawing.picture()
    assert not drawing.pipeline.reflections.pending
    assert drawing.draw() > 12
    assert (drawing.picture() == settled).all()


def test_the_viewport_brings_a_mirror_up_to_date_after_an_edit(ui, monkeypatch):
    monkeypatch.setattr("greenroom.editor.ui.services.pictures._AT_REST", 0)
    scene, viewport = outdoors(), ViewportDriver(ui)
    chrome(scene, "sphere", (0, 3, 0), (1, 1, 1))
    wall = painted(scene, "Behind", (255, 255, 255), (0, 3, 12), (30, 30, 1))
    viewport.load(scene, target=(0, 3, 0), yaw=0, pitch=0)
    wall.require(gr.MeshRenderer).color = "#ff0000"
    ui.until(lambda: abs(viewport.picture()(0.1, 3.1, 0.48)[0][:3] - (255, 0, 0)).max() < 10, seconds=10)
