"""Masks, boxes and projection: label whole models in a picture, and draw 3D points over it."""

import numpy as np
from PIL import Image, ImageDraw

import greenroom as gr

scene = gr.Scene()
scene.create("Floor", gr.MeshRenderer(mesh="builtin:plane", color="#9aa0a8"), scale=(200, 1, 200))
scene.create("Camera", gr.Camera(fov=35), position=(2.5, 3, 7)).look_at((0, 1, 0))

# Each model has several parts. A mask or a box covers an object and all below it.
tree = scene.create_actor("Tree", position=(-2, 0, -0.6))
tree.create("Trunk", gr.MeshRenderer(mesh="builtin:cylinder", color="#7a5230"), scale=(0.3, 1.4, 0.3))
for height, width in ((1.1, 1.6), (1.7, 1.1)):
    leaves = gr.MeshRenderer(mesh="builtin:cone", color="#3f8f4f")
    tree.create(None, leaves, position=(0, height, 0), scale=(width, 1.2, width))
snowman = scene.create_actor("Snowman", position=(0, 0, 1))
for height, width in ((0.45, 1), (1.1, 0.7), (1.6, 0.45)):
    snowman.create(None, gr.MeshRenderer(mesh="builtin:sphere"), position=(0, height, 0), scale=(width,) * 3)
crate = scene.create("Crate", gr.MeshRenderer(color="#c89050"), position=(1.9, 0.5, -0.5), rotation=(0, -20, 0))

frame = gr.render(scene, size=(800, 450))
picture = frame.image.convert("RGB")
draw = ImageDraw.Draw(picture)
for obj, color in ((tree, "#ffd23c"), (snowman, "#ff4f81")):
    picture.paste(color, mask=Image.fromarray(frame.mask(obj) * np.uint8(110)))
    if box := frame.box(obj):
        draw.rectangle(box, outline=color, width=2)
        draw.text((box[0], box[1] - 4), obj.name, color, anchor="ld", font_size=18, stroke_width=2, stroke_fill="#222")

# The crate's eight corners, hidden ones too, from its own space to pixels.
corners = np.array([(x, y, z, 1) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
pixels = frame.project((corners @ np.array(crate.world_matrix).T)[:, :3])
for index, (x, y) in enumerate(pixels):
    for axis in (1, 2, 4):
        draw.line([(x, y), tuple(pixels[index ^ axis])], "#1ee0ff", 2)
    draw.circle((x, y), 4, "#1ee0ff")
picture.save("masks_and_boxes.png")
