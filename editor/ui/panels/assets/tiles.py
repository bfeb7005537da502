"""How a file looks in the Assets panel."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.editor.model.browsing import Entry
from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em
from greenroom.prefabs.instancing import stem

from .thumbnails import Thumbnails

_ICONS = {
    "folder": fa.ICON_FA_FOLDER,
    "model": fa.ICON_FA_CUBE,
    "scene": fa.ICON_FA_BOX,
    "material": fa.ICON_FA_PALETTE,
    "shader": fa.ICON_FA_WAND_MAGIC_SPARKLES,
    "image": fa.ICON_FA_IMAGE,
    "hdr": fa.ICON_FA_CLOUD_SUN,
    "script": fa.ICON_FA_CODE,
    "font": fa.ICON_FA_FONT,
    "sound": fa.ICON_FA_VOLUME_HIGH,
    "file": fa.ICON_FA_FILE,
}


def paint_tile(entry: Entry, thumbnails: Thumbnails, corner: ImVec2, size: ImVec2) -> None:
    failure = thumbnails.failure(entry)
    draw, side = imgui.get_window_draw_list(), size.y - em(1.3)
    picture = corner + ImVec2((size.x - side) / 2, 0)
    if thumbnail := thumbnails.of(entry):
        draw.add_image(thumbnail, picture, picture + ImVec2(side, side))
    else:
        icon, color = (fa.ICON_FA_TRIANGLE_EXCLAMATION, theme.WARNING) if failure else (_ICONS[entry.role], theme.DIM)
        imgui.push_font(None, theme.FONT_SIZE * side / em(1.8))
        at = picture + (ImVec2(side, side) - imgui.calc_text_size(icon)) * 0.5
        draw.add_text(at, imgui.get_color_u32(color), icon)
        imgui.pop_font()
    name = stem(entry.path) if entry.role in ("model", "scene") else entry.name.removesuffix(MATERIAL_SUFFIX)
    name = _shortened(name, size.x)
    at = corner + ImVec2((size.x - imgui.calc_text_size(name).x) // 2, side + em(0.15))
    draw.add_text(at, imgui.get_color_u32(theme.LINKED if entry.role == "scene" else theme.TEXT), name)


def _shortened(name: str, width: float) -> str:
    """Elide the middle of a name, since the files in a kit differ at the end."""
    kept, text = len(name), name
    while kept > 2 and imgui.calc_text_size(text).x > width:
        kept = min(kept - 1, 40)
        text = f"{name[: kept // 2]}…{name[kept // 2 - kept :]}"
    return text
