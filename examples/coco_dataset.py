"""A COCO data set, rendered on every core. Stop it at any moment: the next run goes on from there."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import greenroom as gr

KINDS, OUT, (W, H) = ["cube", "sphere", "cone", "cylinder"], Path("coco"), (320, 240)
STEMS = [OUT / f"{number:05}" for number in range(12)]
scene = gr.Scene()
scene.create("Floor", gr.MeshRenderer(mesh="builtin:plane", color="#a8a49c"), scale=(50, 1, 50))
scene.create("Camera", gr.Camera(fov=40), position=(0, 4.5, 6.5)).look_at((0, 0.2, 0))


def shoot(renderer: gr.Renderer, stem: Path) -> None:
    # Each item starts from the scene above, and seeds its own random numbers.
    random, kinds, labels = np.random.default_rng(number := int(stem.name)), {}, []
    for cell in random.choice(9, 5, replace=False):
        shape = gr.MeshRenderer(mesh=f"builtin:{KINDS[(kind := int(random.integers(4)))]}", color=random.random(3))
        place = (cell % 3 * 1.6 - 1.6, 0.5, cell // 3 * 1.6 - 1.6)
        kinds[scene.create(None, shape, position=place, rotation=(0, random.uniform(0, 90), 0))] = kind + 1
    frame = renderer.render(scene, (W, H), quality="medium")
    for obj, kind in kinds.items():
        if box := frame.box(obj):
            mask = frame.mask(obj).T.ravel()  # COCO gives the lengths of runs down the columns, from a run of zeros.
            runs = np.diff(np.flatnonzero(np.diff(mask, prepend=False)), prepend=0, append=mask.size).tolist()
            label = {"image_id": number, "category_id": kind, "area": int(mask.sum()), "iscrowd": 0}
            bbox = [box[0], box[1], box[2] - box[0], box[3] - box[1]]
            labels.append(label | {"bbox": bbox, "segmentation": {"size": [H, W], "counts": runs}})
    frame.save(f"{stem}.png")
    Path(f"{stem}.part").write_text(json.dumps(labels))
    Path(f"{stem}.part").replace(f"{stem}.json")  # The labels appear last and whole, so they mark an item as done.


list(gr.render_many(shoot, [stem for stem in STEMS if not Path(f"{stem}.json").exists()]))
labels = [label for stem in STEMS for label in json.loads(Path(f"{stem}.json").read_text())]
coco = {
    "images": [{"id": int(stem.name), "file_name": f"{stem.name}.png", "width": W, "height": H} for stem in STEMS],
    "categories": [{"id": number, "name": name} for number, name in enumerate(KINDS, 1)],
    "annotations": [label | {"id": number} for number, label in enumerate(labels, 1)],
}
(OUT / "annotations.json").write_text(json.dumps({"info": {"description": "Shapes"}} | coco))
sheet = np.array([Image.open(f"{stem}.png") for stem in STEMS[:6]]).reshape(2, 3, H, W, 4)
Image.fromarray(sheet.swapaxes(1, 2).reshape(2 * H, 3 * W, 4)).save("coco_dataset.png")
