"""python -m benchmarks.accuracy [MODEL...]"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

import numpy as np
import PIL.Image

import greenroom as gr
from greenroom.components.environment import ToneMapping
from greenroom.render.options import Quality
from greenroom.spatial.view import View

from ..harness import node_with_three
from .browser import three_js_pictures
from .swatches import SWATCHES, WALL, write_swatch

REPOSITORY = Path(__file__).resolve().parents[2]
HDR = "hdr/lightroom_14b.hdr"
SIDE = 512
LEAST_OVERLAP, MOST_ERROR = 0.98, 8.0
BACKDROP = 64
MODELS = [
    "gltf/showcase/apple/food_apple_01_1k.gltf",
    "gltf/showcase/barrel/barrel.glb",
    "gltf/showcase/carbon-sphere.glb",
    "gltf/showcase/japanese-bridge-garden/scene.glb",
    "gltf/khronos/Suzanne/Suzanne.gltf",
    "gltf/khronos/NormalTangentTest/NormalTangentTest.glb",
    "gltf/khronos/AlphaBlendModeTest/AlphaBlendModeTest.glb",
    "gltf/khronos/AnimatedMorphCube/AnimatedMorphCube.glb",
    "gltf/khronos/Fox/Fox.glb",
    "kit/mini-arena/character-soldier.glb",
    *SWATCHES,
]


def our_shot(
    renderer: gr.Renderer, corpus: Path, made: Path, model: str, tone_mapping: str, quality: Quality
) -> tuple[Any, Any, dict[str, Any]]:
    """Premultiplied pixels, which of them count, and what three.js needs. An animated model is posed in a clip."""
    path, url = corpus / model, f"/corpus/{quote(model)}"
    if model in SWATCHES:
        path, url = made / f"{model}.glb", f"/made/{model}.glb"
        write_swatch(model, path)
    scene = gr.Scene.load(path)
    scene.root.add(gr.Environment(hdr=corpus / HDR, tone_mapping=tone_mapping, antialiasing=False))
    clip, time = None, 0.0
    if animator := scene.root.get(gr.Animator3D):
        clip = min(2, len(animator.clips) - 1)
        animator.sample(clip, time := 0.3 * animator.duration(clip))
    view = View.framing(scene.stats().bounds, (SIDE, SIDE))
    frame = renderer.render(scene, view.size, view, transparent=True, quality=quality)
    pixels = frame.color.astype(np.float64)
    counted = ~np.isin(frame.ids, [obj.id for obj in scene.walk() if model in SWATCHES and obj.name == WALL])
    pixels[..., :3] *= pixels[..., 3:] / 255
    lens = {"matrix": np.ravel(view.matrix.to_list()).tolist(), "fov": view.fov, "near": view.near, "far": view.far}
    return pixels, counted, {"url": url, "clip": clip, "time": time, **lens}


def compare(ours: Any, theirs: Any, counted: Any) -> tuple[float, float, Any]:
    """Silhouette overlap, mean colour error where either has the model, and the pair beside their difference."""
    mine, other = ours[..., 3] > 127, theirs[..., 3] > 127
    left, right = (each[..., :3] + BACKDROP * (1 - each[..., 3:] / 255) for each in (ours, theirs))
    difference, either = abs(left - right), mine | other
    pair = np.hstack([left, right, difference * 4]).clip(0, 255).round().astype(np.uint8)
    return (mine & other).sum() / either.sum(), difference[either & counted].mean(), pair


def references(job: dict[str, Any], corpus: Path, folder: Path, reuse: bool) -> Any:
    """three.js's pictures are kept, so that a machine with a GPU and no browser can be checked against them."""
    kept, request = folder / "three.npz", json.dumps([job | {"shots": [shot["url"] for shot in job["shots"]]}])
    if reuse:
        if not kept.is_file() or np.load(kept)["request"] != request:
            sys.exit(f"{kept} does not hold these pictures. Run once without --reuse.")
        return np.load(kept)["pictures"]
    if node_with_three() is None:
        sys.exit(1)
    shots = three_js_pictures(job, {"corpus": corpus, "made": folder})
    pictures = np.frombuffer(b"".join(shots), np.uint8).reshape(-1, SIDE, SIDE, 4)[:, ::-1]
    np.savez_compressed(kept, request=request, pictures=pictures)
    return pictures


def main() -> None:
    parser = argparse.ArgumentParser(description="Render models here and in three.js, and compare the pictures.")
    parser.add_argument("models", nargs="*", metavar="MODEL", default=MODELS, help="corpus files, or swatches")
    parser.add_argument("--corpus", type=Path, default=REPOSITORY.parent / "shared" / "corpus")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "build" / "accuracy", help="a folder for the pairs")
    parser.add_argument("--tone-mapping", choices=get_args(ToneMapping), default="neutral")
    # three.js filters textures without anisotropy by default, and so does "low".
    parser.add_argument("--quality", choices=get_args(Quality), default="low", help="Greenroom's preset")
    parser.add_argument("--reuse", action="store_true", help="take three.js's pictures from the last run")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with gr.Renderer() as renderer:
        shots = [
            our_shot(renderer, given.corpus, given.out, model, given.tone_mapping, given.quality)
            for model in given.models
        ]
    job = {"side": SIDE, "hdr": f"/corpus/{HDR}", "tone_mapping": given.tone_mapping, "shots": [s for *_, s in shots]}
    pictures = references(job, given.corpus, given.out, given.reuse)
    print("| Model | Silhouette overlap | Mean colour error | |\n|---|---|---|---|")
    missed = False
    for model, (ours, counted, _), theirs in zip(given.models, shots, pictures, strict=True):
        overlap, error, pair = compare(ours, theirs.astype(np.float64), counted)
        name = Path(model).parent.name if Path(model).stem == "scene" else Path(model).stem
        PIL.Image.fromarray(pair).save(given.out / f"{name}.png")
        met = overlap >= LEAST_OVERLAP and error < MOST_ERROR
        missed |= not met
        print(f"| {name} | {overlap:.4f} | {error:.2f} | {'met' if met else 'MISSED'} |")
    print(f"\nGreenroom, three.js and four times their difference, side by side: {given.out}")
    sys.exit(missed)


main()
