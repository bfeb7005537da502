import struct

import numpy as np
import OpenEXR
import pytest

from greenroom import GreenroomError
from greenroom.assets.exr_decoder import UnusableError, pixels_of
from greenroom.assets.hdr import MOST_PIXELS, read_hdr
from support.studio import Studio, hdr_bytes

LIGHT = (np.arange(1, 97).reshape(4, 8, 3) / 128).astype(np.float32)
GREY = np.ascontiguousarray(LIGHT[..., 0])


def tiled():
    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 3
    return {"type": OpenEXR.tiledimage, "tiles": tiles, "compression": OpenEXR.PIZ_COMPRESSION}


@pytest.fixture
def write(tmp_path):
    def write(channels, **header):
        OpenEXR.File({"type": OpenEXR.scanlineimage} | header, channels).write(str(tmp_path / "plain.exr"))
        return (tmp_path / "plain.exr").replace(tmp_path / "Küste am Abend.EXR")

    return write


@pytest.mark.parametrize(
    ("channels", "header", "expected"),
    [
        ({"RGB": LIGHT}, {}, LIGHT),
        ({"RGB": LIGHT.astype(np.float16)}, tiled(), LIGHT),
        ({"RGBA": np.dstack([LIGHT, GREY])}, {}, LIGHT),
        ({"Y": GREY}, {}, np.dstack([GREY] * 3)),
        ({"Y": GREY, "RY": GREY * 0, "BY": GREY * 0}, {}, np.dstack([GREY] * 3)),
        ({f"View.Combined.{name}": LIGHT[..., k].copy() for k, name in enumerate("RGB")}, {}, LIGHT),
        ({"RGB": LIGHT}, {"displayWindow": ((0, -2), (5, 3))}, np.pad(LIGHT[:, :6], ((2, 0), (0, 0), (0, 0)))),
        ({"RGB": np.array([[(np.nan, -2, np.inf)]], np.float32)}, {}, [[(0, 0, 1e20)]]),
    ],
)
def test_each_layout_gives_its_light(write, channels, header, expected):
    assert pixels_of(write(channels, **header).read_bytes(), MOST_PIXELS) == pytest.approx(np.array(expected))


def test_it_lights_a_scene_as_the_same_radiance_picture_does(write, renderer, tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr_bytes(LIGHT))
    studio, pictures = Studio(renderer, intensity=1, background="sky"), []
    studio.add("builtin:sphere", scale=(3, 3, 3))
    for studio.environment.hdr in (write({"RGB": LIGHT}), tmp_path / "sky.hdr"):
        pictures.append(studio.render().color)
    assert np.array_equal(*pictures)
    assert not studio.scene.problems


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not an OpenEXR picture"),
        (lambda data: data[:-20], "cut short or damaged"),
        (lambda data: data.replace(struct.pack("<2i", 7, 3), struct.pack("<2i", 19999, 9999)), "20000 x 10000 pixels"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_printed(write, capfd, spoil, message):
    path = write({"RGB": LIGHT})
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(GreenroomError, match=f"Abend.EXR.*{message}"):
        read_hdr(str(path))
    assert capfd.readouterr() == ("", "")


def test_what_is_no_panorama_of_light_is_refused(write):
    with pytest.raises(UnusableError, match="neither R, G and B"):
        pixels_of(write({"U": GREY, "V": GREY}).read_bytes(), MOST_PIXELS)
    with pytest.raises(UnusableError, match="too many layers"):
        pixels_of(write(dict.fromkeys("RGBAZ", GREY)).read_bytes(), GREY.size)
    with pytest.raises(UnusableError, match="cube map"):
        pixels_of(write({"RGB": LIGHT}, envmap=OpenEXR.ENVMAP_CUBE).read_bytes(), MOST_PIXELS)
