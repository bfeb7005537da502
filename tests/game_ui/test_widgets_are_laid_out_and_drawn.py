import numpy as np
import pytest

import greenroom as gr
from support.widgets import menu, tap, view

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.mark.parametrize(
    ("size", "box"),
    [
        ((1280, 720), (1150, 660, 1250, 700)),
        ((5120, 1440), (4860, 1320, 5060, 1400)),
        ((360, 640), (295, 610, 345, 630)),
    ],
)
def test_an_anchored_widget_keeps_to_its_corner_and_scales_with_the_shorter_side(size, box):
    scene = gr.Scene()
    button = scene.create("B").add(gr.Button(anchor="bottom_right", size=(100, 40), margin=20, offset=(-10, 0)))
    view(scene, *size)
    assert button.box == pytest.approx(box)


def test_a_row_fits_its_height_and_shares_its_width():
    scene = gr.Scene()
    shape = {"layout": "row", "padding": (10, 5), "gap": 20, "align": "end", "height_mode": "fit", "size": (400, 0)}
    row = scene.create("Row", gr.Panel(anchor="top_left", reference_size=0, **shape))
    fixed = row.create("A").add(gr.Button(size=(100, 60)))
    wide = row.create("Folder").create("B").add(gr.Bar(width_mode="fill", size=(1, 20)))
    tall = row.create("C").add(gr.Picture(width_mode="fill", height_mode="fill", size=(1, 1)))
    assert row.get(gr.Panel).box == (0, 0, 400, 70)
    assert [fixed.box, wide.box, tall.box] == [(10, 5, 110, 65), (130, 45, 250, 65), (270, 5, 390, 65)]
    wide.object.active = False
    assert (wide.box, tall.box) == (None, (130, 5, 390, 65))
    row.add_child(tall.object, index=0)
    assert fixed.box == (290, 5, 390, 65)


def test_a_panel_grows_with_the_value_in_its_label():
    scene = gr.Scene()
    panel = scene.create("P").add(gr.Panel(width_mode="fit", layout="row", state_name="coins", reference_size=0))
    label = panel.object.create("L").add(gr.Text(text="{value}", show_values=True, size=100))
    widths = []
    for scene.state["coins"] in (7, 777):
        widths.append(panel.box[2] - panel.box[0])
    # Roboto's digits are 0.562 of its size wide.
    assert widths == pytest.approx([56.2, 168.6], abs=0.3) and label.shown == "777"


def picture(renderer, scene, size=(120, 80)):
    scene.find("Sky") or scene.create("Sky", gr.Environment(background="color", background_color=(0, 0, 0)))
    return np.asarray(renderer.render(scene, size=size).image.convert("RGB")).astype(int)


def test_a_nine_slice_skin_keeps_its_corners_at_any_size(renderer):
    skin = np.zeros((6, 6, 3), np.uint8)
    skin[:], skin[2:4, 2:4], skin[:2, :2] = GREEN, BLUE, RED
    scene = gr.Scene()
    shape = {"anchor": "top_left", "offset": (10, 10), "size": (100, 60), "reference_size": 0}
    scene.create("P", gr.Panel(skin=gr.Texture(skin), skin_border=(2, 2, 2, 2), skin_scale=3, **shape))
    expected = np.zeros((80, 120, 3), int)
    expected[10:70, 10:110], expected[16:64, 16:104], expected[10:16, 10:16] = GREEN, BLUE, RED
    assert np.abs(picture(renderer, scene) - expected).max() <= 1


def test_a_bound_bar_is_drawn_without_a_step(renderer):
    scene = gr.Scene()
    shape = {"size": (104, 20), "corner_radius": 0, "reference_size": 0}
    scene.create("Bar", gr.Bar(state_name="health", maximum=50, fill_color="red", **shape))
    for scene.state["health"], filled in ((10, 20), (45, 90), (99, 100), (-3, 0), ("text", 1)):
        assert (picture(renderer, scene)[40, :, 0] > 200).sum() == filled


def test_a_label_is_drawn_once_inside_its_panel_and_under_later_widgets(renderer):
    scene = gr.Scene()
    panel = scene.create("P", gr.Panel(anchor="bottom_right", size=(60, 40), reference_size=0))
    panel.create("L", gr.Text(text="MM", color="red", anchor="center"))
    rows, columns = np.nonzero(picture(renderer, scene)[..., 0] > 100)
    assert len(rows) > 100 and rows.min() > 40 and columns.min() > 60
    scene.create("Over", gr.Picture(color="blue", width_mode="fill", height_mode="fill"))
    assert (picture(renderer, scene) == BLUE).all()


def test_each_state_of_a_button_looks_different(renderer):
    scene = gr.Scene()
    button = gr.Button(size=(80, 30))
    top = menu(scene, panel={"color": (0, 0, 0, 0), "menu": False}, B=button)
    view(scene, 120, 80)
    looks = [picture(renderer, scene)]
    changes = (
        lambda: scene.input.move_mouse(60, 40),
        lambda: scene.input.press("mouse_left"),
        lambda: (scene.input.release("mouse_left"), top.get(gr.Panel).__setattr__("menu", True), tap(scene, "tab")),
        lambda: setattr(button, "disabled", True),
    )
    for change in changes:
        change()
        scene.step()
        looks.append(picture(renderer, scene))
    assert len({each.tobytes() for each in looks}) == 5
    assert [each[22, 60].min() > 128 for each in looks] == [False, False, False, True, False]


def test_extreme_values_and_broken_files_still_draw(renderer, tmp_path):
    (broken := tmp_path / "broken.png").write_bytes(b"no picture")
    scene = gr.Scene()
    scene.create("Far", gr.Panel(width_mode="fit")).create("L", gr.Text(margin=1e308, offset=(-1e308, 0)))
    scene.create("Big", gr.Button(reference_size=1e-9, font_size=1000, font=broken, text="W" * 30, offset=(900, 0)))
    scene.create("Flat", gr.Slider(size=(0, 0), skin=broken, skin_border=(9e4, 0, 9e4, 0), maximum=0))
    scene.create("Over", gr.Picture(color="blue"))
    assert tuple(picture(renderer, scene)[40, 60]) == BLUE


def test_faults_are_reported():
    scene = gr.Scene()
    scene.create("A", gr.Slider(target_field="Light3D.intensity"))
    scene.create("B", gr.Toggle(target_field="name"))
    scene.create("C", gr.Bar(maximum=0))
    scene.create("D", gr.Bar(), gr.Button())
    scene.create("E", gr.Panel(skin="lost.png"))
    said = "\n".join(map(str, scene.problems))
    for words in ("has no Light3D", "another kind of value", "maximum must be more", "shows one widget", "lost.png"):
        assert words in said
