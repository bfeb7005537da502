"""The parts of glTF's JSON that Greenroom reads and writes. Decoding into these checks every type."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Index = Annotated[int, Meta(ge=0, lt=1 << 53)]
Number = Annotated[float, Meta(ge=-3.5e38, le=3.5e38)]
Vec2 = tuple[Number, Number]
Vec3 = tuple[Number, Number, Number]
Vec4 = tuple[Number, Number, Number, Number]

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
NEAREST, LINEAR = 9728, 9729
MINIFIERS = {
    NEAREST: (False, "none"),
    LINEAR: (True, "none"),
    9984: (False, "nearest"),
    9985: (True, "nearest"),
    9986: (False, "linear"),
    9987: (True, "linear"),
}
"""Each minification filter as (linear filtering, mipmap mode)."""
PATHS: dict[str, Any] = {"translation": "position", "rotation": "rotation", "scale": "scale", "weights": "weights"}
INTERPOLATIONS: dict[Any, Any] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}


class Part(Struct, rename="camel", omit_defaults=True, kw_only=True):
    pass


class Named(Part, kw_only=True):
    name: str | None = None


def _called(name: str) -> Any:
    return field(default=None, name=name)


class Asset(Part):
    version: str
    min_version: str | None = None
    generator: Any = None


class Buffer(Part):
    byte_length: Index
    uri: str | None = None


class Meshopt(Part):
    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, Meta(ge=1, le=256)]
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"] = "NONE"


class ViewExtensions(Part):
    meshopt: Meshopt | None = _called("EXT_meshopt_compression")


class BufferView(Part):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=1 << 16)] = 0
    target: int | None = None
    extensions: ViewExtensions | None = None


class SparseValues(Part):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(Part):
    buffer_view: Index
    component_type: int
    byte_offset: Index = 0


class Sparse(Part):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(Part):
    component_type: int
    """Not a Literal, which would reject 5126.0, and newer glTF 2 component types even in unused accessors."""
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None
    min: Any = None
    max: Any = None


class Image(Named):
    uri: str | None = None
    buffer_view: Index | None = None
    mime_type: str | None = None


class Sampler(Part):
    mag_filter: int | None = None
    min_filter: int | None = None
    wrap_s: int = REPEAT
    wrap_t: int = REPEAT


class TextureSource(Part):
    source: Index | None = None


class TextureExtensions(Part):
    webp: TextureSource | None = _called("EXT_texture_webp")


class Texture(TextureSource):
    sampler: Index | None = None
    extensions: TextureExtensions | None = None


class TextureTransform(Part):
    offset: Vec2 = (0.0, 0.0)
    rotation: Number = 0.0
    scale: Vec2 = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureUseExtensions(Part):
    transform: TextureTransform | None = _called("KHR_texture_transform")


class TextureUse(Part):
    index: Index
    tex_coord: Index = 0
    scale: Number = 1.0
    strength: Number = 1.0
    extensions: TextureUseExtensions | None = None


class MetallicRoughness(Part):
    base_color_factor: Vec4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Number = 1.0
    roughness_factor: Number = 1.0
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(Part):
    diffuse_factor: Vec4 = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: TextureUse | None = None
    specular_factor: Vec3 = (1.0, 1.0, 1.0)
    glossiness_factor: Number = 1.0
    specular_glossiness_texture: TextureUse | None = None


class EmissiveStrength(Part):
    emissive_strength: Number = 1.0


class Transmission(Part):
    transmission_factor: Number = 0.0
    transmission_texture: TextureUse | None = None


class Volume(Part):
    thickness_factor: Number = 0.0
    thickness_texture: TextureUse | None = None
    attenuation_color: Vec3 = (1.0, 1.0, 1.0)
    attenuation_distance: float | None = None


class Ior(Part):
    ior: Number = 1.5


class Specular(Part):
    specular_factor: Number = 1.0
    specular_texture: TextureUse | None = None
    specular_color_factor: Vec3 = (1.0, 1.0, 1.0)
    specular_color_texture: TextureUse | None = None


class Clearcoat(Part):
    clearcoat_factor: Number = 0.0
    clearcoat_texture: TextureUse | None = None
    clearcoat_roughness_factor: Number = 0.0
    clearcoat_roughness_texture: TextureUse | None = None
    clearcoat_normal_texture: TextureUse | None = None


class Sheen(Part):
    sheen_color_factor: Vec3 = (0.0, 0.0, 0.0)
    sheen_color_texture: TextureUse | None = None
    sheen_roughness_factor: Number = 0.0
    sheen_roughness_texture: TextureUse | None = None


class MaterialExtensions(Part):
    transmission: Transmission | None = _called("KHR_materials_transmission")
    volume: Volume | None = _called("KHR_materials_volume")
    ior: Ior | None = _called("KHR_materials_ior")
    specular: Specular | None = _called("KHR_materials_specular")
    clearcoat: Clearcoat | None = _called("KHR_materials_clearcoat")
    sheen: Sheen | None = _called("KHR_materials_sheen")
    specular_glossiness: SpecularGlossiness | None = _called("KHR_materials_pbrSpecularGlossiness")
    emissive_strength: EmissiveStrength | None = _called("KHR_materials_emissive_strength")
    unlit: Part | None = _called("KHR_materials_unlit")


class Material(Named):
    pbr_metallic_roughness: MetallicRoughness | None = None
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Vec3 = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions | None = None


class Draco(Part):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Part):
    draco: Draco | None = _called("KHR_draco_mesh_compression")


class Primitive(Part):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = TRIANGLES
    targets: list[dict[str, Index]] = []
    extensions: PrimitiveExtensions | None = None


class Mesh(Named):
    primitives: list[Primitive] = []
    weights: list[Number] = []


class Skin(Part):
    joints: list[Index]
    inverse_bind_matrices: Index | None = None


class Perspective(Part):
    yfov: Number
    znear: Number
    zfar: Number | None = None


class Orthographic(Part):
    xmag: Number
    ymag: Number
    znear: Number
    zfar: Number


class Camera(Part):
    type: str
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Spot(Part):
    inner_cone_angle: Number = 0.0
    outer_cone_angle: Number = 0.7853981633974483


class Light(Part):
    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1.0, 1.0, 1.0)
    intensity: Number = 1.0
    range: Number | None = None
    spot: Spot | None = None


class LightUse(Part):
    light: Index


class Instancing(Part):
    attributes: dict[str, Index]


class Visibility(Part):
    visible: bool = True


class NodeExtensions(Part):
    light: LightUse | None = _called("KHR_lights_punctual")
    instancing: Instancing | None = _called("EXT_mesh_gpu_instancing")
    visibility: Visibility | None = _called("KHR_node_visibility")


class Node(Named):
    children: list[Index] = []
    matrix: Annotated[list[Number], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 | None = None
    rotation: Vec4 | None = None
    scale: Vec3 | None = None
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: list[Number] = []
    extensions: NodeExtensions | None = None


class Scene(Named):
    nodes: list[Index] = []


class ChannelTarget(Part):
    path: str
    node: Index | None = None


class Channel(Part):
    sampler: Index
    target: ChannelTarget


class Keys(Part):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Animation(Named):
    channels: list[Channel] = []
    samplers: list[Keys] = []


class Lights(Part):
    lights: list[Light] = []


class Extensions(Part):
    lights: Lights | None = _called("KHR_lights_punctual")


class Header(Part):
    """Decoded first, so that a wrong version or an unsupported extension is reported instead of a schema error."""

    asset: Asset
    extensions_used: list[str] = []
    extensions_required: list[str] = []


class Gltf(Header):
    scene: Index | None = None
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    cameras: list[Camera] = []
    animations: list[Animation] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
    extensions: Extensions | None = None
