"""Makes the textures and icons of the beacon sample: python art/beacon_pictures.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from valley_kit import Floats, blend, grain, puff, rgb, rng

V, U = np.mgrid[:256, :256] / 256


def courses(rows: int, across: int, dark: str, light: str, joint: str, gap: float = 0.008) -> Floats:
    """Staggered blocks, each of its own shade."""
    row, down = np.divmod(V * rows, 1)
    column, along = np.divmod((U * across + row / 2) % across, 1)
    shade = rng.normal(0, 0.2, (rows, across, 1))[row.astype(int), column.astype(int)]
    edge = np.minimum(np.minimum(down, 1 - down) / rows, np.minimum(along, 1 - along) / across)[..., None]
    inside = np.clip((edge + 0.001 * grain(4, 20)) / gap, 0, 1)
    return blend(dark, light, shade + 0.07 * grain(2, 30) - 0.2 * (down[..., None] - 0.5)) * inside + rgb(joint) * (
        1 - inside
    )


def cobbles() -> Floats:
    middles = (np.mgrid[:6, :6].reshape(2, -1).T + rng.uniform(0.15, 0.85, (36, 2))) / 6
    away = np.linalg.norm((np.dstack([U, V])[:, :, None] - middles + 0.5) % 1 - 0.5, axis=3)
    inside = np.clip(np.diff(np.sort(away)[..., :2]) * 70 - 0.3, 0, 1)
    stones = blend("#b39c86", "#e0ceb0", rng.normal(0, 0.22, (36, 1))[away.argmin(2)] + 0.06 * grain(2, 20))
    return stones * inside + rgb("#8c7c60") * (1 - inside)


def marble() -> Floats:
    is_dark = ((np.abs(U - 0.5) + np.abs(V - 0.5)) < 0.5)[..., None]
    veins = 0.3 - 0.35 * np.exp(-np.abs(grain(14, 90)) * 5)
    return np.where(is_dark, blend("#1d4a55", "#2f6a72", -veins), blend("#c4b49c", "#eadfc8", veins))


def shade() -> Floats:
    """Dusk blue that clears towards the right, to lie behind the title."""
    return np.dstack([np.broadcast_to(rgb("#101a2e"), (256, 256, 3)), 215 * np.cos(U * np.pi / 2) ** 2])[:4]


def ember() -> Image.Image:
    pen = ImageDraw.Draw(image := Image.new("RGBA", (512, 512), (255, 160, 50, 0)))
    pen.polygon([(256, 16), (410, 290), (256, 496), (102, 290)], "#ff8a24")
    pen.polygon([(256, 16), (290, 310), (102, 290)], "#ffe08a")
    pen.polygon([(256, 16), (410, 290), (290, 310)], "#ffb83d")
    pen.polygon([(256, 496), (410, 290), (290, 310)], "#e2581c")
    return image.resize((128, 128), Image.Resampling.LANCZOS)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {
        "grass.jpg": blend("#558a42", "#93b252", grain(10, 80) * 0.13 + grain(1, 4) * 0.07),
        "sand.jpg": blend("#d2b484", "#efd9ac", grain(6, 50) * 0.1 + grain(1, 3) * 0.12),
        "cliff.jpg": blend("#5d6072", "#a09a9e", grain(3, 90) * 0.1 + np.abs(grain(12, 50)) * 0.2 - 0.15),
        "plaster.jpg": courses(8, 4, "#e6dac4", "#f8f0e0", "#d4c6ae", 0.005),
        "stone.jpg": courses(6, 3, "#8d8890", "#c2b6a8", "#615b62"),
        "slates.jpg": courses(8, 8, "#1f5f6c", "#38909a", "#173e4a"),
        "planks.jpg": courses(6, 1, "#86583a", "#bb8a58", "#4a3024", 0.006),
        "cobbles.jpg": cobbles(), "marble.jpg": marble(), "shade.png": shade(), "puff.png": puff(),
    }  # fmt: skip
    for name, pixels in pictures.items():
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / name, quality=88)
    ember().save(folder / "ember.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
