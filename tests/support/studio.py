"""A scene in which pixel values can be worked out by hand, and the formulas to do it with."""

import numpy as np

import greenroom as gr
from greenroom.assets.image import ComputedImage
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Mesh, Primitive

SIZE = (40, 40)


class Studio:
    """Black, with no light and no tone mapping. The camera is at z = 10, and shows -2 to 2 at ten pixels a metre."""

    def __init__(self, renderer, **environment):
        self.renderer, self.scene, self._meshes = renderer, gr.Scene(), {}
        plain = {"background": "color", "background_color": (0, 0, 0), "tone_mapping": "none", "antialiasing": False}
        self.environment = self.scene.root.add(gr.Environment(**plain | {"intensity": 0} | environment))
        self.camera = self.scene.create("Camera", gr.Camera(projection="orthographic", size=4), position=(0, 0, 10))
        from_file = self.scene._assets.mesh
        self.scene._assets.mesh = lambda path: self._meshes.get(path) or from_file(path)

    def add(self, mesh="builtin:cube", position=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1), **fields):
        """`mesh` is a path, a Mesh or a Primitive."""
        if not isinstance(mesh, str):
            name = f"builtin:test{len(self._meshes)}"
            self._meshes[name], mesh = mesh if isinstance(mesh, Mesh) else Mesh((mesh,)), name
        renderer = gr.MeshRenderer(mesh=mesh, **fields)
        return self.scene.create(None, renderer, position=position, rotation=rotation, scale=scale)

    def light(self, position=(0, 0, 0), rotation=(0, 0, 0), **fields):
        return self.scene.create(None, gr.Light3D(**{"shadows": False} | fields), position=position, rotation=rotation)

    def render(self, size=SIZE, **options):
        return self.renderer.render(self.scene, size, **{"quality": "low"} | options)

    def color(self, x=0.05, y=-0.05, **options):
        """Of the pixel over a point of the plane z = 0."""
        return self.render(**options).color[pixel(x, y)][:3].astype(float)


def pixel(x, y):
    """The row and the column of a point."""
    return int((2 - y) * 10), int((x + 2) * 10)


def square(material=None, half=2.0, **attributes):
    """Facing +Z, with UV (0, 0) at its top left."""
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    given = {"normals": [(0, 0, 1)] * 4, "uv0": [(0, 1), (1, 1), (1, 0), (0, 0)]} | attributes
    kinds = {"joints": np.uint16}
    arrays = {name: np.array(data, kinds.get(name, np.float32)) for name, data in given.items() if data is not None}
    indices = np.array([0, 1, 2, 0, 2, 3], np.uint32)
    return Primitive((corners * half).astype(np.float32), indices, material=material or Material(), **arrays)


def texture(rows, **sampling):
    """From rows of RGBA texels, unfiltered unless asked."""
    pixels = np.array(rows, np.uint8)
    sharp = {"smooth_magnify": False, "smooth_minify": False, "mipmaps": "none"}
    return Texture(ComputedImage("test", lambda: pixels), **sharp | sampling)


def encoded(light):
    """Linear light as sRGB from 0 to 255."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def decoded(color):
    """sRGB from 0 to 1 as linear light."""
    color = np.asarray(color, float)
    return np.where(color < 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


def _lobe(to_light, to_eye, roughness):
    """Appendix B of the glTF specification, for a surface that faces +Z: D * V * cosine, and Schlick's weight."""
    half, a2 = (to_eye + to_light) / np.linalg.norm(to_eye + to_light, axis=-1, keepdims=True), roughness**4
    distribution = a2 / (np.pi * (half[..., 2] ** 2 * (a2 - 1) + 1) ** 2)
    nl, nv = np.maximum(to_light[..., 2], 0), to_eye[2]
    visibility = 0.5 / (nl * np.sqrt(a2 + (1 - a2) * nv**2) + nv * np.sqrt(a2 + (1 - a2) * nl**2))
    return distribution * visibility * nl, (1 - half @ to_eye) ** 5


def reflected(to_light, color=(1, 1, 1), metallic=0.0, roughness=0.6, to_eye=(0, 0, 1)):
    """Of one lux on a surface that faces +Z, with what one bounce off its facets would lose given back."""
    to_light, to_eye = (np.divide(each, np.linalg.norm(each)) for each in (to_light, to_eye))
    polar, turn = (np.indices((64, 16)) + 0.5) * np.array([np.pi / 128, np.pi / 8])[:, None, None]
    everywhere = np.dstack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)])
    kept = (_lobe(everywhere, to_eye, roughness)[0] * np.sin(polar)).mean() * np.pi**2
    color, (lobe, schlick) = np.array(color, float), _lobe(to_light, to_eye, roughness)
    f0 = 0.04 * (1 - metallic) + color * metallic
    diffuse = color * (1 - metallic) / np.pi * max(to_light[2], 0) * (1 - (0.04 + 0.96 * schlick))
    return diffuse + (f0 + (1 - f0) * schlick) * lobe * (1 + f0 * (1 / kept - 1))


def hdr_bytes(light, order="-Y {} +X {}"):
    """(height, width, 3) as a Radiance file with no runs."""
    light = np.asarray(light, float)
    exponent = np.frexp(light.max(axis=2, keepdims=True))[1]
    texels = np.dstack([np.floor(light * 2.0 ** (8 - exponent)), exponent + 128]).astype(np.uint8)
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{order.format(*light.shape)}\n".encode() + texels.tobytes()
