"""Colours written as text, as CSS writes them."""

import re
from functools import lru_cache

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


def color_names() -> list[str]:
    from PIL import ImageColor

    return sorted([*ImageColor.colormap, "transparent"])


@lru_cache(maxsize=1024)
def parsed_color(text: str) -> tuple[float, ...] | None:
    """sRGB and alpha from 0 to 1, for a CSS name, `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`. None for other text."""
    text = text.strip().lower()
    if found := _HEX.fullmatch(text):
        parts = tuple(bytes.fromhex(found[1] if len(found[1]) > 4 else "".join(digit * 2 for digit in found[1])))
    elif text == "transparent":
        parts = (0, 0, 0, 0)
    elif text in color_names():
        from PIL import ImageColor

        parts = ImageColor.getrgb(text)
    else:
        return None
    return tuple(part / 255 for part in (*parts, 255)[:4])
