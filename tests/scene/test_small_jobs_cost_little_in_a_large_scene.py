import pytest

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.engine import engine_of
from greenroom.spatial.view import scene_camera
from support.counting import lines_run


def crowded(count):
    scene = gr.Scene()
    for _ in range(count):
        scene.create()
    return scene


def test_choosing_between_cameras_does_not_count_their_siblings():
    def cost(count):
        scene = crowded(count)
        first, second = scene.create("First", gr.Camera()), scene.create("Second", gr.Camera())
        graph = engine_of(scene).graph
        assert scene_camera(graph) is first
        scene.root.add_child(second, index=0)
        assert scene_camera(graph) is second
        return lines_run(lambda: scene_camera(graph))

    assert cost(2000) < 1.5 * cost(20)


@pytest.mark.parametrize("index", [0, 3, -1])
def test_a_child_is_put_near_either_end_without_listing_its_siblings(index):
    def cost(count):
        scene = crowded(count)
        child = scene.create()
        return lines_run(lambda: scene.root.add_child(child, index=index))

    assert cost(2000) < 1.5 * cost(20)


@pytest.mark.parametrize("index", range(-6, 7))
@pytest.mark.parametrize("moved", range(4))
def test_an_index_counts_the_other_children_as_a_list_does(moved, index):
    scene = crowded(4)
    expected = list(scene.root.children)
    expected.insert(index, child := expected.pop(moved))
    scene.root.add_child(child, index=index)
    assert list(scene.root.children) == expected


@pytest.mark.parametrize("changed", ["the shared texture", "every model"])
def test_changed_files_cost_no_more_than_their_number(tmp_path, changed):
    def cost(count):
        (folder := tmp_path / str(count)).mkdir()
        assets, atlas = Assets(), folder / "atlas.png"
        models = [folder / f"{number}.glb" for number in range(count)]
        for file in (atlas, *models):
            assets.handle(str(file)).begin_reading()
        for file in models:
            assets.handle(str(file)).dependencies = {str(atlas): str(folder)}
        for file in models if changed == "every model" else [atlas]:
            file.write_bytes(b"new")
        lines = lines_run(assets.refresh_all)
        assert {assets.version_of(str(file)) for file in models} == {1}
        return lines

    assert cost(200) < 12 * cost(20)
