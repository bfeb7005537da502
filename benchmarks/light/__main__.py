"""python -m benchmarks.light [SCENE...] [--held-out]"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any, get_args

import numpy as np
import PIL.Image

import greenroom as gr
from greenroom.render.options import Quality
from greenroom.spatial.view import View

from .reference import path_traced
from .scenes import HELD_OUT, SETTLED

REPOSITORY = Path(__file__).resolve().parents[2]
SIZE = (160, 120)
MOST_ERROR = 10.0


def our_picture(renderer: gr.Renderer, scene: gr.Scene, quality: Quality, switched_on: bool) -> Any:
    environment = scene.root.require(gr.Environment)
    environment.indirect_light = environment.ambient_occlusion = switched_on
    return renderer.render(scene, SIZE, quality=quality).color[..., :3].astype(np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description="Render scenes here and in Mitsuba, and compare the pictures.")
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"any of {', '.join(SETTLED)}")
    parser.add_argument("--held-out", action="store_true", help=f"compare {', '.join(HELD_OUT)} instead")
    parser.add_argument("--corpus", type=Path, default=REPOSITORY.parent / "shared" / "corpus")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "build" / "light", help="a folder for the pictures")
    parser.add_argument("--quality", choices=get_args(Quality), default="high", help="Greenroom's preset")
    given = parser.parse_args()
    builders = HELD_OUT if given.held_out else SETTLED
    if unknown := [name for name in given.scenes if name not in builders]:
        parser.error(f"{unknown[0]} is not one of {', '.join(builders)}.")
    given.out.mkdir(parents=True, exist_ok=True)
    print(
        "| Scene | Mean brightness | Samples | Noise | Error, switches off | Error, switches on | |\n"
        + "|---" * 7
        + "|"
    )
    missed = False
    with gr.Renderer() as renderer, tempfile.TemporaryDirectory(dir=given.out) as folder:
        for name in given.scenes or builders:
            scene = builders[name](Path(folder), given.corpus)
            view = View.of_camera(scene["Camera"], SIZE)
            theirs, noise, samples = path_traced(scene, view, Path(folder), given.out / f"{name}.npz")
            off, on = (our_picture(renderer, scene, given.quality, each) for each in (False, True))
            row = np.hstack([off, on, theirs, abs(on - theirs) * 4]).clip(0, 255).round().astype(np.uint8)
            PIL.Image.fromarray(row.repeat(3, axis=0).repeat(3, axis=1)).save(given.out / f"{name}.png")
            before, error = abs(off - theirs).mean(), abs(on - theirs).mean()
            missed |= error >= MOST_ERROR
            figures = f"{theirs.mean():.0f} | {samples} | {noise:.1f} | {before:.1f} | {error:.1f}"
            print(f"| {name} | {figures} | {'met' if error < MOST_ERROR else 'MISSED'} |", flush=True)
    print(f"\nSwitches off, switches on, Mitsuba, and four times the difference of those two: {given.out}")
    sys.exit(int(missed))


main()
