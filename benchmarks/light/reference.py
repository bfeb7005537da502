"""A scene as Mitsuba's path tracer draws it. The meshes and their materials are taken from the scene's GLB export."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np

import greenroom as gr
from greenroom.assets.color import linear_color, to_linear
from greenroom.assets.material import Material
from greenroom.assets.mesh import Primitive
from greenroom.engine import engine_of
from greenroom.spatial.view import View

mi.set_variant("scalar_rgb")

SAMPLES_A_PASS = 64
MOST_SAMPLES = 2048
WANTED_NOISE = 2.0
_COAT_SHARE = 0.08
_TO_MITSUBA = np.diag([-1.0, 1, -1, 1])
"""Its cameras and lights look along +Z."""


def path_traced(scene: gr.Scene, view: View, folder: Path, kept: Path) -> tuple[Any, float, int]:
    """The sRGB picture, its noise, and the samples a pixel. Passes stay in `kept` until the scene changes."""
    description = _described(scene, view, folder)
    key = hashlib.sha256(json.dumps(description, default=_digest).encode()).hexdigest()
    passes = list(np.load(kept)["passes"]) if kept.is_file() and np.load(kept)["key"] == key else []
    exposure, loaded = scene.root.require(gr.Environment).exposure, None
    while not passes or (_noise(passes, exposure) > WANTED_NOISE and len(passes) * SAMPLES_A_PASS < MOST_SAMPLES):
        loaded = loaded or mi.load_dict(_for_mitsuba(description), parallel=False)
        passes += [np.array(mi.render(loaded, spp=SAMPLES_A_PASS, seed=len(passes) + half)) for half in range(2)]
        np.savez(partial := folder / "passes.npz", key=key, passes=passes)
        partial.replace(kept)
    return _developed(np.mean(passes, axis=0) * exposure), _noise(passes, exposure), len(passes) * SAMPLES_A_PASS


def _noise(passes: list[Any], exposure: float) -> float:
    """The mean error of the mean of all passes: half the difference between two independent halves of them."""
    first, second = (_developed(np.mean(passes[half::2], axis=0) * exposure) for half in range(2))
    return float(abs(first - second).mean() / 2)


def _developed(light: Any) -> Any:
    """Khronos PBR Neutral tone mapping, and then sRGB from 0 to 255."""
    least = light.min(axis=2, keepdims=True)
    light = light - np.where(least < 0.08, least - 6.25 * least**2, 0.04)
    peak = np.maximum(light.max(axis=2, keepdims=True), 0.76)
    fitted = 1 - 0.24**2 / (peak - 0.52)
    saturation = 1 / (0.15 * (peak - fitted) + 1)
    light = (light * fitted / peak * saturation + fitted * (1 - saturation)).clip(0, 1)
    return 255 * np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _described(scene: gr.Scene, view: View, folder: Path) -> dict[str, Any]:
    """Mitsuba's dictionary, with arrays in place of its own types, so that it can be hashed."""
    width, height = view.size
    sensor = {
        "type": "perspective",
        "fov": view.fov,
        "fov_axis": "y",
        "near_clip": view.near,
        "to_world": np.array(view.matrix) @ _TO_MITSUBA,
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter"},
    }
    lights = [_light(each.require(gr.Light3D)) for each in scene.find_all(component=gr.Light3D)]
    parts = [sensor, _sky(scene.root.require(gr.Environment)), *lights, *_shapes(scene, folder)]
    return {"type": "scene", "integrator": {"type": "path"}} | {f"part{n}": each for n, each in enumerate(parts)}


def _sky(environment: gr.Environment) -> dict[str, Any]:
    sky, horizon, ground = to_linear([environment.sky_color, environment.horizon_color, environment.ground_color])
    height = np.cos(np.linspace(0, np.pi, 129))[:, None, None]
    haze = (1 - abs(height)) ** np.where(height > 0, 5, 7)
    panorama = np.where(height > 0, sky, ground) * (1 - haze) + horizon * haze
    # Bounced rays find a smooth sky well enough, so the rays towards lights are kept for the others.
    return {"type": "envmap", "bitmap": panorama.repeat(8, 1), "scale": environment.intensity, "sampling_weight": 0.02}


def _light(light: gr.Light3D) -> dict[str, Any]:
    strength = _rgb(np.multiply(linear_color(light.color), light.intensity))
    placed = {"type": light.kind, "to_world": np.array(light.object.world_matrix) @ _TO_MITSUBA}
    if light.kind == "directional":
        return placed | {"irradiance": strength}
    if light.kind == "point":
        return placed | {"intensity": strength}
    # Mitsuba fades a cone by another curve than glTF's, so it projects a picture of that one instead.
    inner, outer = math.radians(light.inner_angle), math.radians(light.outer_angle)
    aside = (np.arange(256) - 127.5) / 128 * math.tan(outer)
    cosine = (1 + aside**2 + aside[:, None] ** 2) ** -0.5
    fade = ((cosine - math.cos(outer)) / (math.cos(inner) - math.cos(outer))).clip(0, 1) ** 2
    cone = {"cutoff_angle": light.outer_angle, "beam_width": light.outer_angle - 0.01}
    return placed | cone | {"intensity": strength, "texture": _picture(fade[..., None].repeat(3, axis=2))}


def _shapes(scene: gr.Scene, folder: Path) -> Iterator[dict[str, Any]]:
    scene.export(path := folder / "scene.glb")
    exported = gr.Scene.load(path)
    for obj in exported.find_all(component=gr.MeshRenderer):
        for primitive in engine_of(exported).assets.mesh(str(obj.require(gr.MeshRenderer).mesh)).primitives:
            yield _shape(primitive, np.array(obj.world_matrix))


def _shape(primitive: Primitive, world: Any) -> dict[str, Any]:
    material, buffers = primitive.material, {"vertex_positions": primitive.positions @ world[:3, :3].T + world[:3, 3]}
    if primitive.normals is not None:
        normals = primitive.normals @ np.linalg.inv(world[:3, :3])
        buffers["vertex_normals"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    if primitive.uv0 is not None and (texture := material.base_color_texture):
        buffers["vertex_texcoords"] = primitive.uv0 * texture.scale + texture.offset
    buffers["faces"] = primitive.indices.reshape(-1, 3)[:, :: 1 if np.linalg.det(world) > 0 else -1]
    shape = {"type": "mesh", "buffers": buffers, "bsdf": {"type": "twosided", "material": _bsdf(material)}}
    if any(glow := np.multiply(material.emissive, material.emissive_strength)):
        shape["emitter"] = {"type": "area", "radiance": _rgb(glow)}
    return shape


def _bsdf(material: Material) -> dict[str, Any]:
    """glTF's metal, or its dielectric: Lambert's law for the 96% that a GGX coat lets in.

    The dielectric is put together here, as "principled" has another diffuse term, and "roughplastic" loses most of
    the light at a high roughness. A blend only averages, so each part is divided by its share.
    """
    tint = np.multiply(material.base_color[:3], 1 if material.metallic else 0.96 / (1 - _COAT_SHARE))
    texture = material.base_color_texture
    color = _picture(to_linear(texture.image.pixels[..., :3] / 255) * tint) if texture else _rgb(tint)
    if material.metallic:
        return {
            "type": "principled",
            "base_color": color,
            "metallic": material.metallic,
            "roughness": material.roughness,
        }
    coat = {"type": "roughconductor", "distribution": "ggx", "alpha": material.roughness**2, "eta": 1.5, "k": 0.0}
    return {
        "type": "blendbsdf",
        "weight": _COAT_SHARE,
        "base": {"type": "diffuse", "reflectance": color},
        "coat": coat | {"specular_reflectance": 1 / _COAT_SHARE},
    }


def _rgb(color: Any) -> dict[str, Any]:
    return {"type": "rgb", "value": [float(each) for each in color]}


def _picture(pixels: Any) -> dict[str, Any]:
    return {"type": "bitmap", "bitmap": pixels, "raw": True}


def _digest(array: Any) -> str:
    return hashlib.sha256((np.round(np.asarray(array, np.float64), 4) + 0.0).tobytes()).hexdigest()


def _for_mitsuba(value: Any, name: str = "") -> Any:
    if name == "to_world":
        return mi.ScalarTransform4f(value.tolist())
    if name == "bitmap":
        return mi.Bitmap(np.ascontiguousarray(value, np.float32))
    if not isinstance(value, dict):
        return value
    if value["type"] != "mesh":
        return {key: _for_mitsuba(each, key) for key, each in value.items()}
    buffers, properties = value["buffers"], mi.Properties()
    for part in value.keys() & {"bsdf", "emitter"}:
        properties[part] = mi.load_dict(_for_mitsuba(value[part]), parallel=False)
    counts = len(buffers["vertex_positions"]), len(buffers["faces"])
    mesh = mi.Mesh(name, *counts, properties, "vertex_normals" in buffers, "vertex_texcoords" in buffers)
    parameters = mi.traverse(mesh)
    for key, array in buffers.items():
        parameters[key] = np.ravel(array).astype(np.uint32 if key == "faces" else np.float32)
    parameters.update()
    return mesh
