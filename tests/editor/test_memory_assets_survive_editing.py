import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model import clipboard, operations
from greenroom.editor.model.changes.comparison import Comparison
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.playing import playing_copy
from greenroom.editor.model.prefabs.applying import apply_all
from greenroom.editor.model.prefabs.making import make_prefab
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.editor.ui.services.recovery import Recovery
from support.projects import write_scene, write_scripts

POINTS = np.random.default_rng(0).random((300, 3), np.float32)


def look():
    material = gr.Material(roughness=0.1, base_color_texture=gr.Texture([[7]]))
    return gr.MeshRenderer(mesh=gr.Mesh(POINTS, mode="triangles"), material=material)


def holds_the_data(obj):
    renderer = obj.get(gr.MeshRenderer)
    mesh, material = gr.Mesh.load(renderer.mesh), gr.Material.load(renderer.material)
    found = mesh.mode, material.roughness, material.base_color_texture.pixels.tolist()
    return np.array_equal(mesh.positions, POINTS) and found == ("triangles", 0.1, [[[7, 7, 7, 255]]])


def test_the_clipboard_holds_a_shared_asset_once():
    scene, target = gr.Scene(), Document(gr.Scene())
    first = scene.create("A", look())
    text = clipboard.to_text([first, first.clone()])
    assert len(text) < len(clipboard.to_text([first])) + 500
    one, other = operations.paste(target, clipboard.from_text(text, target.scene))
    assert holds_the_data(one)
    assert one.get(gr.MeshRenderer).mesh is other.get(gr.MeshRenderer).mesh


def test_undo_brings_back_an_asset_that_nothing_else_holds():
    document = Document(scene := gr.Scene())
    with document.history.step("Create"):
        obj = scene.create("A", look())
    with document.history.step("Replace"):
        obj.get(gr.MeshRenderer).mesh = "builtin:cube"
    document.undo()
    assert holds_the_data(obj)


def test_play_updates_a_copy():
    scene = gr.Scene()
    scene.create("A", look())
    played = playing_copy(Document(scene)).scene["A"]
    assert holds_the_data(played)
    played.get(gr.MeshRenderer).mesh.update(POINTS * 2)
    played.get(gr.MeshRenderer).material.base_color_texture.update([[9]])
    assert holds_the_data(scene["A"])


def test_recovery_brings_back_unsaved_assets_and_a_save_writes_them(tmp_path):
    scene = gr.Scene()
    first = scene.create("A", look())
    document = Document(scene)
    document.note_on_disk(None, saved=False)
    journal = Journal(document, pytest.fail)
    for name, make in (("B", first.clone), ("C", first.clone), ("D", lambda: scene.create("New", look()))):
        with document.history.step(name):
            make().name = name
    journal.close(keep=True)
    recovered = recover(*leftovers())
    assert all(holds_the_data(recovered.scene[name]) for name in "ABCD")
    assert len({recovered.scene[name].get(gr.MeshRenderer).mesh for name in "ABC"}) == 1
    recovered.save(str(tmp_path / "a.scene.json"))
    assert "$memory" not in (tmp_path / "a.scene.json").read_text()
    assert holds_the_data(gr.Scene.load(tmp_path / "a.scene.json")["D"])


def test_an_update_leaves_the_scene_unsaved(tmp_path):
    document = Document(scene := gr.Scene())
    mesh = scene.create("A", look()).get(gr.MeshRenderer).mesh
    document.save(str(tmp_path / "a.scene.json"))
    document.engine.spatial.scene_bounds()
    assert not document.unsaved
    mesh.update(POINTS * 2)
    assert document.unsaved


def test_a_prefab_gets_files_for_what_is_put_in_it_or_applied(tmp_path):
    document = Document(scene := gr.Scene())
    document.save(str(tmp_path / "a.scene.json"))
    scene.create_actor("Kit").create("A", look())
    renderer = make_prefab(document, [scene["Kit"]], str(tmp_path / "kit.scene.json"))["A"].get(gr.MeshRenderer)
    with document.history.step("Override"):
        renderer.texture = gr.Texture([[9]])
    apply_all(document, scene["Kit"])
    document.save()
    saved = gr.Scene.load(tmp_path / "kit.scene.json")["A"]
    assert holds_the_data(saved)
    assert gr.Texture.load(saved.get(gr.MeshRenderer).texture).pixels[0, 0, 0] == 9


def test_the_inspector_names_memory_assets(ui):
    texture = gr.Texture(np.ones((32, 32)))
    obj = ui.scene.create("A", look())
    ui.select(obj)
    ui.frames(2)
    assert ui.shows("Mesh in memory")
    assert ui.shows("Save material as a file")
    for component in (gr.Sprite(image=texture), gr.TileMap(tileset=texture), gr.Decal(texture=texture)):
        ui.select(ui.scene.create(None, component))
        ui.frames(2)
        assert ui.shows("Texture in memory")


def test_an_update_of_an_asset_that_only_a_script_holds_leaves_the_scene_unsaved(tmp_path):
    write_scripts(
        tmp_path, kit="import greenroom as gr\nclass Kit(gr.Script):\n    parts: list[gr.Asset] = gr.field([])"
    )
    document = Document.open(str(write_scene(tmp_path / "a.scene.json", Kit={"kit.py:Kit": {}})))
    (kit,) = document.scene.find_all(component=gr.Script)
    kit.get(gr.Script).parts = [material := gr.Material(base_color_texture=gr.Texture([[7]]))]
    document.save()
    gr.Mesh(POINTS).update(POINTS * 2)
    assert not document.unsaved
    material.base_color_texture.update([[9]])
    assert document.unsaved
    document.save()
    assert not document.unsaved


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("then_edits", [False, True])
def test_recovery_brings_back_an_update(tmp_path, is_saved, then_edits):
    document = Document(scene := gr.Scene())
    journal = Journal(document, pytest.fail)
    with document.history.step("Create"):
        renderer = scene.create("A", look()).get(gr.MeshRenderer)
    if is_saved:
        document.save(str(tmp_path / "a.scene.json"))
    renderer.mesh.update(POINTS * 2)
    renderer.material.base_color_texture.update([[9]])
    if then_edits:
        with document.history.step("Duplicate"):
            scene["A"].clone("B")
    else:
        journal.keep_memory_updates()
    journal._connection.close()  # All that a kill does.
    recovered = recover(*leftovers())
    found = [each.get(gr.MeshRenderer) for each in recovered.scene.walk()]
    assert recovered.unsaved and len(found) == 1 + then_edits
    assert np.array_equal(found[0].mesh.positions, POINTS * 2) and found[0].mesh is found[-1].mesh
    assert found[0].material.base_color_texture.pixels[0, 0, 0] == 9


def test_the_editor_journals_an_update_with_no_gesture(ui, tmp_path):
    mesh = ui.scene.create("A", look()).get(gr.MeshRenderer).mesh
    ui.editor.document.save(str(tmp_path / "a.scene.json"))
    journal = ui.editor.service(Recovery)._journals[ui.editor.document]
    mesh.update(POINTS * 2)
    assert not journal.is_written
    ui.editor.tell_services("poll")
    assert journal.is_written


def test_a_saved_asset_is_no_change_until_it_is_updated(tmp_path):
    kit = gr.Scene()
    kit.create("Part", gr.MeshRenderer())
    kit.save(tmp_path / "kit.scene.json")
    document = Document(scene := gr.Scene())
    mesh = scene.create("A", look()).get(gr.MeshRenderer).mesh
    scene.instantiate(tmp_path / "kit.scene.json", "Kit")["Part"].get(gr.MeshRenderer).mesh = mesh
    document.save(str(tmp_path / "a.scene.json"))
    comparison = Comparison(document, document.on_disk)

    def changed():
        comparison.refresh()
        return [(scene.by_id(each.id).name, each.slot[1]) for each in comparison.differences()]

    scene["A"].position.x = scene["Kit"]["Part"].position.x = 1
    assert changed() == [("A", "position"), ("Part", "position")]
    mesh.update(POINTS * 2)
    assert changed() == [("A", "position"), ("A", "mesh"), ("Part", "position"), ("Part", "mesh")]
    mesh.update(POINTS)
    assert changed() == [("A", "position"), ("Part", "position")]
