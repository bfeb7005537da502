import random
from pathlib import Path

import numpy as np
import pytest
import soundfile

import greenroom as gr
from greenroom.features.sound import files
from support.models import problems
from support.runs import run_steps
from support.sounds import RATE, heard, largest_jump, pitch_of, tone, with_sound


@pytest.mark.parametrize(
    ("name", "rate", "channels", "options"),
    [
        ("a.wav", 8000, 1, {"subtype": "PCM_U8"}),
        ("é b.WAV", 96000, 2, {"subtype": "PCM_24"}),
        ("a.wav", 44100, 6, {"format": "WAVEX"}),
        ("é 나무.ogg", 44100, 2, {}),
        ("a.ogg", 22050, 6, {}),
        ("é 나무.mp3", 44100, 2, {}),
        ("é 나무.flac", 32000, 1, {}),
        ("misnamed.wav", 48000, 1, {"format": "OGG"}),
    ],
)
def test_each_format_has_its_pitch_and_length(tmp_path, name, rate, channels, options):
    scene, sound = with_sound(tone(tmp_path / name, 440, 0.25, 0.2, rate, channels, **options))
    assert not problems(scene) and sound.duration == pytest.approx(0.25, abs=1e-4)
    sound.play()
    samples = heard(scene, 20)
    assert pitch_of(samples) == pytest.approx(440, abs=1)
    assert np.flatnonzero(samples[:, 0])[-1] == pytest.approx(RATE / 4, abs=4)
    assert np.abs(samples[-4200:-4100]).max() > 0.1
    if channels < 3:
        assert samples[1000:11000].std(axis=0) == pytest.approx(0.2 / 2**0.5, rel=0.06)


@pytest.mark.parametrize(("name", "seconds"), [("a.wav", 0.1), ("a.ogg", 0.1), ("a.mp3", 0.5), ("long.flac", 6)])
def test_a_loop_has_no_seam_whether_held_or_streamed(tmp_path, name, seconds):
    scene, sound = with_sound(tone(tmp_path / name, 200, seconds, rate=44100), loop=True)
    sound.play(start=seconds - 0.05)
    samples = heard(scene, 15)[1000:, 0]
    lap = soundfile.read(tmp_path / name)[0]
    places = (seconds - 0.05 + np.arange(1000, 12000) / RATE) * 44100
    wanted = np.interp(places, np.arange(len(lap)), lap, period=len(lap))
    assert np.abs(samples - wanted).max() < (0.02 if name == "a.mp3" else 0.004)
    assert sound.playing


@pytest.mark.parametrize("name", ["a.ogg", "a.mp3", "a.wav"])
def test_a_stream_starts_at_any_time(tmp_path, name):
    seconds = np.arange(6 * 44100) / 44100
    soundfile.write(tmp_path / name, 0.5 * np.sin(2 * np.pi * np.where(seconds < 4, 300, 900) * seconds), 44100)
    scene, sound = with_sound(tmp_path / name)
    sound.play(start=3.9)
    assert [pitch_of(heard(scene, 6)), pitch_of(heard(scene, 6))] == pytest.approx([300, 900], abs=2)


def test_a_bad_file_is_a_problem_that_names_the_cause_and_the_game_runs_on(tmp_path):
    tone(tmp_path / "opus.ogg", format="OGG", subtype="OPUS")
    tone(tmp_path / "none.wav", seconds=0)
    tone(tmp_path / "fast.flac", rate=400_000, seconds=0.01)
    tone(tmp_path / "long.flac", 0, files.MAX_SECONDS + 2, rate=1)
    soundfile.write(tmp_path / "cut.flac", np.random.default_rng(0).random(20_000) - 0.5, RATE)
    (tmp_path / "cut.flac").write_bytes((tmp_path / "cut.flac").read_bytes()[:9000])
    whole = Path(tone(tmp_path / "tags.ogg")).read_bytes()
    at = whole.index(b"\x03vorbis") + 7
    count = at + 4 + int.from_bytes(whole[at : at + 4], "little")
    (tmp_path / "tags.ogg").write_bytes(whole[:count] + b"\xff\xff\xff\x7f" + whole[count + 4 :])
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "page.mp3").write_text("<html>Not found</html>")
    (tmp_path / "head.ogg").write_bytes(b"OggS" + bytes(99))
    (tmp_path / "lfs.wav").write_text("version https://git-lfs.github.com/spec/v1\n")
    causes = {
        "opus.ogg": "is Opus",
        "none.wav": "holds no sound",
        "fast.flac": "the limit is 384,000",
        "long.flac": "the limit is 14,400",
        "cut.flac": "cut short",
        "empty.mp3": "is empty",
        "page.mp3": "is not a sound",
        "head.ogg": "damaged",
        "tags.ogg": "damaged",
        "lfs.wav": "git lfs pull",
        "gone.wav": "gone.wav",
    }
    for name, cause in causes.items():
        scene, sound = with_sound(tmp_path / name, autoplay=True, loop=True)
        (problem,) = problems(scene)
        assert name in problem and cause in problem
        assert not heard(scene, 3).any() and not sound.playing


@pytest.mark.parametrize("name", ["a.wav", "a.ogg", "a.mp3", "a.flac"])
def test_a_damaged_sound_plays_within_bounds_or_is_refused(tmp_path, name):
    tone(tmp_path / name, seconds=0.2, rate=22050, **{"subtype": "FLOAT"} if name == "a.wav" else {})
    whole, chance, played = (tmp_path / name).read_bytes(), random.Random(name), 0
    for index in range(25):
        data = bytearray(whole[: chance.randrange(len(whole))] if index % 5 == 0 else whole)
        for _ in range(chance.randint(1, 6) if data else 0):
            data[chance.randrange(min(len(data), chance.choice((64, 400, len(data)))))] = chance.randrange(256)
        (file := tmp_path / f"{index}{name}").write_bytes(data)
        scene, sound = with_sound(file, autoplay=True)
        assert np.abs(heard(scene, 4)).max() <= 1
        assert all(file.name in each for each in problems(scene))
        played += sound.duration > 0
    # An Ogg file has checksums, so any damage to it shows.
    assert played == 0 if name == "a.ogg" else 0 < played < 25


def test_a_changed_file_is_heard_in_a_playing_loop(tmp_path):
    scene, sound = with_sound(tone(tmp_path / "a.wav", 300), loop=True, autoplay=True)
    run_steps(scene, 2)
    assert pitch_of(heard(scene, 6)) == 300
    sound.file = tone(tmp_path / "a.wav", 600, seconds=0.4)
    run_steps(scene, 1)
    assert pitch_of(heard(scene, 6)) == 600
    sound.file = tone(tmp_path / "b.wav", 900)
    run_steps(scene, 1)
    assert pitch_of(samples := heard(scene, 6)) == 900 and largest_jump(samples) < 0.07
    assert gr.Mix(scene).playing == ["b.wav"]
