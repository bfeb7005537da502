"""The components that belong to no feature."""

from greenroom.assets.file_kinds import IMAGE_SUFFIXES, MODEL_SUFFIXES, SCENE_SUFFIX
from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(
        f"{__name__}.camera:Camera",
        f"{__name__}.environment:Environment",
        f"{__name__}.light3d:Light3D",
        f"{__name__}.mesh_renderer:MeshRenderer",
        f"{__name__}.uniforms:ScreenEffect",
        f"{__name__}.uniforms:Uniforms",
    )
    registry.add_public_names("greenroom.simulation.scripting.script:Script", "greenroom.snapshots.snapshot:Snapshot")
    registry.add_public_names(
        "greenroom.assets.memory.material:Material",
        "greenroom.assets.memory.mesh:Mesh",
        "greenroom.assets.memory.texture:Texture",
    )
    registry.add_public_names(
        "greenroom.simulation.scripting.script:Timer",
        "greenroom.simulation.debug:Debug",
        "greenroom.spatial.stats:Stats",
        "greenroom.storage.problems:Problem",
    )
    registry.add_pass("greenroom.render.meshes.mesh_pass:MeshPass", serves="MeshRenderer")
    registry.add_pass("greenroom.render.custom.effects:EffectsPass", serves="ScreenEffect")
    registry.add_asset_kind("mesh", MODEL_SUFFIXES)
    registry.add_asset_kind("material", (MATERIAL_SUFFIX,))
    registry.add_asset_kind("shader", (".glsl",))
    registry.add_asset_kind("image", IMAGE_SUFFIXES)
    registry.add_asset_kind("hdr", (".hdr", ".exr"), "greenroom.assets.hdr:load_hdr")
    registry.add_asset_kind("model", MODEL_SUFFIXES, "greenroom.assets.cache:Assets.model")
    registry.add_asset_kind("scene", (SCENE_SUFFIX, *MODEL_SUFFIXES))
    registry.add_asset_kind("script", (".py",))
