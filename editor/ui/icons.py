"""The icon of each component and object."""

from imgui_bundle import icons_fontawesome_6 as fa

from ...scene.component import is_script_key
from ...scene.objects import GameObject
from ..model.prefabs import is_placed_file

# An object shows the first of these that it has.
_COMPONENTS = {
    "Camera": fa.ICON_FA_VIDEO,
    "Light3D": fa.ICON_FA_LIGHTBULB,
    "Light2D": fa.ICON_FA_LIGHTBULB,
    "Environment": fa.ICON_FA_CLOUD_SUN,
    "Landscape": fa.ICON_FA_MOUNTAIN,
    "TileMap": fa.ICON_FA_BORDER_ALL,
    "ParticleSystem": fa.ICON_FA_FIRE,
    "Decal": fa.ICON_FA_STAMP,
    "Text": fa.ICON_FA_FONT,
    "Body": fa.ICON_FA_PERSON_WALKING,
    "Sprite": fa.ICON_FA_IMAGE,
    "MeshRenderer": fa.ICON_FA_CUBE,
    "Animator3D": fa.ICON_FA_FILM,
    "Animator2D": fa.ICON_FA_FILM,
    "Actions": fa.ICON_FA_DIAGRAM_PROJECT,
    "Collider3D": fa.ICON_FA_VECTOR_SQUARE,
    "Collider2D": fa.ICON_FA_VECTOR_SQUARE,
}


def component_icon(key: str) -> str:
    return _COMPONENTS.get(key, fa.ICON_FA_CODE if is_script_key(key) else fa.ICON_FA_PUZZLE_PIECE)


def object_icon(obj: GameObject) -> str:
    if is_placed_file(obj):
        return fa.ICON_FA_BOX
    if obj._components:
        return component_icon(next((key for key in _COMPONENTS if key in obj._components), next(iter(obj._components))))
    return fa.ICON_FA_SITEMAP if obj._is_actor else fa.ICON_FA_CIRCLE_DOT
