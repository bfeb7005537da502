import struct
import zlib

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.ground import ground, hills
from support.studio import decoded
from support.validator import needs_validator, validation_errors

LEVELS = np.random.default_rng(1).integers(0, 65536, (33, 33)).astype(np.uint16)


def png(levels, color_type, channels):
    """16 bits a channel, which Pillow writes only for grey."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + row.repeat(channels).astype(">u2").tobytes() for row in levels)
    header = struct.pack(">IIBBBBB", *levels.shape[::-1], 16, color_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("grey.png", lambda path: path.write_bytes(png(LEVELS, 0, 1))),
        ("colour.PNG", lambda path: path.write_bytes(png(LEVELS, 2, 3))),
        ("grey with alpha.png", lambda path: path.write_bytes(png(LEVELS, 4, 2))),
        ("colour with alpha.png", lambda path: path.write_bytes(png(LEVELS, 6, 4))),
        ("little.tif", lambda path: PIL.Image.fromarray(LEVELS).save(path)),
        ("big.tiff", lambda path: PIL.Image.fromarray(LEVELS.astype(">u2")).save(path)),
        ("bare.r16", lambda path: LEVELS.astype("<u2").tofile(path)),
    ],
)
def test_all_sixteen_bits_are_read_with_the_first_row_at_minus_z(tmp_path, name, write):
    write(tmp_path / name)
    land = ground()
    land.resample(33)
    land.import_heights(tmp_path / name, -5, 650.35)
    assert (land.resolution, land.size) == (33, 64)
    assert land.get_heights() == pytest.approx(LEVELS / 100 - 5, abs=1e-4)
    assert land.height_at(32, -32) == pytest.approx(LEVELS[0, -1] / 100 - 5)


def test_a_map_of_eight_bits_and_another_size_is_stretched_over_the_ground(tmp_path):
    PIL.Image.fromarray(np.tile(np.arange(0, 256, 3, dtype=np.uint8), (40, 1))).save(tmp_path / "ramp.png")
    land = ground()
    land.import_heights(tmp_path / "ramp.png")
    assert land.resolution == 129
    assert [land.height_at(x, 9) for x in (-32, 16, 32)] == pytest.approx([0, 75, 100])


def test_an_exported_png_remembers_its_range_and_a_bare_file_is_given_it(tmp_path):
    land = ground(hills)
    low, high = land.export_heights(tmp_path / "a.png")
    levels = np.asarray(PIL.Image.open(tmp_path / "a.png"))
    assert (levels.dtype, levels.min(), levels.max()) == (np.uint16, 0, 65535)
    land.export_heights(tmp_path / "a.r16")
    assert (tmp_path / "a.r16").read_bytes() == levels.astype("<u2").tobytes()
    for arguments in (("a.png",), ("a.r16", low, high)):
        (other := ground()).import_heights(tmp_path / arguments[0], *arguments[1:])
        assert other.get_heights() == pytest.approx(land.get_heights(), abs=2e-4)
    with pytest.raises(gr.GreenroomError, match="beyond 0 to 1"):
        land.export_heights(tmp_path / "a.png", 0, 1)
    with pytest.raises(gr.GreenroomError, match=r"must end in"):
        land.export_heights(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("gone.png", lambda path: None, "gone.png"),
        ("words.png", lambda path: path.write_text("heights"), "not a height map"),
        ("pointer.r16", lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
        ("cut.png", lambda path: path.write_bytes(png(LEVELS, 0, 1)[:900]), "truncated"),
        ("wide.png", lambda path: PIL.Image.new("L", (5000, 2)).save(path), "4,097"),
        ("floats.tif", lambda path: PIL.Image.new("F", (9, 9)).save(path), "16-bit"),
        ("odd.raw", lambda path: path.write_bytes(bytes(33 * 33)), "square"),
        ("empty.r16", lambda path: path.touch(), "0 by 0"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, name, write, message):
    write(tmp_path / name)
    land = ground(hills)
    before = land.heights
    with pytest.raises(gr.GreenroomError, match=message):
        land.import_heights(tmp_path / name)
    assert (land.heights, land.resolution) == (before, 65)


@pytest.fixture
def exported(cli, tmp_path):
    PIL.Image.new("RGB", (4, 4), (200, 40, 0)).save(tmp_path / "clay.png")
    land = ground(hills, place={"position": (1, 2, 3)}, color_0=(0, 0.5, 0), texture_1=tmp_path / "clay.png")
    land.paint(1, (-31, -29), 5, hardness=1)
    land.object.scene.save(tmp_path / "a.scene.json")
    result = cli("convert", tmp_path / "a.scene.json", tmp_path / "a.glb")
    return land.object.scene, tmp_path / "a.glb", result.out + result.err


def test_a_glb_carries_the_ground_as_a_coloured_mesh_and_says_what_it_lost(exported):
    original, path, said = exported
    assert "textures" in said and "collider" in said
    scene = gr.Scene.load(path)
    assert scene.stats().triangles == 2 * 64 * 64
    assert np.array(scene.stats().bounds) == pytest.approx(np.array(original.stats().bounds), abs=1e-5)
    (part,) = scene._assets.mesh(scene["Ground"].get(gr.MeshRenderer).mesh).primitives
    assert part.colors[[0, -1], :3] == pytest.approx(decoded([(200 / 255, 40 / 255, 0), (0, 0.5, 0)]), abs=0.005)
    a, b, c = part.positions[part.indices].reshape(-1, 3, 3).transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    assert ((faces * part.normals[part.indices[::3]]).sum(axis=1) > 0.99 * np.linalg.norm(faces, axis=1)).all()


@needs_validator
def test_the_glb_is_valid(exported):
    assert validation_errors([exported[1]]) == {}


def test_importing_a_smaller_height_map_leaves_the_paint_as_it_was(tmp_path):
    (tmp_path / "small.r16").write_bytes(np.tile(np.arange(33, dtype="<u2") * 1000, 33).tobytes())
    land = gr.Landscape(resolution=257)
    land.paint(2, (3, 3), 1.5, hardness=1)
    paint = land.get_weights()
    land.import_heights(tmp_path / "small.r16", 0, 65.535)
    assert np.array_equal(land.get_weights(), paint) and land.size == 256
    assert [land.height_at(x, 0) for x in (-128, 4, 128)] == pytest.approx([0, 16.5, 32], abs=1e-3)
