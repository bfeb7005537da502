import numpy as np
import pytest

import greenroom as gr
from greenroom.features.sound.hearing import MAX_HEARD
from support.runs import run_steps
from support.sounds import RATE, STEP, heard, largest_jump, pitch_of, steady, tone, with_sound


@pytest.fixture
def hum(tmp_path):
    return steady(tmp_path / "hum.wav")


def level(scene):
    return heard(scene, 3)[-1] / 0.5


def test_no_start_stop_pause_end_or_change_of_volume_clicks(hum):
    scene, sound = with_sound(hum)
    with gr.Mix(scene) as mix:
        for act in (
            sound.play,
            lambda: setattr(sound, "volume", 0.2),
            lambda: setattr(sound, "volume", 1),
            lambda: setattr(scene, "paused", True),
            lambda: setattr(scene, "paused", False),
            sound.stop,
            sound.play,
        ):
            act()
            run_steps(scene, 3)
        run_steps(scene, 30)
    assert mix.samples[3 * STEP - 1 : 21 * STEP : 3 * STEP, 0] == pytest.approx(
        [0.5, 0.1, 0.5, 0, 0.5, 0, 0.5], abs=1e-3
    )
    assert largest_jump(mix.samples) < 0.006 and not mix.samples[48 * STEP :].any()


@pytest.mark.parametrize(("pitch", "scale", "steps"), [(1, 1, 30), (2, 1, 15), (1, 0.5, 60)])
def test_pitch_and_time_scale_change_the_note_and_the_length(tmp_path, pitch, scale, steps):
    scene, sound = with_sound(tone(tmp_path / "a.wav", 400), pitch=pitch)
    scene.time_scale = scale
    sound.play()
    assert pitch_of(heard(scene, steps - 1)) == 400 * pitch * scale and sound.playing
    scene.step()
    assert not sound.playing


def test_fades_are_straight_lines(hum):
    scene, sound = with_sound(hum, loop=True)
    with gr.Mix(scene) as mix:
        sound.play(fade=0.5)
        run_steps(scene, 40)
        sound.stop(fade=0.25)
        assert not sound.playing and mix.playing == ["hum.wav"]
        run_steps(scene, 20)
    steps = np.arange(len(mix.samples)) / STEP - 1
    assert mix.samples[:, 0] == pytest.approx(np.interp(steps, [0, 30, 40, 55], [0, 0.5, 0.5, 0]), abs=1e-3)
    assert not mix.playing


def test_a_loud_mix_is_turned_down_and_not_clipped(tmp_path):
    scene, sound = with_sound(tone(tmp_path / "a.wav", 200, level=0.9), volume=4)
    sound.play()
    samples = heard(scene, 30)[:, 0]
    assert 0.9 < np.abs(samples).max() <= 0.981
    power = np.abs(np.fft.rfft(samples[4800:14400])) ** 2
    assert 1 - power[40] / power.sum() < 1e-4


def test_buses_follow_scene_state(hum):
    scene, sound = with_sound(hum, loop=True, autoplay=True, bus="voice")
    scene.state = {"volume": 0.5, "voice_volume": 0.4, "effects_volume": 0}
    assert level(scene) == pytest.approx([0.2, 0.2])
    scene.state = {"volume": "loud", "voice_volume": float("nan")}
    assert level(scene) == pytest.approx([1, 1])
    scene.state = {"volume": -3}
    assert not level(scene).any() and sound.playing


def test_distance_and_side_are_heard_from_the_camera(hum):
    scene, sound = with_sound(hum, loop=True, autoplay=True, near=2, range=10)
    camera = scene.create("Camera", gr.Camera())
    for depth, wanted in ((1, 1), (6, 0.25), (10, 0)):
        sound.object.position = (0, 0, -depth)
        assert level(scene) == pytest.approx([wanted, wanted])
    sound.object.position = (2, 0, 0)
    left, right = level(scene)
    assert left < 0.5 and right == pytest.approx(1)
    camera.rotation = (0, 180, 0)
    assert level(scene) == pytest.approx([right, left])
    sound.spatial = False
    assert level(scene) == pytest.approx([1, 1])


def test_a_third_person_game_is_heard_from_the_player_and_a_2d_one_in_its_plane(hum):
    scene, sound = with_sound(hum, loop=True, autoplay=True, range=5)
    camera = scene.create("Camera", gr.Camera(), gr.FollowCamera(target=scene.create("Hero"), distance=9))
    assert level(scene) == pytest.approx([1, 1]) and camera.position.z > 8
    camera.destroy()
    scene.create("Flat", gr.Camera(projection="orthographic"), position=(0, 0, 50))
    assert level(scene) == pytest.approx([1, 1])
    sound.object.position = (-2, 0, 0)
    assert level(scene)[0] == pytest.approx(1) and level(scene)[1] < 0.85


def test_plays_overlap_up_to_their_limit(tmp_path):
    scene, sound = with_sound(steady(tmp_path / "a.wav", level=0.1), voices=3)
    for wanted in (0.1, 0.2, 0.3, 0.3):
        sound.play()
        assert heard(scene, 2)[-1, 0] == pytest.approx(wanted)
    sound.voices = 1
    sound.play()
    assert heard(scene, 2)[-1, 0] == pytest.approx(0.1)


def test_the_loudest_voices_are_heard_and_the_rest_keep_time(hum):
    scene = gr.Scene()
    for index in range(MAX_HEARD + 8):
        scene.create(None, gr.Sound(file=hum, autoplay=True, volume=0.001 if index < 8 else 0.02))
    assert level(scene)[0] == pytest.approx(MAX_HEARD * 0.02, rel=1e-4)
    assert len(gr.Mix(scene).playing) == MAX_HEARD + 8


def test_a_pause_holds_the_game_and_spares_music_and_menus(tmp_path):
    scene, effect = with_sound(tone(tmp_path / "a.wav", 300), autoplay=True)
    music = scene.create("Music", gr.Sound(file=tone(tmp_path / "b.wav", 700, level=0.1), music=True)).get(gr.Sound)
    run_steps(scene, 7)
    scene.paused, scene.time_scale = True, 0.5
    music.play()
    assert pitch_of(heard(scene, 12)) == 700
    assert (effect.playing, effect.time, music.time) == (True, pytest.approx(0.1), pytest.approx(0.2))


def test_a_mix_is_saved_and_replaces_nothing_that_the_scene_needs(tmp_path, hum):
    import soundfile

    scene, _ = with_sound(hum, autoplay=True)
    mix = gr.Mix(scene)
    run_steps(scene, 6)
    mix.save(tmp_path / "out.wav")
    samples, rate = soundfile.read(tmp_path / "out.wav")
    assert rate == RATE == mix.rate and samples == pytest.approx(mix.samples, abs=1e-4) and samples.max() > 0.49
    (tmp_path / "notes.wav").write_text("mine")
    for name, cause in (("hum.wav", "made from"), ("notes.wav", "another kind"), ("a.mp3", "ends in .wav")):
        with pytest.raises(gr.GreenroomError, match=cause):
            mix.save(tmp_path / name)
