import numpy as np
import PIL.Image
import pytest

import greenroom as gr


@pytest.fixture
def atlas(tmp_path):
    pixels = np.zeros((100, 300, 3), np.uint8)
    for index in range(3):
        pixels[:, index * 100 : index * 100 + 100, index] = 255
    PIL.Image.fromarray(pixels).save(tmp_path / "hero.png")
    names = ("fall", "run1", "run2")
    frames = "".join(
        f'<SubTexture name="{name}" x="{at * 100}" y="0" width="100" height="100"/>' for at, name in enumerate(names)
    )
    (tmp_path / "hero.xml").write_text(f'<TextureAtlas imagePath="hero.png">{frames}</TextureAtlas>')
    return tmp_path / "hero.xml"


def test_a_sprite_with_parallax_is_picked_boxed_moved_and_framed_where_it_shows(ui, view):
    scene = gr.Scene()
    moon = scene.create("Moon", gr.Sprite(tint="#ff0000", parallax=(0.25, 1)), position=(8, 1, 0))
    view.load(scene, target=(20, 0, 0), distance=14, is_2d=True)
    assert view.picture()(23, 1, 0).ravel().tolist() == [255, 0, 0]
    ui.click(view.at(23.3, 1.3, 0))
    assert ui.selected == ["Moon"]
    ui.select()
    ui.drag(view.at(22, 0, 0), view.at(24, 2, 0))
    assert ui.selected == ["Moon"]
    view.slide("Move X", (-2, 0, 0), through=(23, 1, 0))
    assert moon.position.x == pytest.approx(6, abs=0.05)
    ui.press("F")
    view.glide()
    assert view.pose.target[:2] == pytest.approx((moon.position.x * 4, 1))


def test_a_dropped_atlas_plays_and_its_frames_and_clips_are_picked_from_pictures(ui, view, atlas):
    scene = view.load(gr.Scene(), is_2d=True)
    ui.move(view.at(1, 1, 0))
    ui.drop(atlas)
    hero = scene["hero"]
    assert hero.get(gr.Animator2D).autoplay == "run" and view.steps == ["Place hero.xml"]
    ui.click("autoplay", "Inspector")
    ui.type("fa")
    ui.press("Enter")
    assert hero.get(gr.Animator2D).autoplay == "fall"
    hero.remove(hero.get(gr.Animator2D))
    ui.settle()
    ui.click("frame", "Inspector")
    x, y = map(round, ui.find("run2", "Thumbnails").at(0.5, 0.4))
    assert np.asarray(ui.picture())[y, x, :3].tolist() == [0, 0, 255]
    ui.click("run2", "Thumbnails")
    assert hero.get(gr.Sprite).frame == "run2"


def test_an_image_is_placed_before_a_backdrop_and_replaces_a_small_sprites(ui, view, atlas, tmp_path):
    PIL.Image.new("RGB", (4000, 2000)).save(tmp_path / "sky.png")
    scene = gr.Scene()
    sky = scene.create("Sky").add(gr.Sprite(image=tmp_path / "sky.png", order=3))
    coin = scene.create("Coin", position=(-3, 0, 0)).add(gr.Sprite(order=5))
    view.load(scene, distance=14, is_2d=True)
    for x in (3, -3):
        ui.move(view.at(x, 0, 0))
        ui.drop(tmp_path / "hero.png")
    assert sky.image.endswith("sky.png") and coin.image.endswith("hero.png")
    assert view.picture()(3, 0, 0).ravel().tolist() == [0, 255, 0] and scene["hero"].get(gr.Sprite).order == 4
    assert scene["hero"].get(gr.Sprite).image.endswith("hero.xml")


@pytest.mark.parametrize("target", [(3.3, 0.6, 0), (500.4, 80.2, 0)])
def test_a_new_camera_sees_the_level_and_a_new_map_lies_on_the_grid(ui, view, renderer, target):
    scene = gr.Scene()
    crate = scene.create("Crate", gr.Sprite(), position=(2, 1, 30))
    view.load(scene, target=target, distance=14, is_2d=True)
    ui.menu("Create", "Camera")
    assert scene["Camera"].get(gr.Camera).projection == "orthographic"
    assert crate.id in renderer.render(scene, size=(32, 32)).ids
    ui.menu("Create", "TileMap")
    assert tuple(scene["TileMap"].position) == tuple(map(round, target)) and len(view.steps) == 2


@pytest.mark.parametrize("is_2d", [True, False])
def test_a_camera_that_is_added_suits_the_view_and_moves_nothing_else(ui, view, is_2d):
    scene = gr.Scene()
    empty, hero = scene.create("Empty"), scene.create("Hero", gr.Sprite())
    view.load(scene, is_2d=is_2d)
    ui.select(empty, hero)
    ui.click("Add component", "Inspector")
    ui.type("Camera")
    ui.press("Enter")
    assert {each.get(gr.Camera).projection for each in (empty, hero)} == {"orthographic" if is_2d else "perspective"}
    assert (empty.position.z > 1, hero.position.z, len(view.steps)) == (is_2d, 0, 1)
