import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.tiled import photograph, tmx

PIXELS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)


@pytest.fixture
def scene():
    scene = gr.Scene()
    scene.create("Dark", gr.Environment(background="color", background_color=(0, 0, 0)))
    return scene


@pytest.fixture
def look(tmp_path):
    PIL.Image.fromarray(PIXELS).save(tmp_path / "four.png")
    return {"image": tmp_path / "four.png", "pixels_per_unit": 1, "crisp": True, "pivot": (0, 0)}


def seen(renderer, scene, left, top, width=8, height=4):
    return photograph(renderer, scene, left, top, (width, height), 1).color[..., :3]


def test_copies_end_part_way_and_leave_other_sprites_alone(renderer, scene, look):
    scene.create("Wall", gr.Sprite(**look, repeat=(2.5, 2)))
    scene.create("Plain", gr.Sprite(**look), position=(6, 0, 0))
    wanted = np.zeros((4, 8, 3), np.uint8)
    wanted[:, :5], wanted[2:, 6:] = np.tile(PIXELS, (2, 3, 1))[:, :5], PIXELS
    assert np.array_equal(seen(renderer, scene, 0, 4), wanted)


def test_a_trimmed_and_turned_frame_repeats_with_its_gaps(renderer, scene, look, tmp_path):
    frame = 'x="0" y="0" width="2" height="2" frameX="-1" frameY="0" frameWidth="4" frameHeight="3" rotated="true"'
    (atlas := tmp_path / "four.xml").write_text(
        f'<TextureAtlas imagePath="four.png"><SubTexture name="a" {frame}/></TextureAtlas>'
    )
    sprite = scene.create("Wall").add(gr.Sprite(**look | {"image": atlas}))
    one = seen(renderer, scene, 0, 3, 4, 3)
    sprite.repeat = (2, 2)
    assert one.any() and np.array_equal(seen(renderer, scene, 0, 6, 8, 6), np.tile(one, (2, 2, 1)))


@pytest.mark.parametrize("middle", [0, -6, 10, 2_000_002])
def test_an_endless_backdrop_fills_any_view_and_scrolls_at_its_own_rate(renderer, scene, look, middle):
    scene.create("Hills", gr.Sprite(**look, endless="x", parallax=(0.5, 1)))
    picture = seen(renderer, scene, middle - 4, 4)
    assert np.array_equal(picture[2:], np.roll(np.tile(PIXELS, (1, 4, 1)), middle // 2, axis=1))
    assert not picture[:2].any()


def test_a_backdrop_in_nested_prefabs_looks_the_same_after_a_snapshot(renderer, scene, look, tmp_path):
    scene.create("Hills", gr.Sprite(**look, endless="x", parallax=(0.5, 1)))
    wanted = seen(renderer, scene, 6, 4)
    for name in ("inner", "middle"):
        scene.save(tmp_path / f"{name}.scene.json")
        scene = gr.Scene()
        scene.instantiate(tmp_path / f"{name}.scene.json")
    snapshot = scene.snapshot()
    scene["middle"]["inner"]["Hills"].get(gr.Sprite).parallax = (1, 1)
    assert not np.array_equal(seen(renderer, scene, 6, 4), wanted)
    scene.restore(snapshot)
    assert np.array_equal(seen(renderer, scene, 6, 4), wanted)


def test_an_endless_floor_reaches_the_sides_of_a_perspective_view(renderer, scene):
    floor = scene.create("Floor", gr.Sprite(endless="both"), rotation=(-90, 0, 0))
    scene.create("Camera", gr.Camera(), position=(500, 2, 0))
    ids = renderer.render(scene, size=(16, 16)).ids
    assert (ids[9:] == floor.id).all() and not ids[:8].any()


def test_a_picture_with_no_camera_frames_the_level_and_not_the_far_backdrop(renderer, scene, look):
    far = scene.create("Far", gr.Sprite(**look, parallax=(0.5, 0.5)), position=(300, 0, 0))
    assert renderer.render(scene, size=(16, 16)).ids[8, 8] == far.id
    near = scene.create("Near", gr.Sprite(**look))
    assert renderer.render(scene, size=(16, 16)).ids[8, 8] == near.id


def test_an_image_layer_of_tiled_keeps_its_parallax_and_repeats(renderer, look, tmp_path):
    image = '<imagelayer id="1" name="Sky" parallaxx="0.5" repeatx="1"><image source="four.png"/></imagelayer>'
    scene = gr.Scene.load(
        tmx(tmp_path, f'<group id="2" name="Far" parallaxx="0.5">{image}</group>', "", parallaxoriginx=16)
    )
    sky = next(each.get(gr.Sprite) for each in scene.walk() if each.name == "Sky")
    assert (tuple(sky.parallax), sky.endless, sky.object.position.x) == ((0.25, 1), "x", -3) and not scene.problems
