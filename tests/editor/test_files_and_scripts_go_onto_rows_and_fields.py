import PIL.Image
import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.panels.console import Console

pytestmark = pytest.mark.no_views

SPIN = "import greenroom as gr\nclass Helper(gr.Script): ...\nclass FastSpin(gr.Script):\n    speed: float = 60.0\n"


@pytest.fixture
def drag_file(ui, tmp_path, monkeypatch):
    """Drags a file of the project from a button in the Console's place, as from a browser of files."""
    PIL.Image.new("RGB", (1, 1)).save(tmp_path / "wood.png")
    (tmp_path / "gold.material.json").write_text("{}")
    (tmp_path / "fast_spin.py").write_text(SPIN)
    (tmp_path / "two.py").write_text(SPIN)
    (tmp_path / "flat.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    scene = gr.Scene()
    scene.create("Crate", gr.MeshRenderer())
    scene.create("Cart").create("Wheel", gr.MeshRenderer())
    scene.create("Lamp", gr.Light3D())
    ui.load(scene)
    console = ui.editor.service(Console)

    def drag(name, label, window="Hierarchy"):
        def draw():
            imgui.button("Source")
            ui.editor.service(Dragging).offer_files([(tmp_path / name).as_posix()])

        monkeypatch.setattr(console, "draw", draw)
        ui.editor.layout.show(console)
        ui.settle()
        ui.drag("Source", ui.find(label, window))
        return (tmp_path / name).as_posix()

    return drag


def renderer(ui, name):
    return ui.scene[name].get(gr.MeshRenderer)


def test_a_texture_or_a_material_goes_onto_a_row_or_the_meshes_below_it(ui, drag_file):
    assert drag_file("wood.png", "Crate") == renderer(ui, "Crate").texture
    assert drag_file("gold.material.json", "Cart") == renderer(ui, "Wheel").material
    assert len(ui.document.history.done) == 2
    drag_file("wood.png", "Lamp")
    assert ui.take_errors() == ["No component of Lamp takes wood.png. Add a MeshRenderer first."]


def test_a_model_becomes_a_child_of_the_row(ui, drag_file):
    drag_file("flat.obj", "Lamp")
    assert [obj.name for obj in ui.scene["Lamp"].children] == ["flat"]


def test_a_field_takes_only_its_kind_of_file(ui, drag_file):
    ui.select(ui.scene["Crate"])
    drag_file("wood.png", "mesh", "Inspector")
    assert renderer(ui, "Crate").mesh == "builtin:cube"
    assert drag_file("flat.obj", "mesh", "Inspector") == renderer(ui, "Crate").mesh


def test_a_dropped_script_stays_data_until_it_is_trusted(ui, drag_file):
    drag_file("two.py", "Lamp")
    assert "holds Helper and FastSpin" in ui.take_errors()[0]
    drag_file("fast_spin.py", "Cart")
    ui.select(ui.scene["Cart"])
    assert ui.shows("The script is not loaded", "Inspector")
    ui.click("Load scripts…", "Inspector")
    ui.click("Trust and run")
    ui.enter("speed", "5")
    assert ui.scene["Cart"].components[0].speed == 5


def test_add_component_lists_the_projects_scripts_and_a_broken_one_says_why(ui, drag_file, tmp_path):
    (tmp_path / "bad.py").write_text("import greenroom as gr\nclass Bad(gr.Script):\n    speed: float = 1 / 0\n")
    ui.select(ui.scene["Cart"])
    ui.click("Add component")
    assert ui.find_all("Camera", "Options")
    ui.type("bad")
    ui.press("Enter")
    ui.click("Trust and run")
    assert "ZeroDivisionError" in ui.take_errors()[0]
    assert ui.shows("ZeroDivisionError", "Inspector")
