import os
import shutil

import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.model.importing import plan_import
from greenroom.editor.model.scripts import add_script
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of
from support.models import Gltf


def picture(path, color="red"):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.new("RGB", (2, 2), color).save(path, "PNG")
    return path


def model(path, *textures):
    path.parent.mkdir(parents=True, exist_ok=True)
    gltf = Gltf(path)
    for uri in textures:
        texture = {"index": gltf.add("textures", source=gltf.add("images", uri=uri))}
        material = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": texture})
        gltf.node(mesh=gltf.mesh(material=material))
    gltf.write()
    return path


def imported(game):
    top = game / "imported"
    return sorted(each.relative_to(top).as_posix() for each in top.rglob("*") if each.is_file())


def bring(game, *paths):
    present = [each.as_posix() for each in game.rglob("*") if each.is_file()]
    plan = plan_import([each.as_posix() for each in paths], game.as_posix(), f"{game.as_posix()}/imported", present)
    plan.carry_out()
    assert not plan.failures
    return plan


@pytest.fixture
def game(tmp_path):
    gr.Scene().save((game := tmp_path / "game") / "levels/one.scene.json")
    (game / "greenroom.toml").touch()
    return game


@pytest.fixture
def tree(tmp_path):
    picture(tmp_path / "downloads/kit/textures/bark.png")
    return model(tmp_path / "downloads/kit/models/tree.gltf", "../textures/bark.png")


@pytest.fixture
def editing(ui, game):
    ui.editor.service(Files).open(f"{game}/levels/one.scene.json")
    ui.settle()
    return ui


def import_file(ui, path):
    ui.press("Ctrl+I")
    ui.type(str(path))
    ui.press("Enter")


def used(ui):
    return sorted(engine_of(ui.scene).dependencies())


def test_import_copies_a_model_and_its_textures_once(editing, game, tree):
    import_file(editing, tree)
    editing.press("Enter")
    assert imported(game) == ["kit/models/tree.gltf", "kit/textures/bark.png"]
    editing.drop(tree)
    assert len(editing.scene.root.children) == 2 and len(imported(game)) == 2
    editing.press("Ctrl+S")
    shutil.rmtree(tree.parents[1])
    assert not gr.Scene.load(game / "levels/one.scene.json").problems


def test_the_designer_may_link_or_cancel(editing, game, tree):
    editing.drop(tree)
    editing.click("Cancel")
    assert used(editing) == []
    editing.move(editing.find("Scene", "Hierarchy"))
    editing.drop(tree)
    editing.click("Link instead")
    assert tree.as_posix() in used(editing) and not editing.editor.dialogs and imported(game) == []


@pytest.mark.parametrize("lacking", ["a file", "a project file"])
def test_a_scene_without_a_project_links(ui, game, tree, lacking, monkeypatch):
    if lacking == "a file":
        monkeypatch.chdir(game)
        ui.load(gr.Scene())
    else:
        os.remove(game / "greenroom.toml")
        ui.load(gr.Scene.load(game / "levels/one.scene.json"))
    ui.drop(tree)
    assert tree.as_posix() in used(ui) and imported(game) == []


def test_an_image_is_copied_from_the_viewport_a_field_and_the_assets_panel(editing, game, tmp_path):
    ui = editing
    ui.move((ui.size[0] / 2, ui.size[1] * 0.4))
    ui.drop(picture(tmp_path / "hero.png"))
    ui.click("Copy")
    ui.select(ui.scene.create("Wall", gr.MeshRenderer()))
    ui.click("texture", "Inspector")
    ui.click("Browse…")
    ui.type(str(picture(tmp_path / "brick.png")))
    ui.press("Enter", "Enter")
    ui.move("levels", "Folders")
    ui.drop(picture(tmp_path / "sky.png"))
    assert used(ui) == [(game / "imported" / name).as_posix() for name in ("brick.png", "hero.png")]
    assert (game / "levels/sky.png").exists()


def test_nothing_is_overwritten_and_a_moved_copy_is_found(game, tree, tmp_path):
    bring(game, tree)
    picture(tree.parents[1] / "textures/bark.png", "blue")
    bring(game, tree, picture(tmp_path / "a/sky.png"), picture(tmp_path / "b/sky.png", "blue"))
    kit = ["models/tree.gltf", "textures/bark.png"]
    assert imported(game) == [*(f"{top}/{each}" for top in ("kit 2", "kit") for each in kit), "sky 2.png", "sky.png"]
    assert PIL.Image.open(game / "imported/kit/textures/bark.png").getpixel((0, 0)) == (255, 0, 0)
    os.rename(game / "imported/kit 2", game / "forest")
    again = bring(game, tree)
    assert not again.sources and again.arrivals == {tree.as_posix(): f"{game.as_posix()}/forest/models/tree.gltf"}


def test_a_strangers_model_copies_no_private_file(editing, game, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(home))
    names = [
        "../../Pictures/me.png",
        "../../images/me.png",
        "../scan.png",
        "../tax/form.png",
        ".keys/key.png",
        "id_rsa",
    ]
    (folder := home / "Downloads/kit").mkdir(parents=True)
    private = [picture(folder / name) for name in names]
    picture(folder / "own.png")
    if os.name != "nt":
        (folder / "link.png").symlink_to(private[0])
    thief = model(folder / "thief.gltf", *names, "own.png", "link.png", private[0].resolve().as_posix())
    editing.drop(thief)
    assert editing.shows("may be private")
    editing.press("Enter")
    assert imported(game) == ["kit/own.png", "kit/thief.gltf"]
    editing.drop(model(folder / "fair.gltf", "../tax/form.png"))
    editing.click("Copy these too")
    editing.click("Copy")
    assert {"Downloads/kit/fair.gltf", "Downloads/tax/form.png"} < set(imported(game))


def test_a_scene_brings_its_prefabs_and_scripts_only_once_those_are_trusted(editing, game, tree):
    kit = tree.parents[1]
    (kit / "sway.py").write_text("import greenroom as gr\nimport wind\nclass Sway(gr.Script):\n    x: int = wind.X")
    (kit / "wind.py").write_text("X = 2")
    grove = gr.Scene()
    grove.instantiate(tree)
    add_script(
        grove.create("Rock", gr.MeshRenderer(texture=picture(game / "rock.png"))), f"{kit.as_posix()}/sway.py:Sway"
    )
    grove.save(kit / "grove.scene.json")
    editing.drop(kit / "grove.scene.json")
    assert imported(game) == []
    editing.click("Trust and copy")
    names = ["grove.scene.json", "models/tree.gltf", "sway.py", "textures/bark.png", "wind.py"]
    assert imported(game) == [f"kit/{name}" for name in names]
    assert (game / "rock.png").as_posix() in used(editing)
    assert all(file.startswith(game.as_posix()) for file in used(editing))


def test_code_under_a_pictures_name_counts_as_a_script(game, tmp_path):
    (code := picture(tmp_path / "kit/cat.png")).write_text("class Cat: ...")
    scene = gr.Scene()
    add_script(scene.create("Cat"), f"{code.as_posix()}:Cat")
    scene.save(tmp_path / "kit/cat.scene.json")
    assert bring(game, tmp_path / "kit/cat.scene.json").scripts == [code.as_posix()]


def test_a_broken_model_leaves_nothing_behind(editing, game, tmp_path):
    (tmp_path / "broken.glb").write_bytes(b"nonsense")
    editing.drop(tmp_path / "broken.glb")
    assert len(editing.take_errors()) == 1 and imported(game) == []


@pytest.mark.parametrize("taken", [False, True])
@pytest.mark.parametrize("brought", ["code/ai/walk.py", "walker.scene.json"])
def test_a_script_brings_what_it_imports_from_the_top_of_its_project(game, tmp_path, brought, taken):
    (ai := (source := tmp_path / "source") / "code/ai").mkdir(parents=True)
    (source / "lib").mkdir()
    (source / "greenroom.toml").touch()
    (source / "tuning.py").write_text("from lib.units import METRE\nSPEED = 3 * METRE")
    (source / "lib/units.py").write_text("METRE = 2")
    (source / "gait.py").write_text("STEP = 100")
    (ai / "gait.py").write_text("STEP = 1")
    (ai / "walk.py").write_text(
        "import greenroom as gr\nimport gait, tuning\nclass Walk(gr.Script):\n    speed: int = tuning.SPEED + gait.STEP"
    )
    add_script((walker := gr.Scene()).create("Walker"), f"{ai.as_posix()}/walk.py:Walk")
    walker.save(source / "walker.scene.json")
    if taken:
        (game / "tuning.py").write_text("SPEED = 0")
    bring(game, source / brought)
    shutil.rmtree(source)
    (copy,) = game.rglob("walk.py")
    level = gr.Scene.load(game / "levels/one.scene.json")
    add_script(level.create("Walker"), f"{copy.as_posix()}:Walk")
    level.step()
    assert level["Walker"].components[-1].speed == 7
    assert not (game / "gait.py").exists()
