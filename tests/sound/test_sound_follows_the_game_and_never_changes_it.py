import pickle

import numpy as np
import pytest
import soundfile

import greenroom as gr
from greenroom.editor.cli.main import main
from greenroom.features.sound.system import MAX_ONE_SHOTS
from greenroom.testing import click
from support.models import problems
from support.runs import run_steps
from support.sounds import STEP, heard, pitch_of, steady, tone, with_sound


@pytest.fixture
def hum(tmp_path):
    return steady(tmp_path / "hum.wav")


def on_event(obj, event, *dos, **options):
    (obj.get(gr.Reactions) or obj.add(gr.Reactions())).add({"type": "event", "event": event}, *dos, **options)


def test_reactions_play_fade_stop_and_hear_the_end(hum):
    scene, sound = with_sound(hum)
    on_event(sound.object, "go", "play_sound")
    on_event(sound.object, "duck", {"type": "fade_sound", "level": 0.5, "seconds": 0.05})
    on_event(sound.object, "hush", "stop_sound")
    sound.object.get(gr.Reactions).add("sound_end", {"type": "count", "name": "ends"})
    scene.step()
    for event, wanted in (("go", 0.5), ("duck", 0.25), ("hush", 0), ("go", 0.5)):
        scene.send_event(event)
        assert heard(scene, 6)[-1, 0] == pytest.approx(wanted)
    run_steps(scene, 23)
    assert not scene.state
    scene.step()
    assert scene.state == {"ends": 1} and not problems(scene)
    sound.object.remove(sound)
    assert len(problems(scene)) == 4 and "has no Sound" in problems(scene)[0]


@pytest.mark.parametrize("how", ["own", "file", "file after"])
def test_a_pickup_is_heard_to_the_end_from_where_it_was(hum, how):
    scene, sound = with_sound(hum, range=25)
    scene.create("Camera", gr.Camera())
    sound.object.position = (0, 0, -13.5)
    once = {"type": "sound", "file": hum, "spatial": True}
    dos = {"own": ("play_sound", "destroy"), "file": (once, "destroy"), "file after": ("destroy", once)}[how]
    sound.object.add(gr.Reactions()).add({"type": "timer", "seconds": 0.04}, *dos)
    samples = heard(scene, 40)[:, 0]
    assert "Speaker" not in scene and samples.max() == pytest.approx(0.125)
    assert np.count_nonzero(samples) == pytest.approx(30 * STEP, abs=3)


def test_a_loop_stops_with_its_object_and_autoplays_again_with_it(hum):
    scene, sound = with_sound(hum, loop=True, autoplay=True)
    mix = gr.Mix(scene)
    for is_active in (True, False, True):
        sound.object.active = is_active
        scene.step()
        assert sound.playing == is_active == bool(mix.playing)
    sound.object.destroy()
    scene.step()
    assert not mix.playing


def test_one_shots_are_limited_and_play_in_a_pause_menu(hum):
    scene = gr.Scene()
    on_event(scene.root, "click", {"type": "sound", "file": hum})
    scene.step()
    scene.paused = True
    scene.send_event("click")
    assert heard(scene, 2)[-1, 0] == 0.5
    for _ in range(MAX_ONE_SHOTS * 2):
        scene.send_event("click")
    assert len(gr.Mix(scene).playing) == MAX_ONE_SHOTS


def test_music_that_one_level_faded_out_is_heard_again_in_the_next(tmp_path, hum):
    scene, music = with_sound(hum, music=True, loop=True, autoplay=True, crossfade=0.1)
    scene.save(tmp_path / "a.scene.json")
    run_steps(scene, 2)
    music.fade(0, 0.05)
    assert heard(scene, 8)[-1, 0] == 0
    scene.switch_level(scene.path)
    assert heard(scene, 12)[-1, 0] == 0.5


def test_music_goes_on_in_the_next_level_or_fades_over(tmp_path, hum):
    first, second = tone(tmp_path / "first.ogg", 300, 2), tone(tmp_path / "second.ogg", 500, 2)
    for name, file in (("a", first), ("b", first), ("c", second)):
        level, _ = with_sound(file, music=True, loop=True, autoplay=True, crossfade=0.2)
        level.create("Wind", gr.Sound(file=hum, loop=True, autoplay=name == "a", volume=0))
        level.save(tmp_path / f"{name}.scene.json")
    scene = gr.Scene.load(tmp_path / "a.scene.json")
    scene.state["music_volume"], mix = 0.5, gr.Mix(scene)
    run_steps(scene, 7)
    scene.switch_level("b.scene.json")
    run_steps(scene, 6)
    assert mix.playing == ["first.ogg"] and scene["Speaker"].get(gr.Sound).time == pytest.approx(0.2)
    assert mix.samples[2 * STEP :, 0] == pytest.approx(0.25 * np.cos(np.arange(STEP, 12 * STEP) * np.pi / 80), abs=0.02)
    scene.switch_level("c.scene.json")
    run_steps(scene, 6)
    assert mix.playing == ["first.ogg", "second.ogg"]
    run_steps(scene, 8)
    assert mix.playing == ["second.ogg"] and pitch_of(heard(scene, 6)) == 500
    on_event(scene.root, "boss", {"type": "music", "file": first, "crossfade": 0})
    scene.step()
    scene.send_event("boss")
    assert mix.playing == ["first.ogg"]
    gr.Sound.stop_music(scene, fade=0)
    assert not mix.playing


def test_a_timeline_cues_a_sound_and_it_follows_seeking_pausing_and_looping(tmp_path):
    scene, sound = with_sound(steady(tmp_path / "a.wav", 1))
    timeline = scene.root.add(gr.Timeline(loop=True))
    timeline.set_keys("cut", sound.object, "Sound.cue", [(0.1, True), (0.9, False)])
    timeline.set_keys("cut", sound.object, "Sound.volume", [(0, 1), (1, 0)])
    timeline.play("cut")
    run_steps(scene, 5)
    assert not sound.playing
    assert heard(scene, 13)[-1, 0] == pytest.approx(0.5 * 0.7, abs=0.02) and sound.time == pytest.approx(0.2, abs=0.02)
    timeline.time = 0.6
    scene.step()
    assert sound.time == pytest.approx(0.5 + 1 / 60) and len(gr.Mix(scene).playing) == 1
    timeline.pause()
    assert not heard(scene, 5).any() and sound.time == pytest.approx(0.5 + 1 / 60)
    timeline.resume()
    run_steps(scene, 20)
    assert not sound.playing
    run_steps(scene, 12)
    assert sound.time == pytest.approx(0.05, abs=0.02)


def test_a_player_has_footsteps_and_a_landing_with_no_code(tmp_path):
    names = [steady(tmp_path / f"{name}.wav", 0.01) for name in ("left", "right", "jump", "land")]
    scene = gr.Scene()
    scene.create("Floor", gr.Collider3D(size=(99, 1, 99)), position=(0, -1, 0))
    steps = gr.Footsteps(files=names[:2], jump=names[2], land=names[3], stride=1)
    scene.create("Hero", gr.Collider3D(), gr.Body(), gr.PlayerController(), steps)
    mix = gr.Mix(scene)

    def during(count):
        return [name[:-4] for _ in range(count) if not scene.step() for name in mix.playing]

    assert not during(10)
    scene.input.press("w")
    assert during(60) in (["left", "right"] * 2, ["right", "left"] * 2)
    scene.input.release("w")
    during(10)
    scene.input.press("space")
    assert during(80) == ["jump", "land"]


def test_a_run_is_the_same_recorded_restored_or_pickled(tmp_path, hum):
    def story(scene):
        return [(scene.step(), dict(scene.state), scene["Speaker"].get(gr.Sound).time) for _ in range(50)]

    scene, sound = with_sound(tone(tmp_path / "a.ogg", seconds=0.2), autoplay=True, pitch_variation=0.4)
    sound.object.add(gr.Reactions()).add("sound_end", {"type": "count", "name": "ends"}, "play_sound")
    chance = scene.random.getstate()
    run_steps(scene, 5)
    snapshot, copy = scene.snapshot(), pickle.loads(pickle.dumps(scene))
    silent = story(scene)
    scene.restore(snapshot)
    with gr.Mix(scene) as mix:
        assert story(scene) == silent and silent[-1][1]["ends"] >= 3
        scene.restore(snapshot)
        story(scene)
    assert heard(copy, 50) == pytest.approx(mix.samples[: 50 * STEP]) and copy.state == scene.state
    assert mix.samples[52 * STEP :] == pytest.approx(mix.samples[2 * STEP : 50 * STEP], abs=1e-4)
    assert scene.random.getstate() == chance


def command(*arguments):
    try:
        return main(list(map(str, arguments))) or 0
    except SystemExit as ending:
        return ending.code or 0


def test_the_command_line_writes_the_mix_and_moves_sound_files(tmp_path, hum):
    (tmp_path / "greenroom.toml").touch()
    prefab, sound = with_sound(hum, autoplay=True)
    sound.object.add(gr.Footsteps(files=[hum], land=hum))
    on_event(sound.object, "go", {"type": "sound", "file": hum})
    prefab.save(tmp_path / "bell.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "bell.scene.json")
    scene.save(level := tmp_path / "main.scene.json")
    assert command("play", level, "--headless", "--frames", 12, "--audio", hum) != 0
    assert command("mv", hum, tmp_path / "drone.wav") == 0
    assert (tmp_path / "bell.scene.json").read_text().count("drone.wav") == 4
    assert command("play", level, "--headless", "--frames", 12, "--audio", tmp_path / "out.wav") == 0
    samples = soundfile.read(tmp_path / "out.wav")[0]
    assert samples.shape == (12 * STEP, 2) and samples[2 * STEP :] == pytest.approx(0.5, abs=1e-4)


def test_a_slider_in_a_pause_menu_sets_a_bus_and_a_loaded_game_has_its_music(tmp_path, hum):
    scene = gr.Scene()
    scene.root.add(gr.Reactions()).add("start", {"type": "music", "file": hum})
    scene.create("Menu", gr.Panel(pauses=True)).create("Music", gr.Slider(state_name="music_volume", value=1))
    scene.save(tmp_path / "a.scene.json")
    run_steps(scene, 2)
    assert heard(scene, 3)[-1, 0] == 0.5
    click(scene, "Music", at=0.5)
    assert scene.paused and heard(scene, 3)[-1, 0] == pytest.approx(0.25, abs=0.01)
    scene.save_game()
    gr.Sound.stop_music(scene, fade=0)
    scene.load_game()
    assert heard(scene, 4)[-1, 0] == pytest.approx(0.25, abs=0.01)
