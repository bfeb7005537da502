import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.ui.services.play import Play
from support.sounds import STEP, pitch_of, steady, tone, with_sound
from support.viewport import ViewportDriver


def gain(mixer):
    return mixer.render(3 * STEP)[-1, 0]


def test_a_file_has_a_waveform_is_auditioned_and_is_dropped_to_make_a_sound(ui, tmp_path, mixer):
    wind = tone(tmp_path / "wind ## 1.ogg", 500, 4, rate=8000)
    ui.click("The scene's folder", "Assets")

    def tile():
        return next(item for item in ui.items if item.label == "##wind ## 1.ogg")

    def has_waveform():
        x, y = map(round, tile().at(0.5, 0.4))
        red, green = ui.picture()[y, x - 8 : x + 8, :2].mean(axis=0)
        return green - red > 40

    ui.until(has_waveform)
    ui.click(tile(), count=2)
    ui.frames(2)
    assert pitch_of(mixer.render(6 * STEP)) == 500
    ui.click("Stop listening")
    ui.frames(2)
    assert gain(mixer) == 0
    view = ViewportDriver(ui)
    view.look()
    ui.drag(tile(), view.at(2, 0, 1))
    ui.frames(2)
    sound = (obj := ui.scene["wind ## 1"]).get(gr.Sound)
    assert (sound.file, sound.loop, sound.autoplay) == (wind, True, True)
    assert tuple(obj.position) == pytest.approx((2, 0, 1), abs=0.1)
    ui.press("Ctrl+Z")
    assert "wind ## 1" not in ui.scene


def test_the_range_has_handles_and_the_inspector_plays_the_sound_as_set(ui, tmp_path, mixer):
    scene, sound = with_sound(steady(tmp_path / "a.wav", 9), near=1, range=3, volume=0.5)
    (view := ViewportDriver(ui)).load(scene)
    ui.select(sound.object)
    ui.click("Resize")
    view.slide("Range +X", (1, 0, 0))
    assert sound.range == pytest.approx(4, abs=0.06)
    view.slide("Near +X", (3.5, 0, 0))
    assert sound.near == sound.range
    ui.click("Listen", "Inspector")
    ui.frames(2)
    assert gain(mixer) == 0.25 and not sound.playing


@pytest.mark.no_views
def test_sound_follows_play_pause_rewind_and_stop(ui, tmp_path, mixer):
    import soundfile

    # Each sample is its own time, so that what is heard tells where the mixer is.
    soundfile.write(tmp_path / "ramp.wav", np.arange(43_200) / 48_000, 48_000, "FLOAT")
    ui.load(with_sound(tmp_path / "ramp.wav", autoplay=True)[0])
    ui.frames(2)
    assert gain(mixer) == 0
    ui.press("F5")
    ui.frames(30)
    assert gain(mixer) == pytest.approx(0.05, abs=1e-3)
    ui.press("F7")
    assert gain(mixer) == 0
    (play := ui.editor.service(Play)).seek(19)
    ui.until(lambda: play.tape.goal is None)
    assert gain(mixer) == 0
    ui.press("F7")
    assert gain(mixer) == pytest.approx(0.3 + 0.05, abs=0.04)
    ui.press("F8")
    assert gain(mixer) == 0
