import pickle

import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.model.cells import differing_outline
from greenroom.editor.model.document import Document
from support.ground import ground, hills, places
from support.scenes import copy_of
from support.studio import Studio


def land_of(scene):
    return scene.find_all(component=gr.Landscape)[0].get(gr.Landscape)


def fine_at(land, x, z, layer):
    weights = land.get_weights(fine=True)
    return weights[round(z * 4) + len(weights) // 2, round(x * 4) + len(weights) // 2, layer]


@pytest.mark.parametrize("place", [{}, {"position": (3, 5, -2), "rotation": (0, 30, 0), "scale": (-1, 2, 0.5)}])
def test_a_ramp_is_an_even_slope_of_its_width_in_the_world(place):
    land = ground(hills, place=place, resolution=257)
    beside, start = land.height_at(-9, 12), land.height_at(-20, -15)
    land.ramp((-20, -15), (20, 25, 15), 8, falloff=3)
    for share, aside in ((0.1, 0), (0.5, 2.5), (0.8, -2.5)):
        x, z = -20 + 40 * share - 0.6 * aside, -15 + 30 * share + 0.8 * aside
        assert land.height_at(x, z) == approx(start + (25 - start) * share, abs=1e-3)
    assert land.height_at(-9, 12) == beside


def test_a_long_diagonal_ramp_has_no_gaps_and_blends_into_the_ground():
    land = ground(resolution=257)
    land.ramp((-100, 4, 120), (100, 4, -80), 6, falloff=4)
    x, z = places(land)
    away, heights = np.abs(x + z - 20) / 2**0.5, land.get_heights()
    along = np.abs(x - z + 20) < 200
    assert (heights[along & (away <= 3)] == 4).all() and not heights[away >= 7].any()
    assert heights[along & (np.abs(away - 5) < 0.1)] == approx(2, abs=0.1)


@pytest.mark.parametrize(("angle", "peak"), [(0, (5, -5)), (90, (-5, -5))])
@pytest.mark.parametrize("form", ["grey", "deep", "black on clear", "array"])
def test_a_picture_is_stamped_upright_and_turns_anticlockwise(tmp_path, form, angle, peak):
    shape, corner = tmp_path / "mön stamp.png", np.zeros((16, 16))
    corner[:8, 8:] = 0.4 if form != "deep" else 1000 / 65535
    pixels = (corner * 255).round().astype(np.uint8)
    pixels = {
        "deep": (corner * 65535).round().astype(np.uint16),
        "black on clear": np.dstack([pixels * 0] * 3 + [pixels]),
    }.get(form, pixels)
    PIL.Image.fromarray(pixels).save(shape)
    land = ground()
    land.sculpt("raise", (0, 0), 10, 100, shape=corner if form == "array" else shape, angle=angle)
    assert land.height_at(*peak) == land.height_at(peak[0] * 1.8, -9) == approx(corner.max() * 100, abs=1e-3)
    assert land.height_at(-peak[0], -5) == land.height_at(peak[0], 5) == 0


def test_built_in_shapes_differ_and_only_the_square_reaches_its_corners():
    seen = set()
    for shape in ("round", "square", "clouds", "ridges", "splatter", "streaks"):
        (land := ground()).sculpt("raise", (0, 0), 20, shape=shape, hardness=0.9)
        assert (land.height_at(17, 17) > 0) == (shape == "square") and 0.7 < land.get_heights().max() <= 1
        seen.add(land.get_heights().tobytes())
    assert len(seen) == 6


@pytest.mark.parametrize("fine", [False, True])
def test_limits_keep_paint_to_the_slopes_and_heights_of_the_world(fine):
    # Flat to the left, and to the right 45 degrees once it is scaled.
    land = ground(lambda x, z: np.maximum(x, 0) / 2, place={"position": (0, 100, 0), "scale": (1, 2, 1)})
    land.fill(2, slope=(40, None), fine=fine)
    land.fill(3, height=(120, None), height_fade=2, fine=fine)
    land.paint(1, (0, 0), 9, hardness=1, slope=(0, 10), fine=fine)
    row = land.get_weights()[32]
    assert row[32 + np.array([-20, -5, 5, 20, 22])].argmax(axis=1).tolist() == [0, 1, 2, 2, 3]
    assert row[32 + 21] == approx([0, 0, 0.5, 0.5], abs=0.01) and row[32 + 5, 2] == 1


def test_fine_paint_fits_between_points_and_coarse_paint_covers_it(tmp_path):
    land = ground(hills)
    land.paint(2, (-9, 0), 6)
    coarse = land.weights
    land.paint(1, (3.5, 3.5), 0.3, hardness=1, fine=True)
    assert [fine_at(land, x, 3.5, 1) for x in (3, 3.25, 3.5, 4)] == [0, 1, 1, 0] and land.weights is coarse
    assert land_of(copy_of(land.object.scene)).fine_weights == land.fine_weights
    outline = differing_outline(land, land.fine_weights, gr.Landscape().fine_weights)
    assert np.abs(outline[..., ::2] - 3.5).max() <= 1
    weights = land.get_weights(fine=True)
    (other := ground()).set_weights(weights, fine=True)
    assert (other.get_weights(fine=True) == weights).all() and len(other.fine_weights) == 1
    other.resample(129)
    assert fine_at(other, 7, 7, 1) == 1 and fine_at(other, 6, 7, 1) == 0
    land.paint(3, (3, 3), 5, hardness=1)
    assert fine_at(land, 3.5, 3.5, 3) == 1 and not len(land.fine_weights)
    land.object.scene.save(tmp_path / "a.scene.json")
    assert not {"fine_weights", "tint_0"} & set((tmp_path / "a.scene.json").read_text().split('"'))


def test_fine_paint_and_tints_are_drawn_and_follow_undo_and_snapshots(renderer, tmp_path):
    PIL.Image.new("RGB", (2, 2), "white").save(tmp_path / "white.png")
    studio = Studio(renderer)
    studio.camera.position, studio.camera.rotation = (0, 50, 0), (-90, 0, 0)
    land = ground(
        None, studio.scene, color_0="#ffff00", tint_0="#ff0000", texture_1=tmp_path / "white.png", tint_1="#0000ff"
    )
    studio.scene.create("Sun", gr.Light3D(), rotation=(-90, 0, 0))

    def blue():
        color = studio.render().color[..., :3].astype(int)
        assert color[0, 0, 0] > 3 * color[0, 0, 1:].max()
        rows, columns = np.nonzero(color[..., 2] > color[..., 0])
        return [columns.min(), columns.max(), rows.min(), rows.max()] if len(rows) else None

    snapshot = studio.scene.snapshot()
    land.paint(1, (-1, -1), 0.3, hardness=1, shape="square", fine=True)
    assert blue() == approx([6, 13, 6, 13], abs=1)
    studio.scene.restore(snapshot)
    assert blue() is None
    document = Document(studio.scene)
    with document.history.step("Paint"):
        # Points from -0.25 to 0.75 in X and -0.5 to 0.5 in Z, across four chunks. The edge is half a point further.
        land.paint(1, (0.25, 0), 0.55, hardness=1, shape="square", fine=True)
    assert blue() == approx([16, 28, 14, 25], abs=1)
    assert land_of(pickle.loads(pickle.dumps(studio.scene))).fine_weights == land.fine_weights
    document.undo()
    assert blue() is None


def test_fine_paint_is_overridden_and_merged_by_area_in_nested_prefabs(tmp_path, cli):
    inner, outer = tmp_path / "inner.scene.json", tmp_path / "outer.scene.json"
    (source := ground()).object.scene.save(inner)
    paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    for prefab, path in ((inner, outer), (outer, paths[0])):
        (scene := gr.Scene()).instantiate(prefab)
        scene.save(path)
    for layer in (1, 2):
        land_of(branch := gr.Scene.load(paths[0])).paint(layer, (layer + 0.5, 0.5), 0.3, hardness=1, fine=True)
        branch.save(paths[layer])
    source.paint(3, (3.5, 0.5), 0.3, hardness=1, fine=True)
    source.object.scene.save(inner)
    assert cli("merge", *paths).code == 0
    merged = land_of(gr.Scene.load(paths[1]))
    assert [fine_at(merged, layer + 0.5, 0.5, layer) for layer in (1, 2, 3)] == [1, 1, 1]


def test_an_export_has_the_tint_and_the_fine_paint_at_its_points(tmp_path):
    land = ground(color_0="#ffffff", tint_0="#ff0000", color_1="#00ff00")
    land.paint(1, (0, 0), 0.3, fine=True)
    land.object.scene.export(tmp_path / "ground.glb")
    (scene := gr.Scene()).instantiate(tmp_path / "ground.glb")
    mesh = gr.engine.engine_of(scene).assets.mesh(
        scene.find_all(component=gr.MeshRenderer)[0].get(gr.MeshRenderer).mesh
    )
    colors, counts = np.unique(mesh.primitives[0].colors[:, :3].round(2), axis=0, return_counts=True)
    assert colors.tolist() == [[0, 1, 0], [1, 0, 0]] and counts[0] == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda land, _: land.ramp((1, 1), (1, 9, 1), 3), "same place"),
        (lambda land, _: land.fill(1, slope=(50, 20)), "greatest slope"),
        (lambda land, _: land.fill(1, height=3), "takes a pair"),
        (lambda land, _: land.fill(1, fine=True), "at most 1,024 by 1,024"),
        (lambda land, _: land.paint(1, (0, 0), 3, shape="cloud"), "clouds"),
        (lambda land, _: land.paint(1, (0, 0), 3, shape=[[2.0]]), "from 0 to 1"),
        (lambda land, folder: land.sculpt("raise", (0, 0), 3, shape=folder / "none.png"), "does not exist"),
        (lambda land, folder: land.sculpt("raise", (0, 0), 3, shape=folder / "black.png"), "all black"),
        (lambda land, folder: land.sculpt("raise", (0, 0), 3, shape=folder / "text.png"), "text.png"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(tmp_path, call, words):
    PIL.Image.new("L", (2, 2)).save(tmp_path / "black.png")
    (tmp_path / "text.png").write_text("no picture")
    land = ground(resolution=2049)
    with pytest.raises(gr.GreenroomError, match=words):
        call(land, tmp_path)
    assert not (len(land.heights) or len(land.weights) or len(land.fine_weights))
