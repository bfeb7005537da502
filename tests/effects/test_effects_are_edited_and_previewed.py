import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.particles.preview import ParticlePreview
from greenroom.editor.model.playing import playing_copy
from greenroom.editor.ui.panels.viewport.picture import Picture
from greenroom.engine import engine_of


@pytest.fixture
def front(view):
    view.stage.preferences.mode, view.stage.preferences.grid = "unlit", False
    return lambda scene: view.load(scene, yaw=0.0, pitch=0.0, orthographic=True)


def scene_with(*components):
    scene = gr.Scene()
    scene.create("Effect", *components)
    return scene


def test_a_selected_emitter_plays_as_a_pose_and_an_idle_editor_rests(ui, view, front):
    jet = gr.ParticleSystem(rate=40, speed=3, angle=0, size=1.5, color="#ff0000", color_over_life=[(0, "#ffffff")])
    scene = front(scene_with(jet))
    child = scene["Effect"].create("Sparks", gr.ParticleSystem(rate=10, autoplay=False, size=0))
    ui.frames(2)
    saved, steps, preview = engine_of(scene).to_bytes("a.scene.json"), view.steps, ui.editor.service(ParticlePreview)
    ui.select(scene["Effect"])
    ui.frames(5, dt=0.2)
    assert view.picture()(0.2, 2.6, 0)[0] == approx([255, 0, 0], abs=20)
    assert (preview.count, jet.count, child.get(gr.ParticleSystem).count) == (51, 0, 0)
    assert (engine_of(scene).to_bytes("a.scene.json"), view.steps) == (saved, steps)

    def rests():
        ui.frames(2)
        ui.editor.awake_until, redraws = 0, view.stage.redraws
        ui.frames(3)
        return (ui.editor.awake_until, view.stage.redraws) == (0, redraws)

    assert not rests()
    ui.click("Pause the preview")
    assert rests()
    ui.click(ui.find("Preview time").at(0.1))
    assert preview.count == int(preview.time * 40) + int(preview.time * 10) and preview.time < 0.6
    ui.click("Play the preview")
    ui.editor.playing = playing_copy(ui.document)
    ui.frames(2)
    assert not preview.emitters
    ui.select(ui.scene["Effect"])
    ui.click("Stop the particles")
    assert not ui.scene["Effect"].get(gr.ParticleSystem).playing
    ui.editor.playing = None
    ui.select()
    assert view.picture()(0.2, 0.9, 0)[0][1] > 30 and rests()
    drawn = ui.editor.service(Picture).scenes_drawn
    ui.picture()
    assert ui.editor.service(Picture).scenes_drawn == drawn


def test_a_click_finds_a_particle_or_the_painted_part_of_a_decal(ui, view, front, quarters):
    scene = scene_with(gr.Decal(texture=quarters, size=(4, 4, 1)))
    scene.create("Wall", gr.MeshRenderer(), position=(0, 0, -0.5), scale=(9, 9, 1))
    scene.create("Smoke", gr.ParticleSystem(prewarm=True, angle=0, size=1), position=(-3, 0, 1))
    front(scene)
    for x, y, name in [(-1, 1, "Effect"), (1, -1, "Wall"), (-3, 1.5, "Smoke")]:
        ui.select()
        ui.click(view.at(x, y, 0))
        assert ui.selected == [name]


def test_handles_resize_both_in_one_undo_step_each(ui, view, front):
    scene = front(scene_with(particles := gr.ParticleSystem(radius=2, rate=0)))
    ui.select(scene["Effect"])
    ui.press("Shift+R")
    view.pull("Radius -X", (0, 0, 0), (-1, 0, 0))
    view.pull("Angle -X", (0, 0, 0), (-0.707, 0, 0))
    assert (particles.radius, particles.angle, len(view.steps)) == (approx(3, abs=0.03), approx(45, abs=1), 2)
    particles.shape, particles.box_size = "box", (4, 4, 4)
    ui.frames(2)
    view.pull("Size -Y", (0, 0, 0), (0, -1, 0))
    assert tuple(particles.box_size) == approx((4, 6, 4), abs=0.05)
    ui.select()
    ui.menu("Create", "Decal")
    obj = ui.document.selection.active
    obj.position, obj.get(gr.Decal).size = (0, 0, 0), (4, 4, 4)
    ui.frames(2)
    view.pull("Size -Z", (0, 0, 0), (0, -1, 0))
    assert (*obj.get(gr.Decal).size, *obj.position) == approx((4, 4, 5, 0, -0.5, 0), abs=0.03)
    ui.press("Ctrl+Z")
    assert (*obj.get(gr.Decal).size, *obj.position) == (4, 4, 4, 0, 0, 0)


@pytest.mark.no_views
def test_keys_are_added_dragged_typed_and_removed(ui):
    scene = ui.load(scene_with(particles := gr.ParticleSystem()))
    ui.select(scene["Effect"])
    ui.click("Add to bursts")
    ui.enter("bursts.0.count", "12")
    assert particles.bursts == [(0, 12)]
    ui.move("Rate", "Inspector")
    ui.scroll(-40)

    def at(across, down):
        left, top, right, bottom = ui.find("Keys").box
        inset = (right - left) / 44
        return left + inset + (right - left - 2 * inset) * across, top + inset + (bottom - top - 2 * inset) * down

    ui.click("size_over_life picture")
    ui.drag(at(0.3, 0.2), at(0.5, 0.5))
    assert particles.size_over_life == [(0, 1), (0.5, 0.5), (1, 1)]
    ui.drag(at(0, 0), at(0.75, -0.5))
    assert particles.size_over_life == [(0.5, 0.5), (0.75, 1.5), (1, 1)]
    ui.enter("Key.time", "0.25")
    ui.enter("Key.value", "2")
    assert particles.size_over_life == [(0.25, 2), (0.5, 0.5), (1, 1)]
    ui.press("Delete")
    assert particles.size_over_life == [(0.5, 0.5), (1, 1)] and particles.object.alive
    ui.document.history.undo()
    ui.click(at(0.5, 0.75), button=1)
    assert particles.size_over_life == [(0.25, 2), (1, 1)]
    ui.press("Escape")
    assert len(ui.document.history.done) == 7
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert particles.size_over_life == [(0, 1), (0.5, 0.5), (1, 1)]

    ui.click("color_over_life picture")
    ui.click(at(0.25, 0.3))
    assert particles.color_over_life[1] == (0.25, (1, 1, 1, 0.75))
    ui.enter("Key.colour", "f00")
    ui.drag(at(0.25, 0.95), at(0.6, 0.95), release=False)
    assert particles.color_over_life[1] == (0.6, (1, 0, 0, 1))
    ui.press("Escape")
    ui.button(False)
    assert particles.color_over_life[1] == (0.25, (1, 0, 0, 1))
    ui.click("color_over_life picture")
    ui.click("Solid")
    ui.click("Remove the key")
    assert particles.color_over_life == [(0, (1, 1, 1, 1))]


def test_a_decal_snapped_to_a_surface_faces_it(ui, view):
    scene = scene_with(gr.Decal(color="#ff0000"))
    scene["Effect"].position = (0, 2, 0)
    scene.create("Floor", gr.MeshRenderer(), position=(0, -0.5, 0), scale=(20, 1, 20))
    view.load(scene)
    ui.select(scene["Effect"])
    ui.drag(view.at(0, 2, 0), view.at(2, 0, 1), keys="Shift")
    ui.select()
    red, green, _ = view.picture()(2.3, 0, 1.3)[0]
    assert red > green + 60
