import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.scene.component_state import state_of
from support.studio import Studio, decoded, encoded

SIDE = 80
Y, X = (np.indices((SIDE, SIDE)) + 0.5 - SIDE / 2) * np.array([-4, 4])[:, None, None] / SIDE
"""Where each pixel's centre is."""


@pytest.fixture
def studio(renderer):
    studio = Studio(renderer)
    studio.scene.create("Wall", gr.Sprite(order=100), scale=(4, 4, 1))
    return studio


def lamp(studio, at=(0, 0), turn=0, **fields):
    return studio.scene.create(None, gr.Light2D(**fields), position=(*at, 0), rotation=(0, 0, turn))


def flat_lamp(studio, at, **fields):
    return lamp(studio, at, **{"range": 20, "falloff": 0, "shadow_softness": 0} | fields)


def picture(studio, **options):
    return studio.render((SIDE, SIDE), **options).color[..., :3].astype(float)


def stretch_inside(start, corners):
    """The shares of the way to each pixel at which it enters and leaves a convex, anticlockwise polygon."""
    sides = np.roll(corners, -1) - corners
    height, climb = ((start - corners) / sides).imag, ((X + Y * 1j - start)[..., None] / sides).imag
    crossings = -height / climb
    return np.where(climb > 0, crossings, 0).max(axis=2), np.where(climb < 0, crossings, np.inf).min(axis=2)


def assert_shadow(studio, light, polygons):
    """A pixel is dark if the way from the light leaves one polygon and is then in no other. Points are complex."""
    start = complex(light.position.x, light.position.y)
    enters, leaves = np.stack([stretch_inside(start, corners) for corners in polygons], axis=1)
    goes_on = ((enters < leaves[:, None] + 1e-9) & (leaves > leaves[:, None] + 1e-9)).any(axis=1)
    expected = ((enters.clip(0) < leaves) & (leaves < 1) & ~goes_on).any(axis=0)
    dark = picture(studio)[..., 0] < 128
    around = np.lib.stride_tricks.sliding_window_view(np.pad(expected, 1, "edge"), (3, 3))
    clear_cut = around.all(axis=(2, 3)) == around.any(axis=(2, 3))
    assert 100 < (expected & clear_cut).sum() < SIDE**2 - 100
    assert np.array_equal(dark[clear_cut], expected[clear_cut])


def test_global_lights_add_up_and_one_that_is_off_leaves_darkness(studio):
    first, second = lamp(studio, kind="global", color=(1, 0.5, 0), intensity=0.5), lamp(studio, kind="global")
    second.get(gr.Light2D).intensity = 0.1
    assert studio.color() == pytest.approx(encoded(decoded([1, 0.5, 0]) * 0.5 + 0.1), abs=1)
    first.active = second.get(gr.Light2D).enabled = False
    assert studio.color().tolist() == [0, 0, 0]
    assert studio.color(mode="unlit").tolist() == [255] * 3
    studio.scene.create("Flame", gr.Sprite(lit=False, tint=(1, 0, 0), order=101), position=(1, 1, 0))
    assert studio.color(1, 1).tolist() == [255, 0, 0]
    first.destroy()
    second.destroy()
    assert studio.color().tolist() == [255] * 3


@pytest.mark.parametrize("falloff", [0.5, 2])
@pytest.mark.parametrize("on_tiles", [False, True])
def test_a_point_light_fades_alike_on_sprites_and_tiles_at_any_z(studio, tmp_path, falloff, on_tiles):
    if on_tiles:
        PIL.Image.new("RGB", (16, 16), "white").save(tmp_path / "white.png")
        studio.scene["Wall"].destroy()
        studio.scene.create("Tiles").add(gr.TileMap(tileset=tmp_path / "white.png", collision="none")).fill(
            -2, -2, 4, 4, 1
        )
    lamp(studio, (2.5, 0.5), range=4, falloff=falloff, intensity=1.5).position.z = -30
    expected = 1.5 * (1 - np.hypot(X - 2.5, Y - 0.5) / 4).clip(0) ** falloff
    assert np.abs(picture(studio)[..., 1] - encoded(expected)).max() < 2


@pytest.mark.parametrize(("turn", "mirror", "inner", "outer"), [(30, 1, 10, 40), (0, -1, 100, 150)])
def test_a_cone_shines_along_x_and_fades_between_its_angles(studio, turn, mirror, inner, outer):
    flat_lamp(studio, (0, 0), turn=turn, kind="cone", inner_angle=inner, outer_angle=outer).scale.x = mirror
    angles = np.abs(np.angle((X + Y * 1j) * mirror / np.exp(1j * np.radians(turn)), deg=True))
    share = ((outer - angles) / (outer - inner)).clip(0, 1)
    assert np.abs(picture(studio)[..., 1] - encoded(share**2 * (3 - 2 * share))).max() < 2


@pytest.mark.parametrize("at", [(1.5, 0.1), (-0.6, -1.7)])
def test_rectangles_and_circles_cast_shadows_and_are_lit_themselves(studio, at):
    box = studio.scene.create("Box", gr.Collider2D(size=(1, 0.5)), position=(0, 0, 7), rotation=(0, 0, 30))
    box.scale.y = -1
    studio.scene.create("Ball", gr.Collider2D(shape="circle", radius=0.3), position=(-1, 1, 0))
    corners = np.array([-2 - 1j, 2 - 1j, 2 + 1j, -2 + 1j]) / 4 * np.exp(1j * np.radians(30))
    assert_shadow(studio, flat_lamp(studio, at), [corners, -1 + 1j + 0.3 * np.exp(2j * np.pi * np.arange(90) / 90)])


def test_only_solid_active_colliders_of_the_chosen_groups_cast_and_never_one_around_the_light(studio):
    box = studio.scene.create("Box", gr.Collider2D(group="crate"))
    light, collider = flat_lamp(studio, (-1.5, 0)).get(gr.Light2D), box.get(gr.Collider2D)
    for owner, field, value in (
        (collider, "solid", False),
        (collider, "enabled", False),
        (box, "active", False),
        (box, "position", (-1.4, 0, 0)),
        (light, "shadows", False),
        (light, "shadow_groups", ["level"]),
    ):
        assert studio.color(1.5)[0] == 0
        former = getattr(owner, field)
        setattr(owner, field, value)
        assert studio.color(1.5)[0] == 255, field
        setattr(owner, field, former)
    light.shadow_groups = ["level", "crate"]
    assert studio.color(1.5)[0] == 0


def test_softness_is_the_angle_over_which_a_shadow_fades(studio):
    studio.scene.create("Box", gr.Collider2D(size=(0.1, 4)), position=(-2.5, -2, 0))
    flat_lamp(studio, (-3, 0), shadow_softness=10)
    expected = (np.degrees(np.arctan2(Y, X + 3)) / 10 + 0.5).clip(0, 1)
    assert np.abs(decoded(picture(studio)[..., 0] / 255) - expected).max() < 0.03


@pytest.mark.parametrize(
    "lattice",
    [
        {},
        {"shape": "isometric"},
        {"shape": "hexagon"},
        {"shape": "hexagon", "stagger": "even columns", "hex_side": 0.3},
    ],
)
def test_solid_tiles_cast_one_shadow_with_no_seams_across_cells_and_chunks(studio, lattice):
    tiles = gr.TileMap(cell_size=(0.5, 0.5), collision="listed", solid_tiles=[1], **lattice)
    # Raised a little, so that no side runs through the centres of pixels.
    studio.scene.create("Tiles", tiles, scale=(-1, 1, 1), position=(0, 0.011, 0))
    light = flat_lamp(studio, (-1.9, 0.87))
    tiles.fill(-5, -5, 10, 10, 2)
    tiles.fill(-1, -1, 3, 1, 1)
    picture(studio)
    tiles.fill(-1, 0, 2, 1, 1)
    cells = [(x, y) for x in range(-2, 3) for y in (-1, 0) if tiles.get_tile(x, y) == 1]
    corners = state_of(tiles).lattice.centres(cells)[:, None] + state_of(tiles).lattice.outline
    assert_shadow(studio, light, corners[:, ::-1] @ (-1, 1j) + 0.011j)
    tiles.solid_tiles = [3]
    assert picture(studio).min() == 255


def test_many_lights_each_reach_their_own_place_and_those_out_of_view_take_no_room(studio):
    expected = np.zeros_like(X)
    for index in range(121):
        x, y = index % 11 * 0.36 - 1.8, index // 11 * 0.36 - 1.8
        lamp(studio, (x, y), range=0.3)
        lamp(studio, (x + 20, y), intensity=100)
        expected += (1 - np.hypot(X - x, Y - y) / 0.3).clip(0) ** 2
    assert np.abs(picture(studio)[..., 0] - encoded(expected)).max() < 2
    for _ in range(20):
        lamp(studio, intensity=1e-6)
    assert np.abs(picture(studio)[..., 0] - encoded(expected)).max() < 2


def test_lights_come_back_from_a_file_and_through_a_prefab_far_from_the_origin(studio, tmp_path):
    studio.scene.create("Box", gr.Collider2D(), position=(1, 0, 0))
    lamp(studio, (-1, 0), kind="cone", color="#ff8040", shadow_groups=["default"])
    before = picture(studio)
    studio.scene.save(tmp_path / "room.scene.json")
    studio.scene = gr.Scene()
    studio.scene.instantiate(tmp_path / "room.scene.json", position=(1e8, -1e8, 0))
    assert before.max() > 200 and np.abs(picture(studio) - before).max() <= 1


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_concave_polygon_casts_its_own_shadow_unless_the_light_is_inside(studio, mirror):
    points = [(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)]
    studio.scene.create(None, gr.Collider2D(shape="polygon", points=points), scale=(mirror, 1, 1))
    light = flat_lamp(studio, (0.61 * mirror, 0.52), shadows=True)
    arms = [np.array([0, w, w + h * 1j, h * 1j]) for w, h in ((1, 0.3), (0.3, 1))]
    assert_shadow(studio, light, [each if mirror > 0 else -each.conj()[::-1] for each in arms])
    light.position = 0.1 * mirror, 0.1, 0
    assert picture(studio).min() > 128


def test_a_tile_casts_the_shadow_of_its_own_shape(studio, tmp_path):
    PIL.Image.new("RGBA", (16, 16)).save(tmp_path / "t.png")
    (tmp_path / "t.tsx").write_text(
        '<tileset tilewidth="16" tileheight="16"><image source="t.png"/><tile id="0"><objectgroup>'
        '<object><polygon points="0,16 16,16 16,0"/></object></objectgroup></tile></tileset>'
    )
    studio.scene.create(None).add(gr.TileMap(tileset=tmp_path / "t.tsx")).set_tile(0, 0, 1 | gr.TileMap.FLIP_X)
    assert_shadow(studio, flat_lamp(studio, (-1.03, 0.41), shadows=True), [np.array([0, 1, 1j])])
