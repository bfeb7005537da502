import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.features.landscape.sculpting import Stroke, Tip
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.spatial.rays import Ray
from support.ground import ground, hills
from support.viewport import ViewportDriver, cubes


@pytest.fixture
def view(ui):
    ui.size = ui.io.display_size = (1100, 760)
    return ViewportDriver(ui)


@pytest.fixture
def land(ui, view):
    landscape = ground()
    view.load(landscape.object.scene, distance=70.0)
    ui.select(landscape.object)
    return landscape


def test_it_is_created_picked_and_raised_in_one_step(ui, view):
    ui.menu("Create", "Landscape")
    land = ui.scene["Landscape"].get(gr.Landscape)
    view.look(distance=70.0)
    ui.select()
    ui.click(view.at(9, 0, 9))
    assert ui.selected == ["Landscape"]
    ui.click("Sculpt", "Inspector")
    ui.drag(view.at(-5, 0, 6), view.at(15, 0, 6), steps=2)
    assert min(land.height_at(x, 6) for x in range(-5, 15)) > 0.4
    assert land.height_at(5, -3) == land.height_at(5, 15) == 0
    assert view.steps == ["Create Landscape", "Raise Landscape"]
    raised = land.heights
    ui.press("Ctrl+Z")
    assert not land.get_heights().any()
    ui.press("Ctrl+Y")
    assert land.heights == raised


def test_each_brush_and_its_keys(ui, view, land):
    ui.press("U")
    ui.enter("Brush strength", "1")
    ui.click(view.at(0, 0, 0), keys="Shift")
    assert land.height_at(0, 0) == pytest.approx(-0.48, abs=0.01)
    ui.click("Noise")
    ui.click(view.at(10, 0, 14))
    bumps = np.ptp(land.get_heights()[44:49, 40:45])
    ui.click(view.at(10, 0, 14), keys="Ctrl")
    assert 0 < np.ptp(land.get_heights()[44:49, 40:45]) < bumps
    ui.click("Flatten")
    ui.click(view.at(0, -0.48, 0), keys="Shift")
    ui.click(view.at(14, 0, -8))
    assert land.height_at(14, -8) == pytest.approx(-0.48, abs=0.01)
    assert view.steps == ["Lower Ground", "Roughen Ground", "Smooth Ground", "Flatten Ground"]


def test_painting_shows_its_ring_on_the_ground_and_shift_erases(ui, view, land):
    land.sculpt("raise", (10, 0), 4, 3, hardness=0.5)
    ui.press("Shift+U", "Right bracket")
    ui.click("Layer 3")
    ui.move(view.at(0, 0, 0))
    around = view.picture()
    ring = [
        (np.abs(around(*at, reach=2) - (255, 222, 89)).max(axis=1) < 40).any()
        for at in ((10, 3, 0), (0, 0, 10), (0, 0, 6))
    ]
    assert ring == [True, True, False]
    ui.enter("Brush strength", "1")
    ui.click(view.at(0, 0, 0))
    assert land.get_weights()[32, [32, 20], 3].tolist() == [1, 0]
    ui.click(view.at(0, 0, 0), keys="Shift")
    assert land.get_weights()[32, 32, 0] == 1


def test_a_ramp_follows_the_drag_and_is_one_step(ui, view, land):
    land.sculpt("flatten", (20, 0), 8, height=6, hardness=0.8)
    ui.press("U")
    ui.click("Ramp")
    ui.drag(view.at(0, 0, 0), view.at(0, 0, 20), steps=1, release=False)
    ui.move(view.at(8, 0, -20))
    ui.move(view.at(20, 6, 0))
    ui.button(False)
    assert [land.height_at(x, 1) for x in (5, 10, 15)] == pytest.approx([1.5, 3, 4.5], abs=0.1)
    assert land.height_at(6, -15) == 0 and view.steps[1:] == ["Ramp on Ground"]
    ui.press("Ctrl+Z")
    assert land.height_at(10, 1) == 0


def test_the_palette_limits_fills_and_takes_a_picture(ui, view, land, tmp_path):
    PIL.Image.fromarray(np.array([[0, 255]] * 2, np.uint8)).save(tmp_path / "half.png")
    land.sculpt("raise", (20, 0), 8, 9)
    ui.press("Shift+U")
    ui.click("Limit by slope")
    ui.enter("Least slope", "40")
    ui.click("Fill")
    assert land.get_weights()[32, [32, 48, 52], 1].tolist() == [0, 1, 0] and view.steps[1:] == ["Fill Ground"]
    ui.click("Limit by slope")
    ui.click("Fine detail")
    ui.click("Brush picture")
    ui.type(str(tmp_path / "half.png"))
    ui.press("Enter")
    ui.enter("Brush strength", "1")
    ui.click(view.at(0, 0, 0))
    assert land.get_weights()[32, [26, 38], 1].tolist() == [0, 1] and len(land.fine_weights)


def test_an_interrupted_stroke_is_one_step_or_none(ui, view, land):
    ui.press("U")
    ui.drag(view.at(0, 0, 0), view.at(9, 0, 0), steps=1, release=False)
    assert land.height_at(4, 0) > 0
    ui.press("Escape")
    ui.button(False)
    assert not land.get_heights().any() and view.steps == []
    ui.drag(view.at(0, 0, 0), view.at(9, 0, 0), steps=1, release=False)
    ui.lose_focus()
    left = land.heights
    ui.move(view.at(9, 0, 9))
    assert land.heights == left and view.steps == ["Raise Ground"]
    ui.press("Ctrl+Z")
    assert not land.get_heights().any()


def test_a_stroke_is_the_same_at_any_frame_rate_and_a_hill_grows_straight_up():
    results = []
    for frames in (5, 40):
        stroke, down = Stroke(land := ground(), Tip(), "raise"), np.array([0, -1.0, -1])
        for x in np.linspace(-10, 11, frames):
            stroke.follow(Ray(np.array([x, 20, 20]), down), 0)
        for _ in range(frames):
            stroke.follow(Ray(np.array([11.0, 20, 20]), down), 1.01 / frames)
        results.append(land.get_heights())
    assert results[0] == pytest.approx(results[1], abs=0.005)
    assert np.unravel_index(results[0].argmax(), (65, 65))[0] == 32 and results[0].max() > 5


def test_strokes_are_recovered_after_a_crash():
    land = ground(hills)
    document = Document(land.object.scene)
    journal = Journal(document, pytest.fail)
    for x in (0, 9):
        with document.history.step("Raise"):
            land.sculpt("raise", (x, 0), 5)
    document.undo()
    journal.close(keep=True)
    assert recover(leftovers()[0]).scene["Ground"].get(gr.Landscape).heights == land.heights


def test_a_dropped_model_lands_on_it(ui, view, land, tmp_path):
    cubes(Box=(0, 0, 0)).save(tmp_path / "crate.scene.json")
    land.sculpt("raise", (0, 0), 14, 6)
    ui.press("Y")
    ui.move(view.at(3.4, land.height_at(3.4, 2.4), 2.4))
    ui.drop(tmp_path / "crate.scene.json")
    x, y, z = ui.scene["crate"].position
    assert (x, z) == (3, 2) and y - 0.5 == pytest.approx(land.height_at(x, z), abs=1e-4)


def test_drop_to_floor_stands_things_on_a_slope_and_lifts_the_buried(ui, view):
    scene = cubes(High=(4, 30, 0), Buried=(20, 0, 0))
    scene["High"].scale = (6, 1, 6)
    ground(lambda x, z: x / 2, scene)
    view.load(scene)
    ui.select(scene["High"], scene["Buried"])
    ui.menu("Object", "Drop to floor")
    assert [scene[name].position.y for name in ("High", "Buried")] == pytest.approx([2.5, 10.5])


@pytest.mark.no_views
def test_the_inspector_imports_resamples_and_exports(ui, tmp_path):
    PIL.Image.fromarray(np.array([[0, 65535]] * 2, np.uint16)).save(tmp_path / "ramp.png")
    land = ground()
    ui.load(land.object.scene)
    ui.select(land.object)
    ui.click("Import…", "Inspector")
    ui.type(str(tmp_path / "ramp.png"))
    ui.press("Enter")
    ui.enter("White", "40")
    ui.click("Import")
    assert land.height_at(16, 0) == 30 and ui.shows("0.00 to 40.00 m")
    ui.click("Resample")
    ui.click("129 points")
    assert (land.resolution, land.height_at(16, 0)) == (129, 30)
    ui.click("Export…", "Inspector")
    ui.press("Enter")
    assert np.asarray(PIL.Image.open(tmp_path / "heights.png"))[5, [0, 64, 128]].tolist() == [0, 32768, 65535]
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert land.resolution == 65 and not land.get_heights().any()


@pytest.mark.parametrize("width", [1100, 1380])
def test_no_tool_or_selection_shifts_the_view_and_four_views_fold_the_palette(ui, view, land, width):
    ui.size = ui.io.display_size = (width, 760)
    corners = set()
    for keys in ("W", "Shift+R", "Shift+U", "U"):
        ui.press(keys)
        ui.frames(2)
        corners.add(tuple(view.stage.area[0]))
    assert len(corners) == 1 and min(corners.pop()) > 0 and ui.shows("Radius")
    ui.press("4")
    assert not ui.shows("Radius")
    ui.click("Fold the palette")
    assert ui.shows("Radius")
