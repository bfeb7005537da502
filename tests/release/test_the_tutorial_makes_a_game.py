"""Follows docs/tutorial.md in the real panels, with the page's own code."""

import re
import subprocess
import sys
from pathlib import Path

import greenroom as gr
from greenroom.editor.ui.services.files import Files

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")


def test_each_step_of_the_tutorial_works(ui, cli, tmp_path):
    rules, test = re.findall(r"```py\n(.*?)```", PAGE, re.S)

    def add_component(name):
        ui.press("Ctrl+K")
        ui.type(name)
        ui.press("Enter")

    def create(*menu, name):
        ui.menu("Create", *menu)
        ui.press("F2")
        ui.type(name)
        ui.press("Enter")

    project = tmp_path / "coins"
    assert cli("new", project).code == 0
    ui.editor.service(Files).open(f"{project}/main.scene.json")
    ui.until(lambda: ui.document.path)
    ui.press("F5")
    ui.click("Trust and run")
    ui.press("F8")

    ui.click("Ground", "Hierarchy")
    add_component("Collider3D")
    ui.click("Player", "Hierarchy")
    add_component("Collider3D")
    add_component("Body")

    create("Mesh", "Sphere", name="Coin")
    for axis, value in zip("xyz", ("2", "0.5", "0"), strict=True):
        ui.enter(f"position.{axis}", value, "Inspector")
    ui.enter("color", "#ffc400", "Inspector")
    add_component("Collider3D")
    ui.enter("group", "coins", "Inspector")
    ui.click("solid", "Inspector")
    ui.menu("Object", "Prefab", "Make prefab…")
    ui.press("Enter", "Ctrl+D")
    ui.enter("position.x", "-2", "Inspector")

    create("Text", name="Score")
    ui.press("Ctrl+S")

    (project / "player.py").write_text(rules)
    ui.click("Player", "Hierarchy")
    ui.until(lambda: ui.messages()[-1].endswith("player.py"))
    ui.move("Gravity", "Inspector")
    ui.scroll(30)
    ui.until(lambda: ui.shows("Jump", "Inspector"))
    ui.press("F5")
    ui.hold("A")
    ui.until(lambda: ui.scene["Score"].get(gr.Text).text == "Coins: 1")
    ui.hold("A", False)
    ui.press("F8")

    (project / "test_coins.py").write_text(test)
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=project, capture_output=True, text=True)
    assert "3 passed" in tested.stdout, tested.stdout
    assert cli("render", project / "main.scene.json", "-o", project / "coins.png").code == 0
