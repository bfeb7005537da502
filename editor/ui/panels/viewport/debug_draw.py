"""Debug drawing: 3D lines, which are dimmed where occluded, and 2D shapes on top of the rendered scene."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui
from pyglm import glm

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import corners

Color = ImVec4 | tuple[float, float, float, float]
HOT = ImVec4(1.0, 0.87, 0.35, 1.0)
"""The colour of a hovered or dragged handle."""
SHADE = ImVec4(0.05, 0.055, 0.065, 0.72)
"""A dark backing that makes text and lines readable over any scene."""


def path(points: Floats) -> Floats:
    """The (N - 1, 2, 3) segments that join points in order."""
    return np.stack([points[:-1], points[1:]], axis=1)


def arc(first: Floats, second: Floats, start: float = 0.0, stop: float = 360.0, steps: int = 48) -> Floats:
    """Points on an arc. Angles are in degrees, from the radius vector `first` towards `second`."""
    angles = np.radians(np.linspace(start, stop, steps + 1))[:, None]
    points: Floats = np.cos(angles) * first + np.sin(angles) * second
    return points


_X, _Y, _Z = np.eye(3)
_CORNERS = corners(np.array([[-1.0, -1, -1], [1, 1, 1]]))
BOX = np.array([(a, b) for a, b in combinations(_CORNERS, 2) if (a != b).sum() == 1])
"""Like the shapes below, it extends 1 from its centre."""
SQUARE = path(np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [-1, -1, 0]]))
CIRCLE = path(arc(_X, _Y))
SPHERE = np.concatenate([CIRCLE, path(arc(_Y, _Z)), path(arc(_Z, _X))])
DOME = np.concatenate([path(arc(_Z, _X)), path(arc(_X, _Y, 0, 180, 24)), path(arc(_Z, _Y, 0, 180, 24))])


def frame(origin: Floats, axes: Floats) -> Floats:
    """The (..., 3, 4) matrices that put a shape's X, Y and Z along the rows of `axes`."""
    return np.concatenate([np.swapaxes(axes, -1, -2), origin[..., None]], axis=-1)


def matrix_of(obj: GameObject) -> Floats:
    """The world matrix, as (3, 4)."""
    return np.array(obj.world_matrix)[:3]


def rigid_frame(obj: GameObject) -> tuple[Floats, Floats]:
    """An object's world position, and its axes as rows, without scale."""
    return np.array([*obj.world_position]), np.array(glm.mat3_cast(obj.world_quaternion)).T


def packed(color: Color, alpha: float = 1.0) -> int:
    whole = imgui.color_convert_float4_to_u32(color)
    return whole if alpha == 1 else whole & 0xFFFFFF | min(round((whole >> 24) * alpha), 255) << 24


@dataclass(frozen=True, eq=False)
class Wires:
    segments: Floats
    matrices: Floats
    colors: Floats
    width: float

    def same_as(self, other: "Wires") -> bool:
        pairs = (self.segments, other.segments), (self.matrices, other.matrices), (self.colors, other.colors)
        return self.width == other.width and all(a is b or np.array_equal(a, b) for a, b in pairs)


class DebugDraw:
    """Collects one frame's drawing. 2D shapes take window coordinates, and are skipped if a point is NaN."""

    def __init__(self) -> None:
        self.wires: list[Wires] = []

    @property
    def screen(self) -> imgui.ImDrawList:
        return imgui.get_window_draw_list()

    def wire(self, segments: Floats, matrices: Floats, color: Color | Floats, width: float = 1.5) -> None:
        """Draw (S, 2, 3) segments once per (3, 4) matrix, in one colour or with (N, 4) colours."""
        matrices = matrices.reshape(-1, 3, 4)
        if len(segments) and len(matrices):
            colors = color if isinstance(color, np.ndarray) else np.array([*color])
            self.wires.append(Wires(segments, matrices, colors, width))

    def lines(self, segments: Floats, color: Color, width: float = 1.5) -> None:
        """Draw (S, 2, 3) segments in world space."""
        if len(segments):
            self.wire(segments - segments[0, 0], frame(segments[0, 0], np.eye(3)), color, width)

    def boxes(self, boxes: Floats, color: Color, width: float = 1.5) -> None:
        """Draw boxes given as (..., 2, 3) minimum and maximum corners in world space."""
        self.wire(BOX, frame(boxes.mean(axis=-2), np.diff(boxes, axis=-2) * np.eye(3) / 2), color, width)

    def stroke(self, pixels: Floats, color: Color, width: float = 2.0, alpha: float = 1.0) -> None:
        if np.isfinite(pixels).all():
            self.screen.add_polyline(
                pixels.tolist(), packed(color, alpha), thickness=em(width / theme.FONT_SIZE), flags=0
            )

    def bold_stroke(self, pixels: Floats, color: Color, width: float, alpha: float) -> None:
        """Draw a stroke with a dark outline, visible on any background."""
        self.stroke(pixels, SHADE, width + 2, alpha * 0.4)
        self.stroke(pixels, color, width, alpha)

    def broken_stroke(self, pixels: Floats, color: Color, width: float, alpha: float) -> None:
        """A bold stroke without its parts behind the camera, which project to NaN."""
        for part in np.split(pixels, np.flatnonzero(np.diff(np.isnan(pixels[:, 0]))) + 1):
            self.bold_stroke(part, color, width, alpha)

    def fill(self, pixels: Floats, color: Color, alpha: float = 1.0) -> None:
        """Fill a convex polygon."""
        if np.isfinite(pixels).all():
            # ImGui anti-aliases outwards only if the corners run clockwise.
            (ax, ay), (bx, by) = pixels[1] - pixels[0], pixels[2] - pixels[1]
            self.screen.add_convex_poly_filled(
                (pixels if ax * by > ay * bx else pixels[::-1]).tolist(), packed(color, alpha)
            )

    def dot(self, pixel: Floats, color: Color, radius: float) -> None:
        if np.isfinite(pixel).all():
            self.screen.add_circle_filled(pixel.tolist(), radius + em(0.09), packed(SHADE))
            self.screen.add_circle_filled(pixel.tolist(), radius, packed(color))

    def text(self, centre: Iterable[float], text: str, color: Color) -> None:
        (x, y), size = centre, imgui.calc_text_size(text)
        self.screen.add_text((round(x - size.x / 2), round(y - size.y / 2)), packed(color), text)

    def label(self, corner: Iterable[float], text: str, color: Color = theme.TEXT) -> None:
        """Draw text on a dark background."""
        (x, y), size = corner, imgui.calc_text_size(text) + ImVec2(em(0.9), em(0.45))
        self.screen.add_rect_filled((x, y), (x + size.x, y + size.y), packed(SHADE), em(0.3))
        self.text((x + size.x / 2, y + size.y / 2), text, color)
