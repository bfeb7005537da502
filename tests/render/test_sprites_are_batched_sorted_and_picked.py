import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.render.options import Options
from support.studio import Studio, decoded, encoded, pixel

RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0]


@pytest.fixture
def image(tmp_path):
    def save(rows, name="picture.png"):
        PIL.Image.fromarray(np.array(rows, np.uint8)).save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def quarters(image):
    return {"image": image([[RED, GREEN], [BLUE, WHITE]]), "pixels_per_unit": 1, "crisp": True}


def blocks(frame):
    """The colours of the 4 by 4 square metres in view, each of which must be even."""
    squares = frame.color[::10, ::10, :3]
    assert np.array_equal(frame.color[..., :3], squares.repeat(10, axis=0).repeat(10, axis=1))
    return squares


def costs(studio):
    with studio.renderer._current():
        pipeline = studio.renderer._pipeline(studio.scene)
        return pipeline.draw(pipeline.default_view((40, 40)), studio.renderer._target, Options())["sprites"]


@pytest.mark.parametrize(
    ("fields", "placing", "corner", "expected"),
    [
        ({}, {}, (1, 1), [[RED, GREEN], [BLUE, WHITE]]),
        ({"pivot": (0, 0)}, {}, (0, 2), [[RED, GREEN], [BLUE, WHITE]]),
        ({"pivot": (0, 0), "flip_x": True}, {}, (0, 0), [[GREEN, RED], [WHITE, BLUE]]),
        ({"pivot": (0, 0), "flip_y": True}, {}, (2, 2), [[BLUE, WHITE], [RED, GREEN]]),
        ({}, {"rotation": (0, 0, 90), "position": (1, 0, 0)}, (1, 2), [[GREEN, WHITE], [RED, BLUE]]),
        ({}, {"rotation": (0, 180, 0)}, (1, 1), [[GREEN, RED], [WHITE, BLUE]]),
        ({"region": (1, 0, 1, 2)}, {"scale": (2, 1, 1)}, (1, 1), [[GREEN, GREEN], [WHITE, WHITE]]),
    ],
)
def test_a_crisp_picture_lies_where_pivot_flips_and_transform_put_it(
    studio, quarters, fields, placing, corner, expected
):
    studio.scene.create("Sprite", gr.Sprite(**quarters, **fields), **placing)
    wanted = np.zeros((4, 4, 3))
    wanted[corner[0] : corner[0] + 2, corner[1] : corner[1] + 2] = expected
    assert blocks(studio.render()).tolist() == wanted.tolist()


@pytest.mark.parametrize("quality", ["high", "ultra"])
def test_antialiasing_leaves_pixel_art_sharp(renderer, quarters, quality):
    studio = Studio(renderer, antialiasing=True)
    studio.scene.create("Sprite", gr.Sprite(**quarters), rotation=(0, 0, 20))
    assert set(studio.render(quality=quality).color.ravel()) == {0, 255}
    studio.scene["Sprite"].destroy()
    studio.scene.create("Square", gr.Sprite(), rotation=(0, 0, 20))
    assert len(set(studio.render(quality=quality).color.ravel())) > 4


def test_with_no_light_it_has_its_own_colours_whatever_the_environment(renderer, image):
    studio = Studio(renderer, tone_mapping="aces", exposure=3)
    sprite = studio.scene.create("Sprite").add(gr.Sprite(image=image([[(200, 100, 31)]]), pixels_per_unit=1))
    assert studio.color().tolist() == [200, 100, 31]
    sprite.tint = (0.5, 1, 1, 0.5)
    studio.scene.create("Behind", gr.Sprite(tint=(0, 0, 1), order=-1))
    light = decoded(np.array([200, 100, 31]) / 255) * decoded([0.5, 1, 1]) / 2 + (0, 0, 0.5)
    assert studio.color() == pytest.approx(encoded(light), abs=1)


def test_a_smooth_frame_takes_nothing_from_its_neighbours_or_from_clear_pixels(studio, image):
    sheet = image([[(*RED, 255), (*GREEN, 0), (*BLUE, 255)]])
    studio.scene.create("Sprite", gr.Sprite(image=sheet, region=(0, 0, 2, 1), pixels_per_unit=0.5))
    row = studio.render().color[20]
    assert row[:, 0] == pytest.approx(encoded(1.5 - (np.arange(40) + 0.5) / 20), abs=2)
    assert not row[:, 1:3].any()


def test_a_trimmed_and_turned_frame_is_put_back(studio, image, tmp_path):
    image([[BLUE, RED], [WHITE, GREEN]], "sheet.png")
    frame = '<sprite n="a" x="0" y="0" w="2" h="2" r="y" oX="2" oY="0" oW="4" oH="4"/>'
    (tmp_path / "sheet.xml").write_text(f'<TextureAtlas imagePath="sheet.png">{frame}</TextureAtlas>')
    studio.scene.create("Sprite", gr.Sprite(image=tmp_path / "sheet.xml", pixels_per_unit=1, crisp=True))
    assert blocks(studio.render())[:2, 2:].tolist() == [[RED, GREEN], [BLUE, WHITE]]


def test_the_picture_follows_clips_moves_and_removals(studio, quarters):
    hero = studio.scene.create("Hero", gr.Sprite(**quarters), gr.Animator2D(columns=2, rows=2, fps=1, autoplay="all"))
    for expected in (RED, GREEN, BLUE, WHITE):
        assert studio.color().tolist() == expected
        studio.scene.step(1.01)
    hero.position.x = 1
    assert (studio.color().tolist(), studio.color(1).tolist()) == (BLACK, RED)
    for owner, flag in ((hero, "active"), (hero.get(gr.Sprite), "enabled")):
        setattr(owner, flag, False)
        assert not studio.render().ids.any()
        setattr(owner, flag, True)
        assert hero.id in studio.render().ids
    hero.destroy()
    other = studio.scene.create("Other", gr.Sprite())
    assert set(studio.render().ids.ravel()) == {0, other.id}


def test_order_comes_first_then_depth_then_the_hierarchy_and_tiles_sort_among_sprites(studio):
    scene = studio.scene
    tiles = scene.create("Tiles", gr.TileMap(order=1))
    tiles.get(gr.TileMap).fill(-2, -2, 4, 4, 1)
    near, far = (scene.create(name, gr.Sprite(), position=(0, 0, z)) for name, z in (("Near", 1), ("Far", -1)))

    def top():
        return studio.render().object_at(20, 20)

    assert top() is tiles
    far.get(gr.Sprite).order = 2
    assert top() is far
    near.get(gr.Sprite).order = 2
    assert top() is near
    for _ in range(6):
        near = near.create(None, gr.Sprite(order=2))
        assert top() is near
    assert studio.add(position=(0, 0, 3)) is top()


def test_ids_depth_and_normals_are_of_what_shows(studio, image):
    holed = image([[(*RED, 255), (*RED, 0)]])
    front = studio.scene.create("Front", gr.Sprite(image=holed, pixels_per_unit=1, crisp=True), position=(0, 0, 3))
    back = studio.scene.create("Back", gr.Sprite(flip_x=True), scale=(3, 3, 1))
    frame = studio.render()
    for x, obj, depth in ((-0.5, front, 7), (0.5, back, 10)):
        assert (frame.ids[pixel(x, 0)], frame.depth[pixel(x, 0)]) == (obj.id, pytest.approx(depth))
        assert frame.normals[pixel(x, 0)] == pytest.approx((0, 0, 1), abs=1e-3)


@pytest.mark.parametrize(("kinds", "calls"), [(1, 1), (8, 1), (10, 50)])
def test_sprites_share_calls_even_when_their_images_take_turns(studio, image, kinds, calls):
    files = [image([[(20 * kind + 9, 0, 0)]], f"{kind}.png") for kind in range(kinds)]
    for index in range(400):
        sprite = gr.Sprite(image=files[index % kinds], order=index, pixels_per_unit=5)
        studio.scene.create(None, sprite, position=(index % 20 / 5 - 1.9, 1.9 - index // 20 / 5, 0))
    studio.scene.create("Out of view", gr.Sprite(), position=(9, 0, 0))
    assert studio.render().color[::2, ::2, 0].ravel().tolist() == [20 * (index % kinds) + 9 for index in range(400)]
    assert (costs(studio).draw_calls, costs(studio).triangles) == (calls, 800)


def test_it_is_as_steady_far_from_the_origin(studio, quarters):
    sprite = studio.scene.create("Sprite", gr.Sprite(**quarters))
    here = studio.render().color
    sprite.position.x = studio.camera.position.x = 1e9
    assert np.array_equal(studio.render().color, here)


def test_a_missing_image_shows_as_chequers_until_it_comes(studio, image, tmp_path):
    studio.scene.create("Sprite", gr.Sprite(image=tmp_path / "picture.png", pixels_per_unit=1), scale=(4, 4, 1))
    assert studio.color(-1.75, 1.75).tolist() == [255, 0, 255]
    studio.scene._assets.forget(image([[GREEN]]).as_posix())
    assert studio.color(-1.75, 1.75).tolist() == GREEN


def test_a_scene_of_sprites_with_no_camera_is_framed_from_the_front(renderer):
    scene = gr.Scene()
    sprite = scene.create("Sprite", gr.Sprite(), position=(50, 20, 0))
    frame = renderer.render(scene, (40, 40), quality="low")
    assert (frame.ids == sprite.id).mean() > 0.3
    assert np.ptp(frame.depth[frame.ids == sprite.id]) < 1e-5
