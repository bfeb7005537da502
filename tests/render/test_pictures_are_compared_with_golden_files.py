import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.testing import assert_picture


@pytest.fixture(autouse=True)
def not_updating(monkeypatch):
    monkeypatch.delenv("GREENROOM_UPDATE_PICTURES", raising=False)


@pytest.fixture
def grey():
    return np.full((10, 20, 3), 100, np.uint8)


@pytest.fixture
def golden(tmp_path, grey):
    assert_picture(grey, file := tmp_path / "new földer" / "a.png", update=True)
    return file


def read(file):
    with PIL.Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


def test_a_missing_golden_picture_fails_and_says_how_to_make_it(tmp_path, grey):
    with pytest.raises(AssertionError, match=r"(?s)no golden picture.*--update-pictures"):
        assert_picture(grey, tmp_path / "a.png")
    assert [file.name for file in tmp_path.iterdir()] == ["a.actual.png"]


def test_a_failure_writes_the_picture_and_the_difference_and_a_pass_clears_them(golden, grey):
    grey[2, 5, 1], grey[3, 3] = 97, 102
    with pytest.raises(AssertionError, match=r"1 of 200 pixels \(0.5%\).*up to 3"):
        assert_picture(grey, golden)
    assert np.array_equal(read(golden.with_name("a.actual.png")), grey) and (read(golden) == 100).all()
    assert np.argwhere((read(golden.with_name("a.diff.png")) == (255, 0, 0)).all(axis=2)).tolist() == [[2, 5]]
    with pytest.raises(AssertionError):
        assert_picture(grey, golden, outliers=0.004)
    assert_picture(grey, golden, outliers=0.005)
    assert_picture(PIL.Image.fromarray(grey), golden, tolerance=3)
    assert list(golden.parent.iterdir()) == [golden]


def test_an_update_rewrites_only_what_does_not_match(golden, grey):
    assert_picture(grey + 1, golden, update=True)
    assert (read(golden) == 100).all()
    assert_picture(grey + 9, golden, update=True)
    assert (read(golden) == 109).all()


def test_alpha_size_and_damage_are_failures(golden, grey):
    with pytest.raises(AssertionError, match="200 of 200"):
        assert_picture(np.dstack([grey, grey[..., 0]]), golden)
    with pytest.raises(AssertionError, match=r"is 20 x 5, and .* is 20 x 10"):
        assert_picture(grey[:5], golden)
    golden.write_bytes(golden.read_bytes()[:50])
    with pytest.raises(AssertionError, match="cannot be read"):
        assert_picture(grey, golden)


def test_a_check_that_could_not_fail_or_be_exact_is_refused(golden, grey):
    for picture, file, options in [
        (grey / 255, golden, {}),
        (grey, golden.with_suffix(".jpg"), {}),
        (grey, golden, {"outliers": 5}),
        (grey, golden, {"tolerance": float("nan")}),
    ]:
        with pytest.raises(gr.GreenroomError):
            assert_picture(picture, file, **options)


def test_a_rendered_frame_matches_until_the_scene_changes(tmp_path):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(), position=(0, 0, 4))
    cube = scene.create("Cube").add(gr.MeshRenderer())
    gr.render(scene, size=(48, 32)).save(golden := tmp_path / "cube.png")
    assert_picture(gr.render(scene, size=(48, 32)), golden)
    cube.color = "#00ff00"
    with pytest.raises(AssertionError):
        assert_picture(gr.render(scene, size=(48, 32)), golden)


def test_pytest_has_the_flag_and_does_not_import_greenroom_for_it(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import sys\n"
        "assert 'greenroom' not in sys.modules\n"
        "import PIL.Image, greenroom.testing\n"
        "def test_a(): greenroom.testing.assert_picture(PIL.Image.new('RGB', (2, 2), 'red'), 'a.png')\n"
    )
    command = [sys.executable, "-m", "pytest", "--update-pictures"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (read(tmp_path / "a.png") == (255, 0, 0)).all()
