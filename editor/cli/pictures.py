"""For `greenroom render`: the files that frames become."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from greenroom.assets.image import png_bytes
from greenroom.core.errors import InvalidValueError
from greenroom.core.files import write_file
from greenroom.render.frame import Frame, encoded, objects_of, view_of

if TYPE_CHECKING:
    from PIL.Image import Image

PASSES = {
    "depth": (".npy", ".png"),
    "normals": (".npy", ".png"),
    "ids": (".npy", ".png", ".json"),
    "camera": (".json",),
}
"""The render passes, and the files that each writes."""
ANIMATED = (".gif", ".webp")
MOST_ANIMATED_PIXELS = 250_000_000
"""All the frames of an animated file are in memory until it is written."""
_CLEAR = 255
"""The GIF palette index for transparent pixels."""


class Encoded(NamedTuple):
    """A frame, ready to be written."""

    files: dict[str, bytes]
    image: Image | None
    """Its picture, if that is one frame of an animated file."""


class Output:
    """Validates the output name up front, before anything is rendered."""

    def __init__(
        self, path: str, size: tuple[int, int], count: int, fps: float, passes: list[str], transparent: bool
    ) -> None:
        import PIL.Image

        self._stem, self._suffix = os.path.splitext(os.path.expanduser(path))
        self._kind = PIL.Image.registered_extensions().get(self._suffix.lower(), "")
        self._count, self._fps, self._passes, self._transparent = count, fps, passes, transparent
        self._animated = count > 1 and self._suffix.lower() in ANIMATED and "#" not in os.path.basename(path)
        self._kept: list[Image] = []
        fault = ""
        if self._kind not in PIL.Image.SAVE:
            fault = f"{path} does not end in a kind of image that can be written, such as .png."
        elif transparent and self._kind in ("JPEG", "BMP"):
            fault = f"a {self._suffix} file cannot be transparent. Use .png."
        elif self._animated and count * size[0] * size[1] > MOST_ANIMATED_PIXELS:
            fault = f"one file holds {MOST_ANIMATED_PIXELS:,} pixels at most. Lower --size or --frames, or use .png."
        if fault:
            raise typer.BadParameter(fault, param_hint="--output")

    def _numbered(self, index: int) -> str:
        """`shot.png` counts as `shot_0000`, and `shot-##.png` as `shot-00`. One frame keeps the name as it is."""
        if self._count == 1:
            return self._stem
        folder, name = os.path.split(self._stem)
        pattern = name if "#" in name else f"{name}_{'#' * max(4, len(str(self._count - 1)))}"
        return os.path.join(folder, re.sub(r"#+(?!.*#)", lambda run: f"{index:0{len(run[0])}}", pattern))

    def files(self) -> Iterator[str]:
        """The paths of all files that will be written."""
        if self._animated:
            yield self._stem + self._suffix
        for stem in map(self._numbered, range(self._count)):
            yield from () if self._animated else [stem + self._suffix]
            yield from (f"{stem}.{name}{suffix}" for name in self._passes for suffix in PASSES[name])

    def encode(self, index: int, frame: Frame) -> Encoded:
        """The slow part of writing a frame, which a worker can do."""
        stem = self._numbered(index)
        files = {} if self._animated else {stem + self._suffix: encoded(frame, self._kind, stem + self._suffix)}
        for name in self._passes:
            files |= {f"{stem}.{name}{suffix}": data for suffix, data in _encode_pass(frame, name).items()}
        return Encoded(files, frame.image if self._animated else None)

    def add(self, frame: Encoded) -> None:
        if frame.image is not None:
            self._kept.append(frame.image)
        for path, data in frame.files.items():
            write_file(path, data)

    def finish(self) -> str:
        """Gives a line that says what was written."""
        if not self._animated:
            first, last = (self._numbered(index) + self._suffix for index in (0, self._count - 1))
            return first if first == last else f"{first} to {last}"
        # A GIF counts in hundredths of a second, so rounding each frame alone would change the pace.
        ends = [round(index * 100 / self._fps) * 10 for index in range(self._count + 1)]
        options: dict[str, Any] = {"duration": [end - start for start, end in pairwise(ends)], "loop": 0}
        images, stream, path = self._kept, io.BytesIO(), self._stem + self._suffix
        if self._kind == "GIF":
            images = _in_one_palette(images)
            options |= {"transparency": _CLEAR, "disposal": 2} if self._transparent else {}
        try:
            images[0].save(stream, self._kind, save_all=True, append_images=images[1:], quality=90, **options)
        except (OSError, ValueError, RuntimeError) as error:
            raise InvalidValueError(f"{path} cannot hold these pictures ({error}). Use .png.") from error
        write_file(path, stream.getvalue())
        return path


def _in_one_palette(images: list[Image]) -> list[Image]:
    """Quantize all frames to one palette. With one for each frame, still parts would flicker."""
    import PIL.Image

    pixels = np.concatenate([np.asarray(image).reshape(-1, 4)[:: len(images) | 1] for image in images])
    sample = PIL.Image.fromarray(pixels[None, :, :3]).quantize(_CLEAR, PIL.Image.Quantize.MAXCOVERAGE, kmeans=2)
    indexed = [image.convert("RGB").quantize(palette=sample) for image in images]
    for image, each in zip(images, indexed, strict=True):
        each.putpalette(bytes(each.getpalette() or ()).ljust(768, b"\0"))
        each.paste(_CLEAR, mask=image.getchannel("A").point(lambda alpha: 255 * (alpha < 128)))
    return indexed


def _encode_pass(frame: Frame, name: str) -> dict[str, bytes]:
    """By suffix. The exact values go into a .npy file, and a picture of them into a .png."""
    if name == "camera":
        view = view_of(frame)
        facts = {"size": view.size, "projection": view.projection, "near": view.near, "far": view.far}
        pose = np.array(view.matrix.to_list()).T.tolist()
        return {".json": _json(facts | {"intrinsics": frame.intrinsics.tolist(), "camera_to_world": pose})}
    values, stream = getattr(frame, name), io.BytesIO()
    np.save(stream, values)
    seen = np.isfinite(frame.depth)[..., None]
    colors = np.dstack([np.where(seen, _COLORS[name](values), 0), np.full(seen.shape, 255)])
    files = {".npy": stream.getvalue(), ".png": png_bytes(colors.astype(np.uint8))}
    if name == "ids":
        objects = objects_of(frame)
        names = {str(each): objects[each].name for each in np.unique(values).tolist() if each in objects}
        files[".json"] = _json(names)
    return files


def _json(data: dict[str, Any]) -> bytes:
    return json.dumps(data, indent=2, ensure_ascii=False).encode() + b"\n"


def _depth_colors(depth: NDArray[Any]) -> Any:
    """White for the nearest, down to a grey that still stands out from the black background."""
    seen = depth[np.isfinite(depth)]
    near, far = (seen.min(), seen.max()) if len(seen) else (0, 0)
    return (255.5 - 215 * (np.minimum(depth, far) - near) / (far - near or 1))[..., None].repeat(3, axis=2)


def _id_colors(ids: NDArray[Any]) -> Any:
    mixed = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return 64 + (mixed[..., None] >> np.array([56, 48, 40], np.uint64)) % np.uint64(192)


_COLORS = {"depth": _depth_colors, "normals": lambda normals: normals.clip(-1, 1) * 127.5 + 128, "ids": _id_colors}
