"""A picture test: compare a render with a golden picture, and see what a failure shows."""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

import greenroom as gr
from greenroom.testing import assert_picture

scene = gr.Scene()
scene.create("Floor", gr.MeshRenderer(mesh="builtin:plane", color="#9aa0a8"), scale=(200, 1, 200))
scene.create("Camera", gr.Camera(fov=35), position=(2, 2.6, 6)).look_at((0, 0.7, 0))
scene.create("Crate", gr.MeshRenderer(color="#c89050"), position=(-0.8, 0.5, 0), rotation=(0, -15, 0))
scene.create("Cone", gr.MeshRenderer(mesh="builtin:cone", color="#3f8f4f"), position=(-0.8, 1.5, 0))
ball = scene.create("Ball", gr.MeshRenderer(mesh="builtin:sphere", color="#2f6fd0"), position=(0.7, 0.5, 0.5))

sheet = Image.new("RGB", (960, 400))
with tempfile.TemporaryDirectory() as folder:
    golden = Path(folder, "yard.png")
    # In a project, `pytest --update-pictures` writes the golden picture, and it is committed.
    assert_picture(gr.render(scene, size=(320, 400)), golden, update=True)
    assert_picture(gr.render(scene, size=(320, 400)), golden)

    ball.position.y += 0.9
    try:
        assert_picture(gr.render(scene, size=(320, 400)), golden, update=False)
    except AssertionError as failure:
        print(failure)

    for column, name in enumerate(["yard.png", "yard.actual.png", "yard.diff.png"]):
        with Image.open(Path(folder, name)) as picture:
            sheet.paste(picture, (320 * column, 0))
        ImageDraw.Draw(sheet).text((320 * column + 12, 10), name, "#222", font_size=18)
sheet.save("picture_test.png")
