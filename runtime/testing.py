"""Helpers for testing a game. They raise AssertionError, so they work with any test runner."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from .api import Scene
from .assets.image import png_bytes
from .core.errors import InvalidTypeError, InvalidValueError
from .core.files import write_file
from .engine import engine_of
from .render.frame import Frame
from .scene.objects import GameObject
from .scene.registry import registry
from .scene.values import not_negative, shown

__all__ = ["assert_picture", "click"]

_UPDATE = "GREENROOM_UPDATE_PICTURES"
_HOW = f"run pytest with --update-pictures, or set {_UPDATE}=1"


def click(scene: Scene, widget: str | GameObject, *, at: float = 0.5) -> None:
    """Click a widget with the mouse, and run one step. It fails if the widget is hidden, disabled or covered.

    Name it as "Play", or as "Title/Play" among namesakes. `at` goes from 0, its left end, to 1.
    """
    if not isinstance(widget, (str, GameObject)):
        raise InvalidTypeError(f"click takes a widget's name or its object, not {shown(widget)}.")
    if not_negative(at, "at") > 1:
        raise InvalidValueError(f"at goes from 0 to 1, not to {at}.")
    registry().service("widget clicks")(engine_of(scene).simulation, widget, at)
    scene.step()


def assert_picture(
    picture: Frame | PIL.Image.Image | NDArray[np.uint8],
    golden: str | os.PathLike[str],
    *,
    tolerance: float = 2,
    outliers: float = 0.0,
    update: bool | None = None,
) -> None:
    """Fail unless a picture matches the PNG file `golden`.

    A pixel differs if a channel is off by more than `tolerance`, out of 255. `outliers` is the share of the pixels that
    may differ. A failure writes `NAME.actual.png` and `NAME.diff.png` beside the file. With `update`, which follows
    `pytest --update-pictures` by default, a file that is missing or does not match is written instead.
    """
    __tracebackhide__ = True
    actual, file = _pixels(picture), Path(golden).absolute()
    if file.suffix.lower() != ".png":
        raise InvalidValueError(f"A golden picture must be a .png file, not {file}.")
    if not_negative(tolerance, "tolerance") >= 255 or not_negative(outliers, "outliers") >= 1:
        raise InvalidValueError("Any picture would pass: tolerance must be below 255, and outliers below 1.")
    if update is None:
        update = os.environ.get(_UPDATE) == "1"
    actual_file, diff_file = (file.with_name(f"{file.stem}.{kind}.png") for kind in ("actual", "diff"))
    actual_file.unlink(missing_ok=True)
    diff_file.unlink(missing_ok=True)

    fault, diff = _compare(actual, file, tolerance, outliers)
    if fault and update:
        write_file(str(file), png_bytes(actual))
    elif fault:
        write_file(str(actual_file), png_bytes(actual))
        lines = [fault, f"Actual picture: {actual_file}"]
        if diff is not None:
            write_file(str(diff_file), png_bytes(diff))
            lines.append(f"Difference, in red: {diff_file}")
        raise AssertionError("\n".join([*lines, f"If the actual picture is right, {_HOW}."]))


def _compare(
    actual: NDArray[np.uint8], file: Path, tolerance: float, outliers: float
) -> tuple[str, NDArray[np.uint8] | None]:
    """What is wrong, or "", and a picture of it if the two can be compared."""
    try:
        with PIL.Image.open(file) as image:
            expected = _pixels(image)
    except FileNotFoundError:
        return f"There is no golden picture {file}.", None
    except (OSError, SyntaxError) as error:
        return f"The golden picture {file} cannot be read: {error}.", None
    if actual.shape != expected.shape:
        (height, width, _), (rows, columns, _) = actual.shape, expected.shape
        return f"The picture is {width} x {height}, and {file} is {columns} x {rows}.", None
    offset = np.abs(actual.astype(np.int16) - expected).max(axis=2)
    # Image optimizers rewrite the colour of pixels that cannot be seen.
    offset[(actual[..., 3] == 0) & (expected[..., 3] == 0)] = 0
    wrong = offset > tolerance
    if (count := int(wrong.sum())) <= outliers * wrong.size:
        return "", None
    diff = np.repeat(170 + expected[..., :3].mean(axis=2, keepdims=True) / 3, 3, axis=2).astype(np.uint8)
    diff[wrong] = (255, 0, 0)
    share = f"{count:,} of {wrong.size:,} pixels ({100 * count / wrong.size:.3g}%)"
    return f"{share} differ from {file} by more than {tolerance:g}, and by up to {offset.max()}.", diff


def _pixels(picture: object) -> NDArray[np.uint8]:
    if isinstance(picture, Frame):
        return picture.color
    if isinstance(picture, np.ndarray):
        is_image = picture.ndim == 2 or (picture.ndim == 3 and picture.shape[2] in (3, 4))
        if picture.dtype != np.uint8 or not is_image or not picture.size:
            raise InvalidTypeError(
                f"A picture is a uint8 array with 1, 3 or 4 channels, not {picture.dtype} of shape {picture.shape}."
            )
        picture = PIL.Image.fromarray(picture)
    if not isinstance(picture, PIL.Image.Image):
        raise InvalidTypeError(f"A picture is a Frame, a Pillow image or an array, not {shown(picture)}.")
    if picture.mode[0] in "IF":
        raise InvalidTypeError(f"Pictures are compared at 8 bits a channel, and this one has mode {picture.mode}.")
    return np.asarray(picture.convert("RGBA"))
