import pytest

import greenroom as gr
from greenroom.editor.model import conflicts
from greenroom.editor.model.document import Document


@pytest.fixture
def merge(tmp_path, cli):
    """Gives the exit code and the merged document. The objects lie in the scene itself, or in an instance."""

    def run(ours, theirs, linked=False):
        scene = gr.Scene()
        scene.create("Shelf", position=(6, 0, 0), rotation=(0, 90, 0), scale=(2, 2, 2))
        scene.create("Folder")
        scene.create("Cup", position=(5, 0, 0))
        scene.create("Ground", gr.Landscape(resolution=65), gr.Light3D())
        if linked:
            scene.save(tmp_path / "room.scene.json")
            (scene := gr.Scene()).instantiate(tmp_path / "room.scene.json")
        paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
        scene.save(paths[0])
        for path, edit in zip(paths[1:], (ours, theirs), strict=True):
            edit(top(branch := gr.Scene.load(paths[0])))
            branch.save(path)
        return cli("merge", *paths).code, Document.open(str(paths[1]))

    return run


def top(scene):
    return scene.find("room") or scene.root


def put_cup_in(name):
    return lambda top: top[name].add_child(top["Cup"])


def change(name, field, value):
    return lambda top: setattr(top[name], field, value)


def cup(document):
    obj = top(document.scene)["Cup"]
    return obj.parent.name, tuple(round(each, 9) for each in obj.world_position)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("theirs", "place"),
    [
        (change("Cup", "position", (5, 1, 0)), (5, 1, 0)),
        (change("Cup", "scale", (3, 3, 3)), (5, 0, 0)),
        (change("Shelf", "position", (60, 0, 0)), (5, 0, 0)),
    ],
)
def test_a_new_parent_against_a_transform_is_one_conflict(merge, theirs, place, linked):
    code, document = merge(put_cup_in("Shelf"), theirs, linked)
    assert (code, len(conflicts.conflicts_in(document.graph)), cup(document)[0]) == (1, 1, "Shelf")
    conflicts.resolve_all(document, "theirs")
    assert cup(document) == (top(document.scene).name, place)


@pytest.mark.parametrize("linked", [False, True])
def test_a_new_parent_that_leaves_the_meaning_of_a_transform_merges_with_it(merge, linked):
    code, document = merge(put_cup_in("Folder"), change("Cup", "position", (5, 1, 0)), linked)
    assert (code, cup(document)) == (0, ("Folder", (5, 1, 0)))


def test_resampling_against_sculpting_is_a_conflict_with_both_whole(merge):
    def land(top):
        return top["Ground"].get(gr.Landscape)

    code, document = merge(lambda top: land(top).resample(33), lambda top: land(top).sculpt("raise", (8, 8), 4, 2))
    assert (code, land(document.scene).resolution, land(document.scene).get_heights().max()) == (1, 33, 0)
    conflicts.resolve_all(document, "theirs")
    assert (land(document.scene).size, land(document.scene).height_at(8, 8)) == (64, 2)


def test_a_lights_kind_against_its_intensity_is_a_conflict_since_the_unit_changes(merge):
    def edit(field, value):
        return lambda top: setattr(top["Ground"].get(gr.Light3D), field, value)

    assert merge(edit("kind", "point"), edit("intensity", 7))[0] == 1
    assert merge(edit("kind", "point"), edit("color", (1, 0, 0)))[0] == 0


def test_a_conflict_gives_colours_as_they_are_typed(tmp_path, cli):
    scene, paths = gr.Scene(), [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    scene.create("Fire", fire := gr.ParticleSystem())
    for path, color in zip(paths, ("#ffffff", "#c8641e", (0.123456789, 0.5, 1, 0.5)), strict=True):
        fire.color, fire.color_over_life = color, [(0.5, color)]
        scene.save(path)
    out = cli("merge", *paths).out
    assert "Ours: #c8641e. Theirs: (0.1235, 0.5, 1, 0.5)." in out and "Ours: ((0.5, #c8641e))" in out
