import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.conflict_preview import SidePreview
from greenroom.editor.model.conflicts import conflicts_in, resolve
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import journal_folder
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of
from greenroom.storage.comparing.merge import merge_files
from support.viewport import ViewportDriver, cubes

FRONT = {"yaw": 0.0, "pitch": 0.0, "orthographic": True}


def merged(scene, path, ours, theirs):
    scene.save(path)
    sides = []
    for edit in (ours, theirs):
        edit(side := gr.Scene.load(path))
        sides.append(engine_of(side).to_bytes(str(path)))
    path.write_bytes(merge_files(path.read_bytes(), *sides, str(path)).content)
    return Document.open(str(path))


@pytest.fixture
def show(ui, tmp_path):
    def show(scene, ours, theirs):
        ui.editor.service(Files).show(merged(scene, tmp_path / "level.scene.json", ours, theirs))
        view = ViewportDriver(ui)
        view.stage.preferences.grid, view.stage.preferences.mode = False, "unlit"
        view.look(**FRONT)
        ui.settle()
        return view

    return show


def state(document):
    journals = [each.read_bytes() for each in journal_folder().glob("*.journal")]
    return document.engine.to_bytes(document.path), document.history.version, document.unsaved, journals


def is_marked(colors):
    return bool((np.abs(colors - (255, 115, 230)).max(axis=1) < 30).any())


def painted(color):
    return lambda scene: setattr((scene.find("crate") or scene)["Crate"].get(gr.MeshRenderer), "color", color)


@pytest.mark.parametrize("in_prefab", [False, True])
def test_colours_have_swatches_and_pointing_at_one_previews_it_without_an_edit(ui, show, in_prefab):
    scene = cubes(Crate=(0, 0, 0))
    if in_prefab:
        scene.save("crate.scene.json")
        (scene := gr.Scene()).instantiate("crate.scene.json")
    view = show(scene, painted("#ff0000"), painted("#0000ff"))
    before = state(ui.document)
    for label, color in (("#FF0000", (255, 0, 0)), ("#0000FF", (0, 0, 255))):
        left, top, _, bottom = ui.find(label, "Conflicts").box
        assert tuple(ui.picture()[int(top + bottom) // 2, int(left) + 15]) == color
        ui.move(label, "Conflicts")
        assert np.abs(view.picture()(0.2, 0.2, 0) - color).max() < 12
    ui.move((5, 5))
    ui.frames()
    assert np.abs(view.picture()(0.2, 0.2, 0) - (255, 0, 0)).max() < 12
    assert state(ui.document) == before


def test_a_pinned_side_stays_and_marks_the_object_where_that_side_has_it(ui, show):
    def moved(x):
        return lambda scene: setattr(scene["Crate"], "position", (x, 0, 0))

    view = show(cubes(Crate=(0, 0, 0)), moved(-2), moved(2))
    ui.click("Preview theirs", "Conflicts")
    ui.move((5, 5))
    view.look(**FRONT)
    around = view.picture()
    assert (around(2, 0, 0).min() > 240, around(-2, 0, 0).min() > 240) == (True, False)
    assert (is_marked(around(2.53, 0, 0, reach=2)), is_marked(around(-2.53, 0, 0, reach=2))) == (True, False)
    assert (ui.scene["Crate"].position, view.steps) == ((-2, 0, 0), [])
    ui.click("ours", "Conflicts")
    assert view.picture()(-2, 0, 0).min() > 240


def test_the_first_rows_name_selects_the_object_and_frames_both_sides(ui, show):
    view = show(cubes(Crate=(0, 0, 0)), *(lambda s, x=x: setattr(s["Crate"], "position", (x, 0, 0)) for x in (20, 30)))
    ui.click("Crate", "Conflicts")
    assert (ui.selected, view.stage.camera.goal.target) == (["Crate"], pytest.approx((25, 0, 0)))


def test_the_deleting_side_shows_the_marked_place_empty(ui, show):
    view = show(cubes(Crate=(0, 0, 0)), painted("#ff0000"), lambda scene: scene["Crate"].destroy())
    ui.move("theirs", "Conflicts")
    around = view.picture()
    assert around(0, 0, 0)[0, 0] < 100
    assert is_marked(around(0.53, 0, 0, reach=2))
    assert ui.scene["Crate"].active


@pytest.mark.parametrize("in_prefab", [False, True])
def test_only_the_disputed_tiles_are_marked(ui, show, in_prefab):
    def painting(tile, own):
        return lambda scene: [
            (scene.find("room") or scene)["Tiles"].get(gr.TileMap).set_tile(x, 0, tile) for x in (0, own)
        ]

    scene = gr.Scene()
    scene.create("Tiles", gr.TileMap())
    if in_prefab:
        scene.save("room.scene.json")
        (scene := gr.Scene()).instantiate("room.scene.json")
    view = show(scene, painting(1, 2), painting(2, -3))
    ui.move("theirs", "Conflicts")
    around = view.picture()
    assert [is_marked(around(x + 0.5, 1, 0, reach=2)) for x in (0, 2, -3)] == [True, False, False]


def test_disputed_ground_is_outlined_at_each_sides_height(tmp_path):
    def raising(amount, own):
        return lambda scene: [
            scene["Ground"].get(gr.Landscape).sculpt("raise", at, 0.9, amount, hardness=1) for at in ((0, 0), own)
        ]

    scene = gr.Scene()
    scene.create("Ground", gr.Landscape(resolution=33))
    document = merged(scene, tmp_path / "level.scene.json", raising(2, (8, 8)), raising(6, (-8, 8)))
    for side, height in (("ours", 2), ("theirs", 6)):
        outline = SidePreview(document, *conflicts_in(document.graph)[0], side).disputed_cells
        corners = {(0.5, height / 2, 0.5), (-0.5, height / 2, -0.5), (0.5, 0, -0.5), (-0.5, 0, 0.5)}
        assert (len(outline), set(map(tuple, outline.reshape(-1, 3).tolist()))) == (4, corners)


@pytest.mark.parametrize("side", ["ours", "theirs"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda s: s["A"].add_child(s["Crate"]), lambda s: s["B"].add_child(s["Crate"], keep_world=False)),
        (lambda s: s["Crate"].remove(s["Crate"].get(gr.MeshRenderer)), painted("#00ff00")),
    ],
    ids=["parent", "component"],
)
def test_a_preview_is_what_picking_that_side_gives(tmp_path, ours, theirs, side):
    scene = cubes(Crate=(1, 0, 0), A=(0, 5, 0), B=(0, 0, 7))
    scene["B"].rotation, scene["B"].scale = (0, 90, 0), (2, 2, 2)
    document = merged(scene, tmp_path / "level.scene.json", ours, theirs)

    def look():
        crate = document.scene["Crate"]
        colors = [tuple(each.color) for each in crate.components if each.enabled]
        return np.array(crate.world_matrix).round(9).tolist(), colors

    before = document.engine.to_bytes(document.path)
    with SidePreview(document, *(conflict := conflicts_in(document.graph)[0]), side).shown():
        previewed = look()
    assert document.engine.to_bytes(document.path) == before
    resolve(document, *conflict, side)
    assert previewed == look()


@pytest.mark.no_views
def test_the_panel_comes_to_the_front_of_a_remembered_layout(ui, tmp_path, monkeypatch):
    ui.settle()
    ui.editor.layout.remember()
    with monkeypatch.context() as patch:
        # A file on the command line is open before the first frame.
        patch.setattr(ui, "frames", lambda count: None)
        ui.restart()
    scene = cubes(Crate=(0, 0, 0))
    ui.editor.service(Files).show(merged(scene, tmp_path / "a.scene.json", painted("#ff0000"), painted("#0000ff")))
    ui.settle()
    assert ui.shows("Crate", "Conflicts")
