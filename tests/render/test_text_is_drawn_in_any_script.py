import shutil

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest

import greenroom as gr
from greenroom.assets import fonts
from greenroom.features.text.layout import lay_out
from greenroom.features.text.render import labels

SIZE = (200, 100)
HALF_LIGHT = 188
"""In sRGB. Labels in the world are blended as light is."""


@pytest.fixture
def scene():
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(projection="orthographic", size=2), position=(0, 0, 5))
    scene.root.add(gr.Environment(background="color", background_color=(0, 0, 0), antialiasing=False))
    return scene


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def cropped(coverage):
    left, top, right, bottom = box_of(coverage > 64)
    return coverage[top:bottom, left:right]


def needs_font_for(character):
    if fonts.face_with(character) is None:
        pytest.skip(f"this system has no font for {character}")


def drawn_by_freetype(text, path, size):
    image = PIL.Image.new("L", (size * 12, size * 2))
    PIL.ImageDraw.Draw(image).text((10, 10), text, 255, PIL.ImageFont.truetype(path, size))
    return cropped(np.asarray(image))


def likeness(ours, theirs):
    assert ours.shape == pytest.approx(theirs.shape, abs=3)
    theirs = np.asarray(PIL.Image.fromarray(theirs).resize(ours.shape[::-1]))
    return np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]


def test_a_screen_label_is_what_freetype_draws_and_follows_its_text(scene, renderer):
    text = scene.create("Hud").add(gr.Text(size=36, margin=4))
    for words in ("Bullets: 12", "Bullets: 7"):
        text.text = words
        ours = cropped(renderer.render(scene, SIZE).color[..., 0])
        assert likeness(ours, drawn_by_freetype(words, fonts.default_font(False), 36)) > 0.8


def test_hangul_comes_from_a_font_of_the_system(scene, renderer):
    needs_font_for("총")
    path = next(
        each
        for each in (*fonts.fallback_fonts(), *fonts.system_fonts())
        if fonts.installed_face(each) is fonts.face_with("총")
    )
    scene.create("Hud", gr.Text(text="총알", size=60))
    assert likeness(cropped(renderer.render(scene, SIZE).color[..., 0]), drawn_by_freetype("총알", path, 60)) > 0.8


def glyphs(text):
    return [glyph.number for glyph in sorted(lay_out(text).glyphs, key=lambda glyph: glyph.x)]


def test_hebrew_reads_leftwards_with_its_numbers_rightwards_and_arabic_joins():
    needs_font_for("א")
    needs_font_for("ب")
    assert glyphs("אב12.5ג") == [glyphs(each)[0] for each in "ג12.5בא"]
    assert glyphs("xאבy") == [glyphs(each)[0] for each in "xבאy"]
    assert len({*glyphs("ببب"), *glyphs("ب")}) == 4


@pytest.mark.parametrize(
    ("typed", "drawn"),
    [
        # Worked out from the rules of UAX #9. `drawn` lists the glyphs from left to right, with brackets mirrored.
        # A, B and C stand for Hebrew letters, and D for an Arabic one.
        pytest.param("A 10-20 B", "B 10-20 A", id="W4: a hyphen between digits joins them"),
        pytest.param("D 10-20", "20-10 D", id="W2: but not after an Arabic letter"),
        pytest.param("A 50% B", "B 50% A", id="W5: a percent sign belongs to its number"),
        pytest.param("D 50%", "%50 D", id="W2: but not after an Arabic letter either"),
        pytest.param("A (12) B", "B (12) A", id="N0: brackets around a number"),
        pytest.param("A x(y)", "x(y) A", id="N0: brackets stay with the Latin word before them"),
        pytest.param("x A(B) y", "x (B)A y", id="N0: and with the Hebrew word before them"),
        pytest.param("AB(C[&ef]!)gh", "gh(![ef&]C)BA", id="N0: nested brackets"),
        pytest.param("x \u2067A y\u2069 z", "x y A z", id="X5a: an isolate"),
        pytest.param("\u202exyz\u202c 12", "12 zyx", id="X4: an override"),
        pytest.param("A levels: [7] B", "B levels: [7] A", id="W7, in text that looks like the library's report"),
    ],
)
def test_numbers_and_brackets_follow_the_bidirectional_algorithm(typed, drawn):
    needs_font_for("א")
    needs_font_for("ب")
    letters = str.maketrans("ABCD", "אבגب")
    blank = {glyphs(each + " " + each)[1] for each in "xאب"}
    shown = [number for number in glyphs(typed.translate(letters)) if number not in blank]
    assert shown == [glyphs(each)[0] for each in drawn.translate(letters).replace(" ", "")]


def test_brackets_pair_up_across_a_line_break():
    needs_font_for("א")
    layout = lay_out("א x(yyyyyyyy z)", wrap=5)
    lowest = min(glyph.y for glyph in layout.glyphs)
    assert [glyph.number for glyph in layout.glyphs if glyph.y == lowest] == glyphs("z)")


def test_lines_break_at_the_width_and_at_line_ends():
    assert lay_out("aaa bbb ccc\r\nd", wrap=4).height == lay_out("aaa bbb\nccc\nd").height == 3.75
    assert lay_out("aaa bbb ccc", wrap=4).width == lay_out("aaa bbb").width


def test_a_line_does_not_break_at_a_no_break_space():
    assert lay_out("aaa bbb\u00a0ccc", wrap=4).width == lay_out("bbb\u00a0ccc").width


@pytest.mark.parametrize(("anchor", "x", "y"), [("top_left", 0, 0), ("center", 0.5, 0.5), ("bottom_right", 1, 1)])
def test_a_label_keeps_to_its_anchor_and_grows_with_the_view(scene, renderer, anchor, x, y):
    scene.create("Hud", gr.Text(text="H", size=20, margin=10, anchor=anchor, offset=(3, -2), reference_height=100))
    for scale in (1, 2):
        left, top, right, bottom = box_of(renderer.render(scene, (200 * scale, 100 * scale)).color[..., 0] > 128)
        # Roboto's H advances 0.71 em and is 0.71 em high; a line is 1.25 em.
        expected = (10 + 7.1 + x * (180 - 14.2) + 3, 10 + 12 + y * (80 - 25) - 2)
        assert ((left + right) / 2 / scale, (top + bottom) / 2 / scale) == pytest.approx(expected, abs=1)
        assert (bottom - top) / scale == pytest.approx(14.2, abs=1)


def test_colours_are_exact_and_an_outline_surrounds_the_letters(scene, renderer):
    scene.create("Hud", gr.Text(text="I", size=60, color="#ff8000", outline=0.1, outline_color="#0000ff"))
    color = renderer.render(scene, SIZE).color[..., :3]
    letter, rim = (np.array(box_of((color == each).all(axis=2))) for each in ((255, 128, 0), (0, 0, 255)))
    assert rim - letter == pytest.approx([-6, -6, 6, 6], abs=1)


def test_a_world_label_has_its_size_and_id_and_is_hidden_by_what_is_before_it(scene, renderer):
    sign = scene.create("Sign", gr.Text(text="H", space="world", height=1), position=(1, 0, 0), rotation=(0, 60, 0))
    frame = renderer.render(scene, SIZE)
    left, top, right, bottom = box_of(frame.color[..., 0] > HALF_LIGHT)
    assert ((left + right) / 2, bottom - top) == pytest.approx((150, 35.5), abs=1)
    assert frame.object_at(left + 1, top + 5) is sign and frame.object_at(150, top + 3) is None
    sign.get(gr.Text).billboard = False
    turned = box_of(renderer.render(scene, SIZE).color[..., 0] > HALF_LIGHT)
    assert turned[2] - turned[0] == pytest.approx((right - left) / 2, abs=1.5)
    scene.create("Wall", gr.MeshRenderer(), position=(1, 0, 2), scale=2 * np.ones(3))
    assert sign.id not in renderer.render(scene, SIZE).ids


@pytest.mark.parametrize("space", ["screen", "world"])
def test_a_label_that_is_off_empty_or_gone_is_not_drawn(scene, renderer, space):
    for undo in (
        lambda text: setattr(text, "enabled", False),
        lambda text: setattr(text, "text", ""),
        lambda text: setattr(text.object, "active", False),
        lambda text: text.object.destroy(),
    ):
        text = scene.create().add(gr.Text(space=space))
        assert renderer.render(scene, SIZE).color[..., :3].any()
        undo(text)
        assert not renderer.render(scene, SIZE).color[..., :3].any()


@pytest.mark.parametrize("space", ["screen", "world"])
def test_a_label_stays_the_same_while_others_fill_the_atlas_again_and_again(scene, renderer, space):
    scene.create("Still", gr.Text(text="Still", space=space))
    busy = [scene.create(position=(50, 0, 0)).add(gr.Text(space=space, size=70, offset=(999, 0))) for _ in range(20)]
    first = renderer.render(scene, SIZE).color.astype(int)
    for turn in range(6):
        for number, text in enumerate(busy):
            text.text = f"{turn} and {number}"
        assert abs(renderer.render(scene, SIZE).color - first).max() <= 40 * (space == "world")


def test_labels_are_sharp_again_once_those_that_overfilled_the_atlas_are_gone(scene, renderer, monkeypatch):
    monkeypatch.setattr(labels, "_LARGEST_SIDE", 512)
    scene.create("Still", gr.Text(text="Still"))
    busy = [scene.create().add(gr.Text(text=f"Label {number}", size=70, offset=(999, 0))) for number in range(12)]
    for text in busy:
        text.enabled = False
    sharp = renderer.render(scene, SIZE).color
    for text in busy:
        text.enabled = True
    assert (renderer.render(scene, SIZE).color != sharp).any()
    for text in busy[1:]:
        text.object.destroy()
    for turn in range(60):
        busy[0].text = f"Label {turn}"
        frame = renderer.render(scene, SIZE)
    assert (frame.color == sharp).all()


def test_a_projects_font_is_used_and_a_broken_one_is_a_problem_not_a_failure(scene, renderer, tmp_path):
    font = shutil.copy(fonts.default_font(True), tmp_path / "내 글꼴.TTF")
    text = scene.create("Hud").add(gr.Text(bold=True))
    bold = renderer.render(scene, SIZE).color
    text.bold, text.font = False, font
    assert (renderer.render(scene, SIZE).color == bold).all() and scene.problems == []
    (tmp_path / "broken.ttf").write_bytes(b"no font")
    text.font = tmp_path / "broken.ttf"
    assert renderer.render(scene, SIZE).color[..., :3].any()
    assert "not a TrueType" in str(scene.problems[0])


def test_enormous_and_odd_text_is_drawn_within_bounds(scene, renderer):
    scene.create("Long", gr.Text(text="W" * 1_000_000, size=1000, reference_height=0.001, offset=(1e300, 0)))
    scene.create("Odd", gr.Text(text="\0\u200d\u0301\t\U0010ffff\n\n\u2069\u202cא\u2067", space="world"))
    assert renderer.render(scene, SIZE).color[..., :3].any()
