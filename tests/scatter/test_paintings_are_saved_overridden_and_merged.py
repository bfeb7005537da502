import json
import subprocess

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model import conflicts
from greenroom.editor.model.conflict_preview import SidePreview
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.prefabs import applying
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.engine import engine_of
from support.ground import hills
from support.woods import gaps_to_ground, land_of, spots, wood, write_tree


def scatter_in(scene):
    return scene.find_all(component=gr.Scatter)[0].get(gr.Scatter)


def branches(folder, base, *edits):
    paths = [folder / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    base.save(paths[0])
    painted = []
    for path, edit in zip(paths[1:], edits, strict=True):
        edit(scatter := scatter_in(gr.Scene.load(paths[0])))
        scatter.scene.save(path)
        painted.append(spots(scatter))
    return paths, painted


def test_it_saves_compactly_and_a_damaged_chunk_is_kept(tmp_path):
    scatter, path = wood(density=2, spacing=0), tmp_path / "wood.scene.json"
    scatter.paint((0, 0), 99)
    scatter.scene.save(path)
    assert path.stat().st_size < 18 * scatter.count and scatter_in(gr.Scene.load(path)).copies == scatter.copies
    path.write_text(path.read_text().replace('"0,0":"', '"0,0":"AAAA'))
    damaged = gr.Scene.load(path)
    assert "'0,0' is damaged" in str(damaged.problems[0])
    damaged.save()
    assert '"0,0":"AAAA' in path.read_text()


def test_git_merges_two_areas_two_new_items_and_a_hill(cli, tmp_path, monkeypatch):
    def git(*arguments):
        who = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        subprocess.run(["git", *who, *arguments], capture_output=True, check=True)

    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    monkeypatch.chdir(tmp_path)
    git("init", "-b", "base")
    assert cli("setup-git").code == 0
    scatter, sides = wood(density=1, spacing=0), []
    scatter.paint((-10, 0), 8)
    scatter.scene.save("wood.scene.json")
    base = spots(scatter)
    git("add", "-A")
    git("commit", "-m", "Base")
    # Both paint in the cell from 0 to 16, and their erasures overlap.
    for branch, shape, x in (("theirs", "cube", 3), ("ours", "sphere", 12)):
        git("checkout", "-b", branch, "base")
        scatter = scatter_in(gr.Scene.load("wood.scene.json"))
        scatter.paint((x, 8), 3, only=scatter.add_item(f"builtin:{shape}", weight=x))
        scatter.erase((-10, x / 4), 3)
        if branch == "theirs":
            land_of(scatter).sculpt("raise", (12, 8), 9, 4)
        scatter.scene.save()
        sides.append(spots(scatter))
        git("commit", "-am", branch)
    git("merge", "theirs", "-m", "Merge")
    merged = scatter_in(gr.Scene.load("wood.scene.json"))
    assert spots(merged) == (sides[0] & sides[1]) | (sides[0] - base) | (sides[1] - base)
    assert merged.weights == {"cube": 3, "sphere": 12} and merged.scene.problems == []
    assert np.abs(gaps_to_ground(merged)).max() < 1e-9 and merged.get_copies(only="sphere").positions[:, 1].min() > 1


def test_painting_one_area_twice_is_a_conflict_of_that_area_alone(cli, tmp_path):
    def painting(seed, x):
        return lambda scatter: (scatter.paint((0, 0), 4, seed=seed), scatter.paint((x, 0), 3))

    paths, (ours, theirs) = branches(tmp_path, wood(density=2, spacing=0).scene, painting(1, -20), painting(2, 20))
    assert cli("merge", *paths).code == 1
    document = Document(gr.Scene.load(paths[1]))
    scatter, ((holder, conflict),) = scatter_in(document.scene), conflicts.conflicts_in(document.graph)
    far = {each for each in ours | theirs if abs(each[0]) > 10}
    assert ours | far <= spots(scatter)
    preview = SidePreview(document, holder, conflict, "theirs")
    with preview.shown():
        assert theirs | far <= spots(scatter)
    assert 3 < np.abs(preview.disputed_cells).max() < 5
    scatter.add("cone", [(0, 25)])
    conflicts.resolve(document, holder, conflict, "theirs")
    assert theirs | far | {(0, 25)} <= spots(scatter) and len(spots(scatter) & ours - far) < 6


def test_the_diff_counts_copies(cli, tmp_path):
    scatter = wood()
    scatter.add("cone", [(0, 0)])
    paths, _ = branches(tmp_path, scatter.scene, lambda s: (s.clear(), s.add("cone", [(1, 1), (2, 2)])), lambda s: 0)
    assert "2 copies added, 1 removed" in cli("diff", *paths[:2]).out


def test_an_instance_overrides_only_what_it_painted_at_any_depth(cli, tmp_path):
    grove, park, level = wood(density=1, spacing=0), gr.Scene(), gr.Scene()
    grove.paint((0, 0), 25)
    grove.scene.save(tmp_path / "grove.scene.json")
    park.instantiate(tmp_path / "grove.scene.json")
    scatter_in(park).add("cone", [(30, 30)])
    park.save(tmp_path / "park.scene.json")
    level.instantiate(tmp_path / "park.scene.json")
    scatter_in(level).erase((5, 5), 2)
    scatter_in(level).add("cone", [(-30, 30)])
    level.save(path := tmp_path / "level.scene.json")
    assert path.stat().st_size < 1000
    grove.add("cone", [(5, 5)])
    grove.scene.save()
    expected = spots(scatter_in(level)) | {(5, 5)}
    assert spots(scatter_in(gr.Scene.load(path))) == expected

    edits = (lambda s: s.add("cone", [(28, -28)])), (lambda s: s.erase((-30, 30), 1))
    paths, _ = branches(tmp_path, gr.Scene.load(path), *edits)
    assert cli("merge", *paths).code == 0
    expected = expected - {(-30, 30)} | {(28, -28)}
    document = Document(gr.Scene.load(paths[1]))
    assert spots(scatter_in(document.scene)) == expected
    applying.apply_all(document, document.scene["park"])
    assert spots(scatter_in(document.scene)) == expected


def test_erasing_what_an_instance_painted_leaves_no_override(tmp_path):
    wood().scene.save(tmp_path / "grove.scene.json")
    level = gr.Scene()
    level.instantiate(tmp_path / "grove.scene.json")
    assert scatter_in(level).paint((0, 0), 9) == scatter_in(level).erase((0, 0), 10) > 0
    level.save(tmp_path / "level.scene.json")
    assert "overrides" not in json.loads((tmp_path / "level.scene.json").read_text())["objects"][1]


@pytest.mark.parametrize("in_instance", [False, True])
def test_undo_and_recovery(tmp_path, in_instance):
    scene = wood(hills).scene
    if in_instance:
        scene.save(tmp_path / "grove.scene.json")
        (scene := gr.Scene()).instantiate(tmp_path / "grove.scene.json")
    document, scatter, seen = Document(scene), scatter_in(scene), []
    journal, land = Journal(document, pytest.fail), scene.find_all(component=gr.Landscape)[0].get(gr.Landscape)
    edits = scatter.paint, scatter.paint, lambda at, radius: land.sculpt("raise", at, radius, 3), scatter.erase
    for x, edit in enumerate(edits):
        with document.history.step("Edit"):
            edit((x * 3, 0), 9)
        seen.append(scatter.get_copies().positions)
    for expected in (seen[2], seen[1]):
        document.undo()
        assert np.array_equal(scatter.get_copies().positions, expected)
    journal.close(keep=True)
    assert scatter_in(recover(leftovers()[0]).scene).copies == scatter.copies


def test_a_moved_item_is_followed_and_a_missing_one_is_a_problem(cli, tmp_path):
    scatter, path = wood(items=[write_tree(tmp_path)]), tmp_path / "wood.scene.json"
    scatter.add("tree", [(0, 0)])
    scatter.scene.save(path)
    assert (tmp_path / "crown.scene.json").as_posix() in engine_of(scatter.scene).dependencies()
    assert cli("mv", tmp_path / "tree.scene.json", tmp_path / "é oak.scene.json").code == 0
    moved = gr.Scene.load(path)
    assert moved.problems == [] and moved["Wood"].bounds[1].y == pytest.approx(3)
    (tmp_path / "crown.scene.json").unlink()
    broken = gr.Scene.load(path)
    assert "crown.scene.json" in str(broken.problems[0])
    with pytest.raises(gr.GreenroomError, match="cannot be read"):
        scatter_in(broken).to_objects()
    scatter_in(broken).items = {}
    assert "1 copies are of an item that is gone" in str(broken.problems[0])


def test_a_scene_may_be_its_own_item(tmp_path):
    scatter = wood(items=[path := tmp_path / "wood.scene.json"])
    scatter.add("wood", [(0, 0)])
    scatter.scene.save(path)
    assert "has no mesh" in str(gr.Scene.load(path).problems[0])
