import struct

import numpy as np
import pytest

import greenroom as gr
from greenroom.assets import polygons
from support.corpus import CORPUS, needs_corpus
from support.models import TRIANGLE, png, primitives, problems

CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
STL = "solid Wedge\nfacet normal 0 0 1\nouter loop\n{}endloop\nendfacet\nendsolid Wedge\n".format(
    CORNERS.replace("v", "vertex")
)
PLY = """ply
format {} 1.0
comment TextureFile skin.png
element vertex 5
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 2
property list uchar int vertex_indices
property short flags
end_header
"""
PLY_POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1)]
PLY_FACES = [(0, 1, 4), (0, 1, 2, 3)]


def ply_file(encoding):
    order = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}[encoding]
    rows = [("3f3B", *point, 255, 128, 0) for point in PLY_POINTS]
    rows += [(f"B{len(face)}ih", len(face), *face, 7) for face in PLY_FACES]
    packed = [
        struct.pack(order + code, *row) if order else f"{' '.join(map(str, row))}\n".encode() for code, *row in rows
    ]
    return PLY.format(encoding).encode() + b"".join(packed)


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def triangles(path):
    return np.concatenate([each.positions[each.indices].reshape(-1, 3, 3) for each in primitives(path)])


def test_relative_indices_count_back_from_where_the_face_is(file):
    path = file("two.obj", f"{CORNERS}f -3 -2 -1\nv 0 0 5\nv 1 0 5\nv 0 1 5\nf -3 -2 -1\n")
    assert np.array_equal(triangles(path), [TRIANGLE, np.add(TRIANGLE, (0, 0, 5))])


@pytest.mark.parametrize("start", range(8))
@pytest.mark.parametrize("side", [1, -1])
def test_a_concave_face_keeps_its_outline(file, start, side):
    outline = np.roll([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)][::side], start, axis=0)
    path = file("u.obj", "".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6 7 8")
    a, b, c = triangles(path).transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] * side / 2
    assert (len(areas), areas.sum()) == (6, 7) and areas.min() >= 0


def test_a_spiral_face_takes_a_few_tries_a_corner(monkeypatch):
    turns = np.linspace(0, 40, 200)
    outline = np.concatenate([(turns + 3) * np.exp(1j * turns), ((turns + 1) * np.exp(1j * turns))[::-1]])
    points, tries, is_ear = np.stack([outline.real, outline.imag, np.zeros(400)], axis=1), [], polygons._is_ear
    monkeypatch.setattr(polygons, "_is_ear", lambda *corners: tries.append(1) or is_ear(*corners))
    a, b, c = points[polygons.triangulated(points, np.array([400]))].transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 2].min() > 0 and len(tries) < 4000


@needs_corpus
def test_a_ring_drawn_as_one_face_keeps_its_hole():
    a, b, c = triangles(CORPUS / "meshes/obj/concave_polygon.obj").transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 0]
    assert abs(areas).sum() == pytest.approx(abs(areas.sum()))


@pytest.mark.parametrize(
    "retyped",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \r  ").replace(" 0", "\t0"),
        lambda text: b"# caf\xe9\n" + text.encode(),
    ],
)
@pytest.mark.parametrize(("name", "text"), [("Wedge.OBJ", f"{CORNERS}f 1 2 \\\n 3 # last"), ("a.STL", STL)])
def test_a_text_file_loads_however_it_was_saved(file, name, text, retyped):
    path = file(name, retyped(text))
    assert np.array_equal(triangles(path), [TRIANGLE])
    assert "Wedge" in gr.Scene.load(path)


def test_objects_materials_and_textures_of_an_obj_file(file):
    file("my maps/벽.png", png([[(1, 2, 3)]]))
    file(
        "my kit.mtl",
        "newmtl Brick\nKd 0.5 1 0\nd 0.5\nmap_Kd -s 2 2 1 -clamp on .\\my maps\\벽.png\nnewmtl Lost\nmap_Kd x.png",
    )
    faces = "o Wall\nusemtl Brick\nf 1/1/1 2/1/1 3/1/1\nusemtl Lost\nf 1//1 2//1 3//1\no Wire\nl 1 2 3\np 1"
    path = file("house.obj", f"mtllib my kit.mtl\n{CORNERS}vt 0.25 0.25\nvn 0 0 2\n{faces}")
    brick, _, wire, dot = primitives(path)
    assert brick.material.base_color == pytest.approx((0.214041, 1, 0, 0.5), abs=1e-6)
    texture = brick.material.base_color_texture
    assert (texture.image.pixels.tolist(), texture.wrap_u) == ([[[1, 2, 3, 255]]], "clamp")
    # (0.25, 0.25) doubled is the middle of the image, from whichever edge one counts.
    assert (brick.uv0[0] * texture.scale + texture.offset).tolist() == [0.5, 0.5]
    assert (brick.normals[0].tolist(), brick.material.alpha_mode) == ([0, 0, 1], "blend")
    assert (wire.mode, wire.indices.tolist(), dot.mode) == ("lines", [0, 1, 1, 2], "points")
    scene = gr.Scene.load(path)
    assert [obj.name for obj in scene.walk()] == ["Wall", "Wire"]
    assert ["x.png does not exist" in each for each in problems(scene)] == [True]


@pytest.mark.parametrize("written", ["C:\\Users\\Ann\\wall.png", "/home/ann/wall.png"])
def test_a_texture_with_a_path_from_another_machine_is_found_beside_the_library(file, written):
    file("wall.png", png([[(1, 2, 3)]]))
    file("a.mtl", f"newmtl Wall\nmap_Kd {written}")
    (primitive,) = primitives(file("a.obj", f"mtllib a.mtl\n{CORNERS}usemtl Wall\nf 1 2 3"))
    assert primitive.material.base_color_texture.image.pixels.tolist() == [[[1, 2, 3, 255]]]


def test_of_several_libraries_the_first_that_has_a_material_gives_it(file):
    for name, color in (("a", "1 0 0"), ("b", "0 1 0"), ("c", "0 0 1")):
        file(f"{name}.mtl", f"newmtl Wall\nKd {color}")
    (primitive,) = primitives(file("a.obj", f"mtllib b.mtl c.mtl a.mtl\n{CORNERS}usemtl Wall\nf 1 2 3"))
    assert primitive.material.base_color == (0, 1, 0, 1)


def test_a_statement_that_cannot_be_used_does_not_cost_a_library_its_other_values(file):
    file("a.mtl", "newmtl Wall\nKd 0 1 0\nd -halo 0.5\nKe spectral glow.rfl\nnewmtl Roof\nKd xyz 1 1 1")
    path = file("a.obj", f"mtllib a.mtl\n{CORNERS}usemtl Wall\nf 1 2 3")
    assert primitives(path)[0].material.base_color == (0, 1, 0, 0.5)
    said = " ".join(problems(gr.Scene.load(path)))
    assert "'Wall' has a colour that is not RGB" in said and "'Roof' has a colour that is not RGB" in said


def test_a_missing_material_library_is_a_warning(file):
    scene = gr.Scene.load(file("a.obj", f"mtllib gone.mtl\n{CORNERS}usemtl Red\nf 1 2 3"))
    assert scene.stats().triangles == 1 and "gone.mtl does not exist" in problems(scene)[0]


def test_a_binary_stl_file_may_start_with_solid(file):
    facet = struct.pack("<12fH", 0, 0, 1, *np.ravel(TRIANGLE), 0)
    assert np.array_equal(triangles(file("a.stl", b"solid".ljust(80) + struct.pack("<I", 1) + facet)), [TRIANGLE])


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_a_ply_file_may_mix_triangles_and_quads(file, encoding):
    file("skin.png", png([[(1, 2, 3)]]))
    (primitive,) = primitives(file("a.ply", ply_file(encoding)))
    assert np.array_equal(primitive.positions, PLY_POINTS)
    assert primitive.indices.tolist() == [0, 1, 4, 0, 1, 2, 0, 2, 3]
    assert primitive.colors[4] == pytest.approx((1, 0.21586, 0, 1), abs=1e-5)
    assert primitive.material.base_color_texture.image.pixels.shape == (1, 1, 4)


def test_a_ply_comment_may_name_the_end_of_the_header(file):
    (primitive,) = primitives(file("a.ply", ply_file("ascii").replace(b"TextureFile skin.png", b"up to end_header")))
    assert np.array_equal(primitive.positions, PLY_POINTS)


def test_ply_faces_may_have_their_own_colours_and_texture_coordinates(file):
    head = (
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\n"
    )
    head += "property list uchar int vertex_index\nproperty list uchar float texcoord\n"
    head += "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    (primitive,) = primitives(file("a.ply", head + CORNERS.replace("v ", "") + "3 2 0 1 6 0 0 1 0 1 0.25 0 255 0"))
    assert primitive.positions[primitive.indices].tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    assert primitive.uv0[primitive.indices].tolist() == [[0, 1], [1, 1], [1, 0.75]]
    assert primitive.colors.tolist() == [[0, 1, 0, 1]] * 3


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.obj", f"{CORNERS}v 1,5 0 0", "line 4"),
        ("a.obj", f"{CORNERS}f 1 2 4", "vertex 4"),
        ("a.obj", f"{CORNERS}v nan 0 0\nf 1 2 4", "NaN"),
        ("a.obj", CORNERS.encode("utf-16"), "not UTF-8"),
        ("a.obj", "<html>Not found</html>", "no vertices"),
        ("a.obj", "", "empty"),
        ("a.stl", STL[:-30], "cut short"),
        ("a.stl", bytes(80) + struct.pack("<I", 2**31) + bytes(50), "cut short"),
        ("a.ply", ply_file("binary_little_endian")[:-3], "less data"),
        ("a.ply", ply_file("ascii").replace(b"vertex 5", b"vertex 5000000000"), "the limit is"),
    ],
    ids=range(10),
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(file, name, content, said):
    with pytest.raises(gr.GreenroomError, match=f"{name}.*{said}"):
        gr.Scene.load(file(name, content))
