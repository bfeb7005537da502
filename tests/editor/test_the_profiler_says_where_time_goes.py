import greenroom as gr
from greenroom.editor.ui.panels.profiler import Profiler


class Idler(gr.Script):
    def update(self, dt):
        pass


def cells(ui, table):
    return [item.label for item in ui.items if f"Profiler/{table}" in item.window]


def test_it_lists_phases_scripts_and_passes_only_while_it_is_seen(ui):
    scene = gr.Scene()
    for number in range(3):
        scene.create(None, gr.MeshRenderer(), Idler(), position=(number, 0, 0))
    ui.load(scene)
    ui.editor.layout.show(ui.editor.service(Profiler))
    ui.frames(3)
    ui.picture()
    ui.frames()
    passes = cells(ui, "Pass")
    assert int(passes[passes.index("mesh") + 3]) == 3 * 12
    ui.press("F5")
    ui.click("Trust and run")
    ui.until(lambda: "Idler" in cells(ui, "Script"))
    assert "update" in cells(ui, "Phase")
    ui.menu("Window", "Profiler")
    assert ui.scene._simulation.timings is None
