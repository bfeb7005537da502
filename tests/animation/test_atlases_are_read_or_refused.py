import json
import random

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.features.sprites.atlas import read_atlas
from greenroom.features.sprites.quads import SpriteQuads
from greenroom.features.sprites.sprite_frames import SpriteFrames

# One frame of 10 by 8, trimmed to the 3 by 2 at (4, 1), and packed at (5, 6) after a quarter turn.
STARLING = """<TextureAtlas imagePath="art\\sheet.png"><SubTexture name="용사.png" x="5" y="6" width="2" height="3"
 frameX="-4" frameY="-1" frameWidth="10" frameHeight="8" rotated="true"/></TextureAtlas>"""
GENERIC = """<?xml version="1.0"?><!-- a note --><TextureAtlas imagePath="C:/artist/sheet.png">
 <sprite n="용사" x="5" y="6" w="2" h="3" oX="4" oY="1" oW="10" oH="8" r="y"/></TextureAtlas>"""
HASH = """{"frames": {"용사.png": {"frame": {"x": 5, "y": 6, "w": 3, "h": 2}, "rotated": true,
 "spriteSourceSize": {"x": 4, "y": 1, "w": 3, "h": 2}, "sourceSize": {"w": 10, "h": 8}}},
 "meta": {"image": "sheet.png"}}"""


def aseprite(count=4, **tag):
    frames = {f"a {n}.ase": {"frame": {"x": n, "y": 0, "w": 1, "h": 1}, "duration": 100} for n in range(count)}
    return {"frames": frames, "meta": {"frameTags": [{"name": "go", "from": 0, "to": count - 1} | tag]}}


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_atlas(str(folder / name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("a.xml", STARLING), ("A b.XML", GENERIC), ("a.json", HASH)])
def test_a_trimmed_and_turned_frame_is_put_back_as_it_was_drawn(tmp_path, name, text, encoding):
    drawn, packed = np.arange(1, 7, dtype=np.uint8).reshape(2, 3), np.zeros((16, 16), np.uint8)
    packed[6:9, 5:7] = np.rot90(drawn, -1)
    PIL.Image.fromarray(packed).save(tmp_path / "sheet.png")
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    scene = gr.Scene()
    scene.create("A", gr.Sprite(image=tmp_path / name, frame="용사", pivot=(0, 1), pixels_per_unit=1))
    quads = SpriteQuads(scene._simulation)
    quads.sync()
    assert not scene.problems
    assert quads.corners[0].tolist() == [[4, -3], [7, -3], [7, -1], [4, -1]]
    bottom_left, _, top_right, top_left = quads.texels[0]
    for row, column in np.ndindex(2, 3):
        x, y = top_left + (top_right - top_left) * (column + 0.5) / 3 + (bottom_left - top_left) * (row + 0.5) / 2
        assert packed[int(y), int(x)] == drawn[row, column]


def test_numbered_frames_make_clips_in_the_order_of_their_numbers(tmp_path):
    names = ["walk_10.png", "walk_2.png", "jump.png", "walk_1.png"]
    frames = "".join(f'<sprite n="{name}" x="0" y="0" w="1" h="1"/>' for name in names)
    clips = read(tmp_path, "a.xml", f"<TextureAtlas>{frames}</TextureAtlas>").clips
    assert {name: clip.frames for name, clip in clips.items()} == {"walk": (3, 1, 0), "jump": (2,)}


@pytest.mark.parametrize(
    ("tag", "frames", "loop"),
    [
        ({"direction": "reverse"}, (2, 1, 0), None),
        ({"direction": "pingpong"}, (0, 1, 2, 1), None),
        ({"direction": "pingpong_reverse"}, (2, 1, 0, 1), None),
        ({"repeat": "2"}, (0, 1, 2, 0, 1, 2), False),
        ({"direction": "pingpong", "repeat": "3"}, (0, 1, 2, 1, 0, 1, 2), False),
    ],
)
def test_tags_keep_their_direction_and_repeats(tmp_path, tag, frames, loop):
    clip = read(tmp_path, "a.json", json.dumps(aseprite(3, **tag))).clips["go"]
    assert (clip.frames, clip.loop) == (frames, loop)


def test_sorted_keys_and_the_array_form_give_the_same_frames(tmp_path):
    atlas = aseprite(12)
    listed = atlas | {"frames": [{"filename": name} | frame for name, frame in atlas["frames"].items()]}
    for text in (json.dumps(atlas, sort_keys=True), json.dumps(listed)):
        assert [cell.x for cell in read(tmp_path, "a.json", text).cells] == list(range(12))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xml", "<map/>", "line 1: an atlas starts with <TextureAtlas>"),
        ("a.xml", GENERIC.replace('w="2"', 'w="2,5"'), "line 2: w must be"),
        ("a.xml", GENERIC.replace('x="5"', ""), "has no x"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><TextureAtlas/>', "entities"),
        ("a.xml", "<TextureAtlas/>", "no frames"),
        ("a.xml", "<TextureAtlas>" + '<sprite x="0" y="0" w="1" h="1"/>' * 65_537, "limit"),
        ("a.json", json.dumps(aseprite(repeat=60_000)), "limit"),
        ("a.json", '{"objects": []}', "frames"),
        ("a.json", "[" * 100_000, "not JSON"),
    ],
    ids=range(9),
)
def test_a_broken_atlas_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(gr.GreenroomError, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("name", "text"), [("a.xml", STARLING), ("a.xml", GENERIC), ("a.json", json.dumps(aseprite()))], ids=range(3)
)
def test_any_damage_loads_or_raises_a_greenroom_error(tmp_path, name, text):
    rng, outcomes = random.Random(1), set()
    pieces = [b"", b"-1", b"1e999", b"nan", b"null", b'"', b"\xff", b"\0", b"9" * 5000, b"0", b"\\ud800", b"\\u0000"]
    for _ in range(400):
        data = bytearray(text.encode())
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.choice(pieces)
        try:
            sprite_frames = SpriteFrames(read(tmp_path, name, bytes(data)), (), 12)
            assert np.isfinite(sprite_frames.cells).all() and min(sprite_frames.durations.values()) > 0
            outcomes.add("loaded")
        except gr.GreenroomError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}


def test_a_tag_that_the_sheet_has_only_part_of_plays_that_and_is_a_problem(tmp_path):
    sheet = read(tmp_path, "a.json", json.dumps(aseprite(to=9)))
    assert sheet.clips["go"].frames == (0, 1, 2, 3) and "from frame 0 to 9" in sheet.notes[0]


def test_a_sheet_of_one_tag_finds_its_frames_by_their_numbers(tmp_path):
    frames = [{"filename": f"hero {4 + n}.aseprite", "frame": {"x": 8 * n, "w": 8, "h": 8}} for n in range(2)]
    tags = [{"name": "idle", "from": 0, "to": 3}, {"name": "jump", "from": 4, "to": 5, "direction": "reverse"}]
    sheet = read(tmp_path, "a.json", json.dumps({"frames": frames, "meta": {"frameTags": tags}}))
    assert ({name: clip.frames for name, clip in sheet.clips.items()}, sheet.notes) == ({"jump": (1, 0)}, ())


def test_inner_padding_is_no_part_of_a_frame(tmp_path):
    frame = {"frame": {"x": 20, "y": 0, "w": 14, "h": 12}, "sourceSize": {"w": 16, "h": 16}}
    frame["spriteSourceSize"] = {"x": 3, "y": 5, "w": 10, "h": 8}
    (cell,) = read(tmp_path, "a.json", json.dumps({"frames": [frame]})).cells
    assert cell == (22, 2, 10, 8, 3, 5, 16, 16, False)
