"""Key buttons, recording, previews, the dope sheet and the curve editor, driven by real input."""

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.timeline.animating import Animating
from greenroom.editor.features.timeline.panel import TimelinePanel
from greenroom.editor.features.timeline.paths import Paths
from greenroom.editor.model.document import Document
from greenroom.editor.ui.keying import posed
from greenroom.editor.ui.panels.game import Game
from greenroom.editor.ui.services.tabs import Tabs
from greenroom.engine import engine_of
from support.clips import write_robot
from support.instances import has_overrides
from support.timelines import OPEN, keys_of, write_door, write_house
from support.viewport import ViewportDriver, cubes

no_views = pytest.mark.no_views
RECORD = "Record: every edit sets a key"


@pytest.fixture
def panel(ui):
    ui.editor.layout.show(panel := ui.editor.service(TimelinePanel))
    ui.frames(2)
    return panel


@pytest.fixture
def lift(ui, panel):
    """A cube that is authored below the ground, and that its clip takes up and then along X."""
    scene = cubes(Lift=(0, -3, 0))
    keys = [(0, (0, 0, 0)), (1, (0, 2, 0)), (2, (3, 2, 0))]
    scene["Lift"].add(gr.Timeline()).set_keys("ride", scene["Lift"], "position", keys)
    ViewportDriver(ui).load(scene)
    ui.select(scene["Lift"])
    return scene["Lift"]


def saved(ui):
    return engine_of(ui.editor.document.scene).to_bytes("a.scene.json")


def keys(obj, field="position"):
    (track,) = [each for each in obj.get(gr.Timeline).tracks if each.field == field]
    return {key.time: key.value for key in track.keys}


def scrub(ui, time):
    ui.click((ui.editor.service(TimelinePanel).time.pixel(time), ui.find("Ruler").at()[1]))


def spot(ui, time, row="Position row"):
    return ui.editor.service(TimelinePanel).time.pixel(time), ui.find(row).at()[1]


def test_a_key_button_makes_a_timeline_and_the_gizmo_then_sets_keys(ui, view):
    box = view.load(cubes(Box=(0, 0, 0)))["Box"]
    before = saved(ui)
    ui.select(box)
    ui.click("Key position")
    scrub(ui, 1)
    view.slide("Move X", (2, 0, 0), keys="Ctrl")
    assert (keys(box), box.position) == ({0: (0, 0, 0), 1: (2, 0, 0)}, (0, 0, 0))
    assert view.steps == ["Key position of Box", "Set keys of Box"]
    # The gizmo now stands on the pose, and a second drag starts from there.
    view.slide("Move Y", (0, 1, 0), through=(2, 0, 0), keys="Ctrl")
    assert keys(box)[1] == (2, 1, 0)
    ui.click("Key position")
    assert list(keys(box)) == [0]
    ui.press(*["Ctrl+Z"] * 4)
    assert (saved(ui), box.world_position) == (before, (0, 0, 0))


def test_recording_starts_a_track_from_the_authored_value_and_escape_takes_a_drag_back(ui, view, panel):
    box = view.load(cubes(Box=(1, 0, 0)))["Box"]
    ui.select(box)
    ui.click(RECORD)
    scrub(ui, 2)
    view.slide("Move Y", (0, 2, 0), through=(1, 0, 0), keys="Ctrl")
    assert (keys(box), box.position, len(view.steps)) == ({0: (1, 0, 0), 2: (1, 2, 0)}, (1, 0, 0), 1)
    recorded = saved(ui)
    view.slide("Move X", (2, 0, 0), through=(1, 2, 0), release=False)
    assert keys(box)[2][0] > 2
    ui.press("Escape")
    ui.button(False)
    assert (saved(ui), box.world_position) == (recorded, (1, 2, 0))


def test_scrubbing_shows_a_pose_that_is_picked_and_never_stored(ui, view, lift):
    lift.get(gr.Timeline).set_keys("ride", lift, "MeshRenderer.color", [(0, (1, 1, 1)), (2, (1, 0, 0))])
    ui.frames(2)
    before, version, played = saved(ui), ui.document.history.version, []
    ui.document.history.on_played.append(lambda *heard: played.append(heard))
    scrub(ui, 1.5)
    assert (lift.world_position, ui.field_text("position.x")) == ((1.5, 2, 0), "1.5")
    scrub(ui, 2)
    ui.select()
    red, green, _ = view.picture()(3, 2, 0)[0]
    assert red > 2 * green + 30
    ui.click(view.at(3, 2, 0))
    assert ui.selected == ["Lift"]
    assert (saved(ui), ui.document.history.version, played) == (before, version, [])
    ui.click("End the preview")
    ui.select()
    assert lift.world_position == (0, -3, 0)
    assert np.ptp(view.picture()(0, -3, 0)[0]) < 60


@no_views
def test_a_step_that_a_tool_commits_during_a_preview_shows_its_observers_no_pose(ui, lift):
    seen, history = [], ui.document.history
    history.observers.insert(1, lambda changes: seen.append(tuple(lift.position)))
    scrub(ui, 1)
    with posed(ui.editor):
        with history.step("Tag"):
            lift.tags = {"moving"}
        assert lift.position == (0, 2, 0)
    assert (seen, lift.position) == ([(0, -3, 0)], (0, -3, 0))


@no_views
def test_the_inspector_edits_the_key_only_while_previewing_an_animated_field(ui, lift):
    ui.enter("position.z", "4")
    assert lift.position == (0, -3, 4)
    scrub(ui, 0.5)
    ui.enter(ui.find_all("position.y")[0], "+=10")
    ui.enter("scale.x", "2")
    assert (keys(lift)[0.5], lift.position, lift.scale.x) == ((0, 11, 0), (0, -3, 4), 2)
    assert len(lift.get(gr.Timeline).tracks) == 1


@no_views
def test_a_scripts_field_is_keyed(ui, panel):
    class Fan(gr.Script):
        power: float = 1.0

    fan = ui.load(cubes(Fan=(0, 0, 0)))["Fan"]
    script = fan.add(Fan())
    ui.select(fan)
    ui.click("Key power")
    scrub(ui, 2)
    ui.enter("power", "5")
    scrub(ui, 1)
    assert (keys(fan, "Fan.power"), script.power, ui.field_text("power")) == ({0: 1, 2: 5}, 1, "3")


def test_a_drag_inside_an_instance_overrides_only_the_keys(ui, view, panel, tmp_path):
    scene = view.load(gr.Scene.load(write_house(write_door(tmp_path))))
    front, before = scene["Front"], saved(ui)
    ui.select(front["Leaf"])
    scrub(ui, 1)
    assert not has_overrides(front)
    ui.enter("rotation.y", "70")
    ui.click(RECORD)
    view.slide("Move X", (2, 0, 0), keys="Ctrl")
    scene.save()
    again = gr.Scene.load(scene.path)
    assert (keys_of(again["Front"]), keys_of(again["Back"])) == ([(0, 0), (1, 70), (2, 45)], OPEN)
    assert keys(again["Front"]) == {0: (0, 0, 0), 1: (2, 0, 0)}
    assert (again["Front"]["Leaf"].position, again["Front"]["Leaf"].rotation) == ((0, 0, 0), (0, 0, 0))
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert saved(ui) == before and not has_overrides(front)


@no_views
def test_keys_are_boxed_moved_scaled_copied_and_deleted(ui, lift):
    before = saved(ui)
    ui.drag(np.add(spot(ui, 0.6), (0, 30)), spot(ui, 2.4))
    ui.drag(spot(ui, 1), spot(ui, 2.02))
    assert keys(lift) == {0: (0, 0, 0), 2: (0, 2, 0), 3: (3, 2, 0)}
    grip = np.add(spot(ui, 3), (13, 0))
    ui.drag(grip, np.add(spot(ui, 2.5), (13, 0)))
    assert list(keys(lift)) == [0, 2, 2.5]
    ui.press("Ctrl+C")
    scrub(ui, 4)
    ui.press("Ctrl+V")
    assert (keys(lift)[4], keys(lift)[4.5]) == ((0, 2, 0), (3, 2, 0))
    ui.click(spot(ui, 2))
    ui.press("Delete")
    assert (list(keys(lift)), lift.alive) == ([0, 2.5, 4, 4.5], True)
    # Passing over other keys loses none of them.
    ui.drag(spot(ui, 4.5), spot(ui, 0.5), steps=8)
    assert list(keys(lift)) == [0, 0.5, 2.5, 4]
    ui.press("Ctrl+A", "Delete")
    assert (lift.get(gr.Timeline).tracks, lift.get(gr.Timeline).clips) == ((), ("ride",))
    ui.press(*["Ctrl+Z"] * 6)
    assert saved(ui) == before


@no_views
def test_the_curve_editor_moves_one_part_and_shapes_the_easing(ui, lift, panel):
    ui.click(spot(ui, 0), button=1)
    ui.click("Easing")
    ui.click("Ease in")
    timeline = lift.get(gr.Timeline)
    assert timeline.value_at("ride", lift, "position", 0.5)[1] == approx(0.5)
    ui.click("Curve editor")
    at = lambda *point: panel.curves.pixels(np.array(point, float))  # noqa: E731
    ui.drag(at(1, 2), at(1, 1))
    assert keys(lift)[1] == approx((0, 1, 0), abs=0.06) and keys(lift)[1][::2] == (0, 0)
    height = keys(lift)[1][1]
    ui.drag(at(2 / 3, height / 3), at(0.5, height * 2))
    assert timeline.keys("ride", lift, "position")[0].ease == approx((1 / 3, 0, 0.5, 2), abs=0.06)


@no_views
def test_clips_are_added_renamed_duplicated_and_deleted(ui, lift):
    timeline, before = lift.get(gr.Timeline), saved(ui)

    def command(label, name=""):
        ui.click("Clip options")
        ui.click(label)
        if name:
            ui.type(name)
            ui.press("Enter")

    ui.click("Autoplay", "Timeline")
    ui.click("Loop", "Timeline")
    command("Rename clip", "up ##%s")
    command("Duplicate clip", "down")
    command("New clip", "idle")
    assert (timeline.clips, timeline.autoplay, timeline.loop) == (("up ##%s", "down", "idle"), "up ##%s", True)
    command("Delete clip")
    assert (timeline.clips, timeline.duration("down")) == (("up ##%s", "down"), 2)
    ui.press(*["Ctrl+Z"] * len(ui.document.history.done))
    assert saved(ui) == before


def test_a_fly_through_is_keyed_from_the_view_and_shown_in_the_game_panel(ui, view, panel):
    scene = gr.Scene()
    scene.create("Red", gr.MeshRenderer(color=(0, 0, 0), emissive=(1, 0, 0)))
    scene.create("Chase", gr.Camera(), gr.Actions(), position=(0, 50, 0))
    view.load(scene, yaw=170.0)
    ui.press("Shift+I")
    scrub(ui, 2)
    view.look(yaw=-170.0, distance=4.0)
    ui.press("Shift+I")
    camera = scene["Fly-through"]
    assert keys(camera)[2] == approx(view.pose.eye, abs=1e-3)
    assert tuple(camera.position) == approx(tuple(keys(camera)[0]), abs=1e-3)
    assert camera.require(gr.Camera).fov == view.stage.lens.fov != gr.Camera().fov
    assert keys(camera, "rotation")[2][1] - keys(camera, "rotation")[0][1] == approx(20)
    assert keys(camera, "camera") == {0: camera, 2.1: None}
    ui.editor.layout.show(ui.editor.service(Game))

    def is_red(time):
        scrub(ui, time)
        x, y = map(int, ui.find("game view").at())
        red, green, _ = ui.picture()[y, x].astype(int)
        return red > green + 80

    assert (is_red(2), is_red(3), camera.get(gr.Camera).priority) == (True, False, -1)


@no_views
def test_a_track_plays_a_models_clips(ui, panel, tmp_path):
    scene = gr.Scene()
    robot = scene.instantiate(write_robot(tmp_path), "Robot")
    twin = gr.Scene().instantiate(tmp_path / "robot.gltf", "Robot")
    ui.load(scene)
    ui.select(robot)
    ui.click("Add track")
    ui.type("play clips")
    ui.press("Enter")
    scrub(ui, 1)
    ui.click("Animator3D clip choice")
    ui.type(last := twin.get(gr.Animator3D).clips[-1])
    ui.press("Enter")
    robot.get(gr.Timeline).set_keys("Clip", robot, "position.x", [(0, 0), (2.6, 8)])
    before = saved(ui)
    scrub(ui, 1.3)
    places = lambda top: np.array([each.world_matrix for each in (top["Arm"], top["Hand"])])  # noqa: E731
    rest = places(twin)
    twin.position.x = 4
    unposed = places(twin)
    twin.get(gr.Animator3D).sample(last, 0.3)
    assert places(robot) == approx(places(twin)) and not np.allclose(places(twin), unposed)
    ui.click("End the preview")
    assert places(robot) == approx(rest) and saved(ui) == before


def test_a_path_runs_through_the_keys_and_its_dots_move_the_playhead(ui, view, lift):
    (path,) = ui.editor.service(Paths).paths
    assert path.segments[[0, -1], [0, 1]].tolist() == [[0, 0, 0], [3, 2, 0]]
    red, _, blue = view.picture()(1.5, 2, 0, reach=2).T
    assert (red > blue + 80).any()
    ui.click(view.at(3, 2, 0))
    assert lift.world_position == (3, 2, 0)


@no_views
def test_a_preview_waits_in_its_tab_and_stays_out_of_play(ui, lift):
    lift.tags = {"edited"}
    scrub(ui, 1)
    first, tabs = ui.editor.tab, ui.editor.service(Tabs)
    ui.press("F5")
    assert ui.editor.playing and ui.scene["Lift"].world_position == (0, -3, 0)
    ui.press("F8")
    tabs.show(Document(cubes(Other=(0, 0, 0))))
    ui.settle()
    assert ui.editor.service(Animating).timeline is None and lift.world_position == (0, -3, 0)
    tabs.select(first)
    ui.settle()
    assert lift.world_position == (0, 2, 0)


@no_views
def test_a_pinned_timeline_takes_other_objects_keys_and_a_broken_track_is_given_away(ui, lift):
    scene = ui.scene
    gate, spare = scene.create("Gate", position=(5, 0, 0)), scene.create("Spare")
    ui.click("Keep this Timeline open, to key other objects in it")
    ui.select(gate)
    ui.click("Key scale")
    assert gate.get(gr.Timeline) is None and keys(lift, "scale") == {0: (1, 1, 1)}
    gate.destroy()
    ui.select(spare)
    ui.click("Missing object row", button=1)
    ui.click("Give to the selected object")
    assert lift.get(gr.Timeline).tracks[-1].target is spare and not scene.problems


@no_views
def test_i_keys_the_whole_transform(ui, lift):
    scrub(ui, 0.5)
    ui.press("I")
    assert (keys(lift)[0.5], keys(lift, "rotation"), keys(lift, "scale")) == (
        (0, 1, 0),
        {0.5: (0, 0, 0)},
        {0.5: (1, 1, 1)},
    )
