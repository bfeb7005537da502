"""What kind of file a path names."""

import os

from greenroom.core.errors import FormatError
from greenroom.scene.registry import registry

from .material import MATERIAL_SUFFIX

SCENE_SUFFIX = ".scene.json"
MODEL_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".stl")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga", ".gif")

_THROUGH_BLENDER = "Import it into Blender, and choose File > Export > glTF 2.0."
_FROM_ITS_PROGRAM = "Export it as glTF from the program that made it, or as FBX and take that through Blender to glTF."
_UNREAD = {
    ".blend": ("a Blender file", "Open it in Blender, and choose File > Export > glTF 2.0."),
    ".fbx": ("an FBX file", _THROUGH_BLENDER),
    ".dae": ("a COLLADA file", "Import it into MeshLab or a Blender before 5.0, and export glTF or OBJ."),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), ("a USD file", _THROUGH_BLENDER)),
    ".abc": ("an Alembic file", _THROUGH_BLENDER),
    ".vrm": ("a VRM avatar", "It is binary glTF inside: rename a copy to end in .glb."),
    **dict.fromkeys((".step", ".stp", ".iges", ".igs", ".dxf", ".dwg"), ("a CAD file", "Export glTF from FreeCAD.")),
    **dict.fromkeys((".ma", ".mb"), ("a Maya file", _FROM_ITS_PROGRAM)),
    ".max": ("a 3ds Max file", _FROM_ITS_PROGRAM),
    ".c4d": ("a Cinema 4D file", _FROM_ITS_PROGRAM),
    ".skp": ("a SketchUp file", _FROM_ITS_PROGRAM),
    ".vox": ("a MagicaVoxel file", "Export it as OBJ or PLY there, or convert it to glTF."),
    **{
        f".{suffix}": (f"a {suffix.upper()} model", "Convert it to glTF, as with `assimp export FILE model.glb`.")
        for suffix in ("3ds", "3mf", "x", "x3d", "wrl", "off", "lwo", "md2", "md3", "md5mesh", "b3d", "ms3d")
    },
}


def unread_format(path: str) -> str:
    """For a model in an unsupported format, an error message that says how to convert it to glTF. Otherwise ""."""
    kind, cure = _UNREAD.get(os.path.splitext(path)[1].lower(), ("", ""))
    return kind and f"{path} is {kind}, which Greenroom does not read. {cure}"


def refuse_unread_format(path: str) -> None:
    if message := unread_format(path):
        raise FormatError(message)


def is_model(path: str) -> bool:
    return path.lower().endswith(MODEL_SUFFIXES)


def is_foreign(path: str) -> bool:
    """Whether the file is in an imported format: it can be used as a prefab, but a scene is never saved in it."""
    return is_model(path) or registry().importer_for(path) is not None


def is_material(path: str) -> bool:
    return path.lower().endswith(MATERIAL_SUFFIX)


def split_part(reference: str) -> tuple[str, str]:
    """Split `tree.glb#Trunk` into file and part. A `#` that does not follow a model's name is part of the path."""
    at = reference.find("#")
    while at >= 0 and not is_model(reference[:at]):
        at = reference.find("#", at + 1)
    return (reference, "") if at < 0 else (reference[:at], reference[at + 1 :])
