import contextlib
import random

import numpy as np
import pytest

from greenroom import GreenroomError
from greenroom.assets.hdr import decode_hdr, read_hdr
from support.corpus import CORPUS, needs_corpus
from support.studio import hdr_bytes

LIGHT = np.arange(1, 19).reshape(2, 3, 3) / 4
RUNS = (
    b"#?RGBE\n# a note\nEXPOSURE=1\n\n-Y 1 +X 8\n\2\2\0\x08"
    + b"\x88\x80"
    + b"\x04\0\x20\x40\x60\x84\x10"
    + b"\x88\0\x88\x82"
)


def test_runs_and_literals_are_expanded():
    expected = [(2, green, 0) for green in (0, 0.5, 1, 1.5, 0.25, 0.25, 0.25, 0.25)]
    assert np.array_equal(decode_hdr(RUNS, "a.hdr"), [expected])


@pytest.mark.parametrize(
    ("stored", "order"),
    [
        (LIGHT, "-Y {} +X {}"),
        (LIGHT[::-1], "+Y {} +X {}"),
        (LIGHT[:, ::-1], "-Y {} -X {}"),
        (LIGHT[::-1].swapaxes(0, 1), "+X {} +Y {}"),
    ],
)
def test_every_order_of_rows_gives_the_same_picture(stored, order):
    assert np.array_equal(decode_hdr(hdr_bytes(stored, order), "a.hdr"), LIGHT)


def test_a_header_with_windows_line_ends_is_read():
    assert np.array_equal(decode_hdr(hdr_bytes(LIGHT).replace(b"\n", b"\r\n", 4), "a.hdr"), LIGHT)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a Radiance"),
        (b"\x89PNG\r\n", "not a Radiance"),
        (RUNS[:-1], "cut short"),
        (RUNS.replace(b"\x88\x82", b"\x89\x82"), "damaged"),
        (RUNS.replace(b"-Y 1 +X 8", b"-Y 30000 +X 30000"), "30000 x 30000"),
        (RUNS.replace(b"-Y 1", b"-Y 0"), "8 x 0"),
        (RUNS.replace(b"EXPOSURE=1", b"FORMAT=32-bit_rle_xyze"), "XYZ"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(data, message):
    with pytest.raises(GreenroomError, match=f"sky.hdr.*{message}"):
        decode_hdr(data, "sky.hdr")


def test_any_damage_loads_or_is_refused():
    chance, loaded = random.Random(4), 0
    for _ in range(3000):
        data = bytearray(chance.choice((RUNS, hdr_bytes(LIGHT))))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = chance.choice((chance.randbytes(1), b"", b"99", b"\xff", b"\0"))
        with contextlib.suppress(GreenroomError):
            assert np.isfinite(decode_hdr(bytes(data), "a.hdr")).all()
            loaded += 1
    assert 300 < loaded < 2700


@needs_corpus
def test_a_real_file_is_read():
    light = read_hdr(str(CORPUS / "hdr" / "lightroom_14b.hdr"))
    assert light.shape[1] == light.shape[0] * 2
    assert light.max() > 5 > light.mean() > 0.1
