import pickle
import sys
import time

import miniaudio
import pytest

from greenroom.engine import engine_of
from greenroom.features.sound import device, speakers
from greenroom.features.sound.files import read_sound
from greenroom.features.sound.mixer import Line, Mixer
from support.runs import run_steps
from support.sounds import STEP, steady, with_sound


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_frame_of_many_steps_skips_no_sound_and_cuts_none_short(tmp_path, mixer):
    scene, sound = with_sound(steady(tmp_path / "a.wav", 0.02))
    out, simulation = speakers.Speakers(), engine_of(scene).simulation
    out.follow(simulation)
    sound.play()
    run_steps(scene, 5)
    out.follow(simulation)
    out.follow(simulation)
    assert not sound.playing and (mixer.render(2 * STEP)[:, 0] > 0).sum() == pytest.approx(960, abs=3)
    out.close()
    assert not simulation.step_observers


def test_the_real_process_plays_on_the_null_device_comes_back_and_ends_with_the_game(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_AUDIO", "null")
    monkeypatch.setattr(speakers, "_RESTART_SECONDS", 0)
    scene, sound = with_sound(steady(tmp_path / "a.wav"), autoplay=True, loop=True)
    out, simulation = speakers.Speakers(), engine_of(scene).simulation
    out.follow(simulation)
    first = out._process.child
    first.kill()
    first.wait()
    scene.step()
    out.follow(simulation)
    second = out._process.child
    assert second is not first and sound.playing
    out._process._writer.submit(out._process._hang_up)
    assert second.wait(30) == 0
    out.close()


def test_a_device_that_is_missing_or_vanishes_is_opened_again(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_AUDIO", "null")
    monkeypatch.setattr(device, "RETRY_SECONDS", 0.1)
    opened, real = [], device.open_device

    def open_device():
        opened.append(None)
        if len(opened) == 1:
            raise miniaudio.MiniaudioError("no device")
        opened[-1] = real()
        return opened[-1]

    monkeypatch.setattr(device, "open_device", open_device)
    mixer = Mixer()
    mixer.follow(pickle.loads(pickle.dumps([Line(1, read_sound(steady(tmp_path / "a.wav")), 0, loop=True)])))
    output = device.Output(mixer)
    try:
        until(lambda: opened[-1:] and opened[-1] and output._asked > 0)
        (gone := opened[-1]).stop()
        until(lambda: opened[-1] not in (None, gone) and opened[-1].running)
    finally:
        output.close()
    assert not opened[-1].running


def test_a_mixer_that_hangs_holds_nothing_up(monkeypatch):
    monkeypatch.setattr(speakers, "mixer_command", lambda: [sys.executable, "-S", "-c", "import time; time.sleep(99)"])
    process = speakers._Process()
    assert [process.send(bytes(1 << 20), False) for _ in range(6)] == [True] * 4 + [False] * 2
    process.close()
    assert process.child.poll() is not None
