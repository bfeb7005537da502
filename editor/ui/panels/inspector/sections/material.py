"""The section under a MeshRenderer: the fields of its material file, or a button to create one."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.assets.file_kinds import is_material
from greenroom.assets.material import MATERIAL_SUFFIX, PLAIN, Material, Texture
from greenroom.assets.material_fields import (
    MATERIAL_FIELDS,
    TEXTURE_FIELDS,
    is_texture,
    value_of,
    with_texture,
    with_value,
)
from greenroom.assets.shaders.faults import shader_faults
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.components.uniforms import Uniforms
from greenroom.core.errors import GreenroomError
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.materials import edit_material, save_material
from greenroom.editor.ui import theme
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.widgets import em, end_popup, literal, note, tooltip
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.fields import Field

from .. import lines
from ..panel import Inspector
from ..slot import Slot, draw_widget
from .shader import draw_faults

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_NEEDS = {
    "normal_scale": "normal_texture",
    "occlusion_strength": "occlusion_texture",
    "clearcoat_normal_scale": "clearcoat_normal_texture",
}
_GROUPS = {
    title: [name for name in MATERIAL_FIELDS if name.startswith(starts)]
    for title, starts in {
        "Glass": ("transmission", "thickness", "attenuation", "ior"),
        "Specular": ("specular",),
        "Clearcoat": ("clearcoat",),
        "Sheen": ("sheen",),
    }.items()
}
"""Fields that most materials leave alone. Each group starts folded unless the file sets one of its fields."""
_UNGROUPED = [name for name in MATERIAL_FIELDS if not any(name in names for names in _GROUPS.values())]
_LABELS = {
    **dict.fromkeys(("specular", "clearcoat"), "Amount"),
    **dict.fromkeys(("specular_texture", "clearcoat_texture", "transmission_texture"), "Amount map"),
    **dict.fromkeys(("specular_color", "sheen_color"), "Color"),
    **dict.fromkeys(("specular_color_texture", "sheen_color_texture"), "Color map"),
    **dict.fromkeys(("clearcoat_roughness", "sheen_roughness"), "Roughness"),
    **dict.fromkeys(("clearcoat_roughness_texture", "sheen_roughness_texture"), "Rough map"),
    "thickness_texture": "Thickness map",
    "attenuation_color": "Tint",
    "attenuation_distance": "Tint distance",
    "ior": "IOR",
    "specular_color_strength": "Strength",
    "clearcoat_normal_texture": "Normal map",
    "clearcoat_normal_scale": "Normal scale",
    "base_color_texture": "Color map",
    "metallic_roughness_texture": "Surface map",
    "normal_texture": "Normal map",
    "occlusion_texture": "Occlusion map",
    "emissive_texture": "Emissive map",
    "uv_set": "UV set",
    "wrap_u": "Wrap U",
    "wrap_v": "Wrap V",
}
"""Labels for fields whose names would be truncated or read badly."""


def draw_material(editor: Editor, components: list[Component]) -> None:
    renderers = cast(list[MeshRenderer], components)
    last, assets = renderers[-1], editor.shown.assets
    is_mixed = partial(editor.service(Inspector).is_mixed, "MeshRenderer")
    if is_mixed("material"):
        return
    stored = state_of(last).stored
    try:
        if last.material:
            materials = [assets.material(stored("material"))]
        elif last.mesh and not is_mixed("mesh"):
            materials = list(dict.fromkeys(each.material for each in assets.mesh(stored("mesh")).primitives))
        else:
            return
    except GreenroomError as error:
        note(str(error), theme.ERROR)
        return
    if is_material(stored("material")):
        _Fields(editor, components).draw(materials[0])
    if materials:
        _draw_saving(editor, renderers, materials)


def draw_material_file(editor: Editor, components: list[Component]) -> None:
    """The fields of the file in `material`, for a component that makes its own mesh."""
    state = state_of(components[-1])
    if is_material(path := state.stored("material")) and not editor.service(Inspector).is_mixed(state.key, "material"):
        try:
            material = editor.shown.assets.material(path)
        except GreenroomError as error:
            draw_faults(editor, [str(error)])
        else:
            _Fields(editor, components).draw(material)


def _draw_saving(editor: Editor, renderers: list[MeshRenderer], materials: list[Material]) -> None:
    is_file = is_material(state_of(renderers[-1]).stored("material"))

    def choose(material: Material) -> None:
        def save(paths: list[str]) -> None:
            save_material(editor.shown, material, paths[0], [each for each in renderers if each.object.alive])

        name = "".join(each if each.isalnum() or each in " -" else "_" for each in material.name) or "Material"
        suggested = name + " copy" * is_file + MATERIAL_SUFFIX
        editor.ask(FileDialog("Save material", editor.document.folder, (MATERIAL_SUFFIX,), save, save_as=suggested))

    text = "Save a copy…" if is_file else "Save material as a file…"
    if imgui.button(f"{fa.ICON_FA_PALETTE}  {text}", (imgui.get_content_region_avail().x, 0)):
        if len(materials) == 1:
            choose(materials[0])
        else:
            imgui.open_popup("Materials")
    tooltip("The whole mesh then uses that file, which can be edited here and shared with other objects.")
    if imgui.begin_popup("Materials"):
        for index, material in enumerate(materials):
            imgui.push_id(index)
            if lines.menu_item(material.name or f"Material {index + 1}", fa.ICON_FA_PALETTE):
                choose(material)
            imgui.pop_id()
        end_popup()


class _Fields:
    def __init__(self, editor: Editor, renderers: list[Component]) -> None:
        self._editor, self._renderers, self._renderer = editor, renderers, renderers[-1]
        self._path = state_of(self._renderer).stored("material")
        self._edit = partial(edit_material, editor.shown, self._path)

    def draw(self, material: Material) -> None:
        flags = imgui.TreeNodeFlags_.default_open | imgui.TreeNodeFlags_.no_tree_push_on_open
        is_open = imgui.tree_node_ex(f"{literal(os.path.basename(self._path))}###material file", flags)
        tooltip("A change here is written to the file, and shows on everything that uses it.")
        if not is_open:
            return
        self._draw_fields(material, _UNGROUPED)
        for title, names in () if material.unlit else _GROUPS.items():
            is_used = any(getattr(material, name) != getattr(PLAIN, name) for name in names)
            imgui.set_next_item_open(is_used, imgui.Cond_.once)
            imgui.push_id(self._path)
            is_open = imgui.tree_node_ex(title, imgui.TreeNodeFlags_.no_tree_push_on_open)
            imgui.pop_id()
            if is_open:
                self._draw_fields(material, names)

    def _draw_fields(self, material: Material, names: list[str]) -> None:
        for name in names:
            declared = MATERIAL_FIELDS[name]
            when = (declared.declared.when or {}).items()
            if name == "shader":
                self._draw_line(name, declared, material.shader, self._set_shader)
            elif name == "uniforms":
                self._draw_uniforms(material)
            elif is_texture(declared):
                self._draw_texture(declared, material.textures.get(name))
            elif all(getattr(material, other) in allowed for other, allowed in when) and (
                name not in _NEEDS or _NEEDS[name] in material.textures
            ):
                self._draw_line(name, declared, value_of(material, declared), partial(self._set, declared))

    def _draw_uniforms(self, material: Material) -> None:
        if not material.shader:
            return
        editor, given = self._editor, material.uniforms
        shader = editor.shown.assets.shader(material.shader)
        draw_faults(editor, shader_faults(editor.shown.assets, material.shader, given))
        for name, uniform in shader.uniforms.items():
            write = partial(self._set_uniform, declared := uniform.field)
            self._draw_line(f"uniforms.{name}", declared, _uniform_value(material, declared), write, indent=em(0.6))
        width = imgui.get_content_region_avail().x
        stale = [name for name in given if any(shader.refusals({name: given[name]}))]
        if stale and imgui.button("Discard those values", (width, 0)):
            self._edit(lambda old: _with_uniforms(old, dict.fromkeys(stale)))
        if shader.uniforms and not self._renderer.object.get(Uniforms):
            if imgui.button(f"{fa.ICON_FA_SLIDERS}  Set or key for this object", (width, 0)):
                editor.later(self._add_uniforms, "Adding Uniforms")
            tooltip("Adds a Uniforms component, whose values are this object's own and can be animated.")

    def _add_uniforms(self) -> None:
        for obj in (state_of(each).object for each in self._renderers):
            if obj is not None and obj.alive and not obj.get(Uniforms):
                obj.add(Uniforms())

    def _set_shader(self, change: Callable[[Any], Any]) -> None:
        """The values that the new shader has no use for go, in the same undo step."""

        def changed(old: Material) -> Material:
            new = with_value(old, MATERIAL_FIELDS["shader"], change(old.shader))
            shader = self._editor.shown.assets.shader(new.shader) if new.shader else None
            stale = [name for name, value in old.uniforms.items() if not shader or any(shader.refusals({name: value}))]
            return _with_uniforms(new, dict.fromkeys(stale))

        self._edit(changed)

    def _set_uniform(self, declared: Field, change: Callable[[Any], Any]) -> None:
        def changed(old: Material) -> Material:
            value = declared.field_type.check(change(_uniform_value(old, declared)), declared.name)
            return _with_uniforms(old, {declared.name: None if value == declared.default else value})

        self._edit(changed)

    def _draw_texture(self, declared: Field, texture: Texture | None) -> None:
        name, path = declared.name, texture.image.path if texture else ""
        self._draw_line(name, declared, path, lambda change: self._set_image(name, change(path)))
        if texture is None:
            return
        imgui.indent(em(0.6))
        is_open = imgui.tree_node_ex(
            f"Tiling and filtering###{name} settings", imgui.TreeNodeFlags_.no_tree_push_on_open
        )
        imgui.unindent(em(0.6))
        for key, setting in TEXTURE_FIELDS.items() if is_open else ():
            write = partial(self._set_setting, name, setting)
            self._draw_line(f"{name}.{key}", setting, value_of(texture, setting), write, indent=em(1.2))

    def _draw_line(
        self, name: str, declared: Field, value: Any, write: Callable[[Any], None], indent: float = 0
    ) -> None:
        name = f"material.{name}"
        restore = partial(write, lambda old: declared.default) if value != declared.default else None
        imgui.push_id(name)
        label = (not name.startswith("material.uniforms.") and _LABELS.get(declared.name)) or field_label(declared.name)
        width = lines.label(label, help=f"{declared.declared.help}\n{declared.name}", restore=restore, indent=indent)
        with self._editor.guard(os.path.basename(self._path)):
            slot = Slot(
                self._editor, name, declared.field_type, declared.declared, self._renderer, value, [value], write
            )
            draw_widget(slot, width)
        imgui.pop_id()

    def _set(self, declared: Field, change: Callable[[Any], Any]) -> None:
        self._edit(lambda old: with_value(old, declared, change(value_of(old, declared))))

    def _set_image(self, name: str, path: str) -> None:
        """Change a texture's image and preserve its settings. An empty path removes the texture."""

        def changed(material: Material) -> Material:
            if not path:
                return with_texture(material, name, None)
            image, former = self._editor.shown.assets.image(path), material.textures.get(name)
            return with_texture(material, name, replace(former, image=image) if former else Texture(image))

        self._edit(changed)

    def _set_setting(self, name: str, setting: Field, change: Callable[[Any], Any]) -> None:
        def changed(material: Material) -> Material:
            if (texture := material.textures.get(name)) is None:
                return material
            return with_texture(material, name, with_value(texture, setting, change(value_of(texture, setting))))

        self._edit(changed)


def _uniform_value(material: Material, declared: Field) -> Any:
    value = material.uniforms.get(declared.name)
    return declared.field_type.check(value, "") if value is not None and declared.accepts(value) else declared.default


def _with_uniforms(material: Material, changes: dict[str, Any]) -> Material:
    """A change to None removes a value."""
    return with_value(material, MATERIAL_FIELDS["uniforms"], material.uniforms | changes)
