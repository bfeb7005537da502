"""Widgets for references to files and to objects. Each has a picker and accepts drops."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import filterfalse, islice
from typing import cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.assets.file_kinds import is_model, split_part
from greenroom.assets.shaders.shader import EFFECT_EXAMPLES, MATERIAL_EXAMPLES
from greenroom.assets.shapes import SHAPES
from greenroom.components.uniforms import ScreenEffect
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import AssetPath
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.project_files import SUFFIXES, short_path
from greenroom.editor.model.search import find_objects
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.picker import MOST_OBJECTS, Option, Picker, narrowed, object_option
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.eyedropper import Eyedropper, Objection, Request
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.services.repairing import REPAIR_HINT
from greenroom.editor.ui.widgets import elided, em, tooltip
from greenroom.scene.field_types import AssetType, ReferenceType
from greenroom.scene.memory import MemoryRef, handle_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import BUILTIN

from .. import lines
from ..slot import Slot

_ICONS = {
    "mesh": fa.ICON_FA_CUBE,
    "material": fa.ICON_FA_PALETTE,
    "image": fa.ICON_FA_IMAGE,
    "sprite": fa.ICON_FA_IMAGE,
    "tileset": fa.ICON_FA_BORDER_ALL,
    "hdr": fa.ICON_FA_CLOUD_SUN,
    "model": fa.ICON_FA_BOX,
    "scene": fa.ICON_FA_BOX,
    "shader": fa.ICON_FA_WAND_MAGIC_SPARKLES,
    "sound": fa.ICON_FA_VOLUME_HIGH,
    "font": fa.ICON_FA_FONT,
}


def _draw_button(slot: Slot, icon: str, text: str, *, missing: bool, spare: float = 0) -> None:
    width = imgui.calc_item_width() - spare
    color = theme.DIM if slot.mixed or not slot.value else theme.ERROR if missing else theme.TEXT
    icon = fa.ICON_FA_TRIANGLE_EXCLAMATION if missing else icon
    label = MIXED if slot.mixed else f"{icon}  {elided(text, width - em(2.4))}"
    if lines.field_button(label, slot.name, width, color):
        imgui.open_popup(slot.id)


def _none_option(slot: Slot, nothing: object) -> Option:
    return Option(fa.ICON_FA_BAN, "None", partial(slot.set, nothing))


def draw_asset(slot: Slot) -> None:
    accepts, path = cast(AssetType, slot.field_type).accepts, slot.value
    is_file = bool(path) and not path.startswith(BUILTIN) and type(path) is not MemoryRef
    file, part = split_part(path)
    missing = is_file and not os.path.exists(file)
    name = (
        (f"{part} ({os.path.basename(file)})" if part else os.path.basename(file))
        if is_file
        else path.removeprefix(BUILTIN).capitalize()
    )
    hint = f"{path} does not exist. {REPAIR_HINT}" if missing else path
    if type(path) is MemoryRef:
        name, hint = f"{handle_of(path.asset).kind} in memory", f"{path.asset!r}\nSaving writes it beside the scene."
    _draw_button(slot, _ICONS.get(accepts, fa.ICON_FA_FILE), name or "None", missing=missing)
    tooltip(hint)
    dragging = slot.editor.service(Dragging)
    dragging.accept_files_from_anywhere(SUFFIXES.get(accepts, ()), lambda paths: slot.set(paths[0]))
    slot.editor.service(Picker).popup(slot.id, lambda: partial(narrowed, _asset_options(slot, accepts)))


def _asset_options(slot: Slot, accepts: str) -> list[Option]:
    editor, suffixes, icon = slot.editor, SUFFIXES.get(accepts, ()), _ICONS.get(accepts, fa.ICON_FA_FILE)
    project = editor.service(ProjectFiles)
    folder = project.folder
    start = os.path.dirname(slot.value) if os.path.isabs(slot.value) else folder

    def browse() -> None:
        use = partial(editor.service(CopyingIn).use, take=lambda paths: slot.set(paths[0]))
        editor.ask(FileDialog(f"Choose {slot.name}", start, suffixes, use))

    options = [_none_option(slot, ""), Option(fa.ICON_FA_FOLDER_OPEN, "Browse…", browse)]
    examples = EFFECT_EXAMPLES if isinstance(slot.component, ScreenEffect) else MATERIAL_EXAMPLES
    for shape in SHAPES if accepts == "mesh" else examples if accepts == "shader" else ():
        options.append(Option(icon, shape.removeprefix(BUILTIN).capitalize(), partial(slot.set, shape), "built in"))
    for model, part in _parts_of_models(slot, accepts):
        options.append(Option(icon, part, partial(slot.set, AssetPath(f"{model}#{part}")), os.path.basename(model)))
    for path in project.files(suffixes):
        place, name = os.path.split(short_path(path, folder))
        options.append(Option(icon, name, partial(slot.set, path), place))
    return options


def _parts_of_models(slot: Slot, accepts: str) -> Iterator[tuple[str, str]]:
    """The meshes or materials of the models that the scene has already loaded."""
    assets = slot.editor.shown.assets
    for path in sorted(filter(is_model, assets.files())) if accepts in ("mesh", "material") else ():
        with suppress(GreenroomError):
            model = assets.model(path)
            yield from ((path, part) for part in (model.meshes if accepts == "mesh" else model.materials))


def pick_request(
    slot: Slot, kind: ReferenceType, take: Callable[[GameObject], object], objection: Objection | None = None
) -> Request:
    def unsuited(obj: GameObject) -> str:
        if not isinstance(obj, kind.kind):
            return "It is not an Actor."
        return objection(obj) if objection else ""

    label = field_label(slot.name.partition(".")[0])
    return Request(label, slot.component.object, take, unsuited, several=slot.field_type is not kind)


def accept_suited(slot: Slot, request: Request, take: Callable[[list[GameObject]], object]) -> None:
    """Make the item a drop target for the objects that suit its field."""

    def drop(objects: list[GameObject]) -> None:
        if suited := slot.editor.service(Eyedropper).suited(request, objects):
            take(suited)

    slot.editor.service(Dragging).accept_objects(drop)


def draw_reference(slot: Slot, objection: Objection | None = None) -> None:
    """A field that only suits some objects registers this with an `objection`."""
    editor = slot.editor
    target = editor.shown.graph.objects.get(slot.value.id) if slot.value else None
    missing = slot.value is not None and target is None
    icon = object_icon(target) if target else fa.ICON_FA_CROSSHAIRS
    _draw_button(
        slot, icon, target.name if target else "Missing" if missing else "None", missing=missing, spare=em(1.3)
    )
    tooltip("The object is gone. It comes back if its deletion is undone." if missing else "")
    request = pick_request(slot, cast(ReferenceType, slot.field_type), slot.set, objection)
    accept_suited(slot, request, lambda objects: slot.set(objects[-1]))
    editor.service(Picker).popup(slot.id, partial(_object_finder, slot, target, request.objection))
    imgui.same_line(0, 0)
    editor.service(Eyedropper).button(f"Pick {slot.name}", request)


def _object_finder(slot: Slot, target: GameObject | None, objection: Objection) -> Callable[[str], list[Option]]:
    editor = slot.editor
    fixed = [_none_option(slot, None)]
    if target is not None:
        fixed.append(Option(fa.ICON_FA_ARROW_POINTER, f"Go to {target.name}", partial(editor.show_objects, [target])))

    def find(text: str) -> list[Option]:
        suited = filterfalse(objection, find_objects(editor.shown.graph, text))
        found = [object_option(obj, slot.set) for obj in islice(suited, MOST_OBJECTS)]
        return found + narrowed(fixed, text) if text.strip() else fixed + found

    return find
