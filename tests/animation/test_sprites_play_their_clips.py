import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.features.sprites.quads import SpriteQuads
from support.clips import run, write_grid
from support.corpus import CORPUS, needs_corpus


@pytest.fixture
def scene(tmp_path):
    scene = gr.Scene()
    clips = ["four: 0-3", "one: 5", "two: 7, 6; 10 fps; once"]
    sprite = gr.Sprite(image=write_grid(tmp_path / "hero.png"), pixels_per_unit=8)
    scene.create("Hero", sprite, gr.Animator2D(columns=4, rows=2, fps=5, custom_clips=clips))
    return scene


@pytest.fixture
def animator(scene):
    return scene["Hero"].get(gr.Animator2D)


def drawn(quads, slot=0):
    """The number of the grid's frame that a sprite's quad would show."""
    quads.sync()
    x, y = quads.texels[slot].mean(axis=0).astype(int)
    return quads._assets.image(quads.images[quads.image[slot]]).pixels[y, x, 0] // 10


@pytest.mark.parametrize(("clip", "end"), [("four", 0.8), ("one", 0.2)])
def test_a_clip_ends_once_after_its_last_frame_has_had_its_time(scene, animator, clip, end):
    ends = []
    animator.on_end(lambda _: ends.append(scene.time))
    animator.play(clip, loop=False)
    run(scene, 2)
    assert ends == [approx(end)]


@pytest.mark.parametrize(
    ("options", "frames", "second_end"),
    [({"clip": "two"}, [7] * 6 + [6] * 7, 1.0), ({"clip": "four", "reverse": True}, [3] * 12 + [2], 1.6)],
)
def test_an_end_handler_starts_the_next_clip_from_its_first_frame(scene, animator, options, frames, second_end):
    ends, seen, quads = [], [], SpriteQuads(scene._simulation)

    def ended(_):
        ends.append(scene.time)
        if len(ends) == 1:
            animator.play(**options, loop=False)

    animator.on_end(ended)
    animator.play("four", loop=False)
    for _ in range(150):
        scene.step()
        seen.append(drawn(quads))
    assert seen[47:60] == frames
    assert ends == approx([0.8, second_end])


@pytest.mark.parametrize(("reverse", "order"), [(False, [0, 1, 2, 3, 0, 1]), (True, [3, 2, 1, 0, 3, 2])])
def test_a_frame_event_fires_as_its_frame_appears(scene, animator, reverse, order):
    heard = []
    for frame in range(4):
        animator.on_frame("four", frame, lambda frame=frame: heard.append((frame, animator.frame)))
    animator.play("four", reverse=reverse)
    run(scene, 1.1)
    assert heard == [(frame, frame) for frame in order]


def test_frame_events_follow_a_change_of_rate(scene, animator):
    heard = []
    animator.on_frame("four", 2, lambda: heard.append(scene.time))
    animator.play("four", loop=False)
    animator.fps = 10
    run(scene, 1)
    assert heard == [approx(0.2)]


def test_playing_changes_nothing_that_is_saved(scene, animator, tmp_path):
    animator.autoplay = "four"
    animator.add_clip("back", range(7, 3, -1), fps=20, loop=True)
    scene.save(tmp_path / "a.scene.json")
    saved = scene.path.read_bytes()
    run(scene, 0.5)
    scene.save()
    assert scene.path.read_bytes() == saved
    loaded = gr.Scene.load(scene.path)
    loaded["Hero"].get(gr.Animator2D).sample("back", 0.06)
    assert drawn(SpriteQuads(loaded._simulation)) == 6


def test_a_sprite_at_rest_shows_the_first_frame_of_autoplay_and_its_own_picture_without_an_animator(scene, animator):
    quads = SpriteQuads(scene._simulation)
    assert drawn(quads) == 0
    animator.autoplay = "two"
    assert drawn(quads) == 7
    scene["Hero"].remove(animator)
    assert quads.sync().tolist() == [0]
    assert np.ptp(quads.corners[0], axis=0).tolist() == [4, 2]
    assert not len(quads.sync())


def test_a_clip_shows_its_first_frame_as_soon_as_it_is_played(scene, animator):
    quads = SpriteQuads(scene._simulation)
    animator.play("four")
    run(scene, 0.5)
    animator.play("two")
    assert (animator.frame, drawn(quads)) == (0, 7)


def test_flipping_each_step_does_not_disturb_the_clip(scene, animator):
    quads, sprite = SpriteQuads(scene._simulation), scene["Hero"].get(gr.Sprite)
    animator.play("four")
    for _ in range(30):
        scene.step()
        sprite.flip_x = not sprite.flip_x
    assert drawn(quads) == 2


def test_a_spawned_sprite_first_moves_in_the_next_step(scene, animator):
    class Spawner(gr.Script):
        def start(self):
            scene["Hero"].clone("Spark").get(gr.Animator2D).play("four")

    scene.create("Spawner", Spawner())
    run(scene, 2 / 60)
    assert scene["Spark"].get(gr.Animator2D).time == approx(1 / 60)


def test_region_pivot_flip_and_scale_place_the_quad(scene):
    image = scene["Hero"].get(gr.Sprite).image
    sprite = gr.Sprite(image=image, region=(8, 4, 16, 0), pivot=(0.25, 0), flip_x=True, pixels_per_unit=4, order=3)
    scene.create("Part", sprite)
    scene.create("Plain", gr.Sprite(tint="#ff0000"))
    quads = SpriteQuads(scene._simulation)
    quads.sync()
    assert quads.corners[1].tolist() == [[1, 0], [-3, 0], [-3, 3], [1, 3]]
    assert quads.texels[1].tolist() == [[8, 16], [24, 16], [24, 4], [8, 4]]
    assert quads.corners[2].tolist() == [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
    assert (quads.order[1], quads.tint[2].tolist(), quads.images[quads.image[2]]) == (3, [1, 0, 0, 1], "")


def test_a_grid_with_a_margin_and_gaps(scene, animator):
    scene["Hero"].get(gr.Sprite).region = (1, 1, 30, 14)
    animator.spacing = 2
    animator.sample("one", 0)
    quads = SpriteQuads(scene._simulation)
    quads.sync()
    assert quads.texels[0].tolist() == [[9, 15], [15, 15], [15, 9], [9, 9]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("run 0-3", "a colon"), ("run: 0-8", "from 0 to 7"), ("run: 1; 0 fps", "a rate"), ("run: x", "no frame 'x'")],
)
def test_a_mistyped_clip_is_reported_and_the_others_still_play(scene, animator, line, cause):
    animator.custom_clips.append(line)
    assert cause in str(*scene.problems)
    assert animator.clips == ("four", "one", "two")


def test_missing_parts_are_problems_that_stop_no_step(scene, animator, tmp_path):
    animator.autoplay = "four"
    scene["Hero"].get(gr.Sprite).image = tmp_path / "gone.png"
    scene.create("Bare", gr.Animator2D(autoplay="all"))
    run(scene, 0.1)
    problems = sorted(map(str, scene.problems))
    assert len(problems) == 2 and "no Sprite" in problems[0] and "gone.png does not exist" in problems[1]
    quads = SpriteQuads(scene._simulation)
    quads.sync()
    assert quads.broken[0]


@needs_corpus
def test_aseprite_clips_keep_the_time_of_each_frame():
    scene = gr.Scene()
    sprite = gr.Sprite(image=CORPUS / "atlas/aseprite/16x16Deliveryman.json")
    animator = scene.create("Man", sprite, gr.Animator2D(autoplay="idle")).get(gr.Animator2D)
    assert {clip: animator.duration(clip) for clip in animator.clips} == {"idle": 1.05, "walk": 0.4}
    frames = []
    for _ in range(64):
        scene.step()
        frames.append(animator.frame)
    assert frames == [0] * 59 + [1] * 3 + [0] * 2
    assert not scene.problems


@needs_corpus
def test_kenneys_atlas_gives_named_frames_and_numbered_clips():
    scene, atlas = gr.Scene(), CORPUS / "atlas/kenney-space-shooter/sheet.xml"
    scene.create("Beam", gr.Sprite(image=atlas, frame="beam1.png"))
    animator = scene.create("Fire", gr.Sprite(image=atlas), gr.Animator2D(fps=10)).get(gr.Animator2D)
    animator.add_clip("mixed", ["beam0", "fire03.png"])
    quads = SpriteQuads(scene._simulation)
    quads.sync()
    assert quads.texels[0].tolist() == [[327, 664], [367, 664], [367, 644], [327, 644]]
    assert (animator.duration("fire"), animator.duration("mixed")) == (2, 0.2)
    scene["Beam"].get(gr.Sprite).frame = "beem1"
    assert "Did you mean 'beam1'" in str(*scene.problems)
