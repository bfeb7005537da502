from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.assets.mesh import Primitive
from support.studio import decoded, encoded, pixel, reflected, square, texture

RED, GREEN, BLUE, GREY = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (128, 128, 128, 255)
QUARTERS = [[RED, GREEN], [BLUE, GREY]]


def unlit(**fields):
    return Material(unlit=True, **fields)


def quarters(frame):
    return [tuple(frame.color[row, column]) for row in (10, 30) for column in (10, 30)]


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({}, [RED, GREEN, BLUE, GREY]),
        ({"offset": (0.5, 0)}, [GREEN, RED, GREY, BLUE]),
        ({"offset": (0.5, 0), "wrap_u": "clamp"}, [GREEN, GREEN, GREY, GREY]),
        ({"offset": (0, 1), "wrap_v": "mirror"}, [BLUE, GREY, RED, GREEN]),
        ({"scale": (0.5, 1)}, [RED, RED, BLUE, BLUE]),
        ({"rotation": np.pi / 2}, [BLUE, RED, GREY, GREEN]),
        ({"uv_set": 1}, [GREY] * 4),
    ],
)
def test_a_texture_lies_as_its_transform_and_sampler_say(studio, sampling, expected):
    studio.environment.tone_mapping = "neutral"
    studio.add(square(unlit(base_color_texture=texture(QUARTERS, **sampling)), uv1=[(0.9, 0.9)] * 4))
    assert quarters(studio.render()) == expected


def test_mipmaps_average_fine_detail_in_linear_light(studio):
    checks = np.array([(0, 0, 0, 255), (255,) * 4])[np.indices((256, 256)).sum(axis=0) % 2]
    studio.add(square(unlit(base_color_texture=texture(checks, smooth_minify=True, mipmaps="linear"))))
    assert studio.render().color[..., 0] == pytest.approx(encoded(0.5), abs=2)


def test_factor_vertex_colour_and_the_objects_colour_multiply(studio):
    studio.add(square(unlit(base_color=(0.5, 1, 1, 1)), colors=[(1, 0.25, 1, 1)] * 4), color=(1, 1, 0.5))
    assert studio.color() == pytest.approx(encoded(np.array([0.5, 0.25, decoded(0.5)])), abs=1)


def test_metalness_roughness_and_emission_come_from_their_maps(studio):
    material = Material(
        base_color=(0.9, 0.6, 0.3, 1),
        metallic=0.8,
        roughness=1,
        metallic_roughness_texture=texture([[(0, 128, 204, 255)]]),
        emissive=(0.1, 0, 0.2),
        emissive_strength=3,
        emissive_texture=texture([[GREY]]),
    )
    studio.add(square(material))
    studio.light(rotation=(-30, 0, 0), intensity=1)
    lit = reflected((0, 0.5, 0.75**0.5), (0.9, 0.6, 0.3), 0.64, 128 / 255)
    assert studio.color() == pytest.approx(encoded(lit + decoded(128 / 255) * np.array([0.3, 0, 0.6])), abs=1)


def test_occlusion_dims_the_sky_and_not_a_light(studio):
    white = dict.fromkeys(("sky_color", "horizon_color", "ground_color"), (1, 1, 1))
    for name, value in (white | {"intensity": 1}).items():
        setattr(studio.environment, name, value)
    shaded = Material(base_color=(0.1, 0.1, 0.1, 1), roughness=1, occlusion_texture=texture([[(0, 9, 9, 255)]]))
    studio.light(intensity=4)
    for strength in (0, 0.75, 1):
        studio.add(square(replace(shaded, occlusion_strength=strength)), position=(0, 0, strength))
        sky, sun = 0.1 + 0.9 * 0.013, reflected((0, 0, 1), (0.1,) * 3, roughness=1) * 4
        assert studio.color() == pytest.approx(encoded(sky * (1 - strength) + sun), abs=1)


@pytest.mark.parametrize("tangents", [None, [(1, 0, 0, 1)] * 4])
@pytest.mark.parametrize(("scale", "turn"), [((1, 1, 1), 0), ((-1, 1, 1), 0), ((1, 1, 1), 180)])
def test_a_normal_map_leans_right_and_up_on_mirrored_and_back_faces_too(studio, tangents, scale, turn):
    material = Material(normal_texture=texture([[(191, 223, 204, 255)]]), normal_scale=0.5, double_sided=True)
    studio.add(square(material, tangents=tangents), scale=scale, rotation=(0, turn, 0))
    leaning = (np.array([191, 223, 204]) / 127.5 - 1) * (0.5, 0.5, 1) * scale * (1, -1 if turn else 1, 1)
    assert studio.render().normals[20, 20] == pytest.approx(leaning / np.linalg.norm(leaning), abs=1e-3)


def test_only_a_double_sided_back_is_drawn_and_it_is_lit_as_a_front(studio):
    studio.light(intensity=2)
    single = studio.add(square(), rotation=(0, 180, 0), position=(0, 0, 1))
    double = studio.add(square(Material(double_sided=True), normals=None), rotation=(0, 180, 0))
    assert studio.render().object_at(20, 20) is double
    assert studio.color() == pytest.approx(encoded(reflected((0, 0, 1)) * 2), abs=1)
    single.rotation, single.scale = (0, 0, 0), (-1, 1, 1)
    assert studio.render().object_at(20, 20) is single


def test_a_mask_cuts_colour_and_ids_and_an_opaque_material_ignores_alpha(studio):
    fading = texture([[(255, 255, 255, 100), (255, 255, 255, 60)]])
    front = studio.add(square(unlit(base_color_texture=fading, alpha_mode="mask", alpha_cutoff=0.3)), (0, 0, 1))
    back = studio.add(square(unlit(base_color=(1, 0, 0, 0))))
    frame = studio.render()
    assert quarters(frame)[:2] == [(255,) * 4, RED]
    assert (frame.object_at(10, 10), frame.object_at(30, 10)) == (front, back)


def test_blended_surfaces_are_drawn_from_the_back_whatever_their_meshes(studio):
    glass = studio.add(square(unlit(alpha_mode="blend", base_color=(1, 1, 1, 0.5))), (0, 0, 3), color=(1, 0, 0))
    other = studio.add(square(unlit()), (0, 0, 2), color=(0, 1, 0, 0.5))
    studio.add(glass.get(gr.MeshRenderer).mesh, (0, 0, 1), color=(0, 0, 1))
    assert studio.color() == pytest.approx(encoded(np.array([0.5, 0.25, 0.125])), abs=1)
    other.position.z = 4
    assert studio.color() == pytest.approx(encoded(np.array([0.25, 0.5, 0.125])), abs=1)
    assert studio.render().object_at(20, 20) is other


def test_lines_and_points_are_drawn_in_their_colour(studio):
    ends = np.array([(-1, 0.05, 0), (1, 0.05, 0), (0.55, 1.05, 0)], np.float32)
    line = Primitive(ends, np.array([0, 1], np.uint32), "lines")
    studio.add(line, color=(1, 0, 0))
    point = studio.add(replace(line, indices=np.array([2], np.uint32), mode="points"), color=(0, 1, 0))
    frame = studio.render()
    assert (frame.color[19, 11:29] == RED).all()
    assert tuple(frame.color[pixel(0.55, 1.05)]) == GREEN
    assert np.count_nonzero(frame.ids == point.id) == 1


def test_what_is_missing_shows_in_magenta_until_it_comes(studio, tmp_path):
    studio.add(str(tmp_path / "gone.glb"), position=(1.5, 1.5, 1))
    studio.add(square(unlit()), texture=tmp_path / "late.png")
    color = studio.render().color
    assert tuple(color[pixel(1.55, 1.55)]) == tuple(color[2, 2]) == (255, 0, 255, 255)
    PIL.Image.new("RGB", (64, 64), (0, 255, 0)).save(tmp_path / "late.png")
    studio.scene._assets.forget((tmp_path / "late.png").as_posix())
    assert tuple(studio.render().color[2, 2]) == GREEN


def test_the_modes_show_colour_normals_and_edges(studio):
    studio.environment.tone_mapping, studio.environment.fog_density = "neutral", 1
    studio.add(square(half=1.05), color=(0.2, 0.4, 1), rotation=(0, 0, 0))
    assert studio.color(mode="unlit").tolist() == [51, 102, 255]
    assert studio.color(mode="normals") == pytest.approx((127.5, 127.5, 255), abs=1)
    wires = studio.render(mode="wireframe").color[..., 0] > 0
    assert (wires[9, 15], wires[15, 9], wires[20, 19], wires[15, 15], wires[25, 25]) == (True, True, True, False, False)


def test_a_material_file_is_shared_and_shows_an_edit_at_once(studio, tmp_path):
    path = tmp_path / "paint.material.json"
    for x in (-1, 1):
        studio.add(position=(x, 0, 0), material=path)
    for color, expected in (("#ff0000", RED), ("#0000ff", BLUE)):
        path.write_text(f'{{"format": "greenroom-material", "version": 1, "base_color": "{color}", "unlit": true}}')
        studio.scene._assets.forget(path.as_posix())
        assert (studio.render().color[20, [10, 30]] == expected).all()
