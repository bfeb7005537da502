"""A .gltf or .glb file as a Model."""

from ...errors import FileError, FormatError, InvalidValueError, MissingFileError
from ..companions import Companions
from ..limits import read_asset
from ..model import Model, Progress, identify, named_materials
from .accessors import Accessors
from .clips import read_clips
from .container import SUPPORTED, parse
from .materials import Materials
from .meshes import Meshes
from .nodes import Nodes
from .schema import Gltf


def read_gltf(companions: Companions, progress: Progress) -> Model:
    gltf, binary = parse(read_asset(companions.model), companions.model)
    try:
        return _model(gltf, binary, companions, progress)
    except MissingFileError as error:
        raise MissingFileError(f"{companions.model} needs a buffer: {error}") from None
    except (FileError, FormatError, InvalidValueError) as error:
        raise FormatError(f"{companions.model}: {error}") from None


def _model(gltf: Gltf, binary: memoryview | None, companions: Companions, progress: Progress) -> Model:
    for name in gltf.extensions_used:
        if name not in SUPPORTED:
            companions.note(f"The optional extension {name} is not supported, and is ignored.")
    accessors = Accessors(gltf, binary, companions)
    materials = Materials(gltf, accessors, companions)
    meshes = Meshes(gltf, accessors, materials, progress)
    nodes = Nodes(gltf, accessors, meshes)
    identify(nodes.all)
    clips, targets = read_clips(gltf, accessors, nodes)
    return Model(nodes.all, meshes.by_name, named_materials(materials.all), clips, targets, tuple(companions.notes))
