"""Registers the editor's built-in parts: those that belong to no feature."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.shapes import SHAPES
from greenroom.components.light3d import Light3D
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.scene import field_types, keyframe_types

from .dragging import Dragging
from .entry import Entry
from .panels.assets.panel import AssetBrowser
from .panels.changes.ghosts import Ghosts
from .panels.changes.panel import ChangedCells, Changes
from .panels.changes.tracking import Tracking
from .panels.conflicts import ConflictPreviews, Conflicts
from .panels.console import Console
from .panels.game import Game
from .panels.hierarchy.panel import Hierarchy
from .panels.history import HistoryList
from .panels.inspector.panel import Inspector
from .panels.inspector.sections.material import draw_material
from .panels.inspector.sections.shader import draw_uniforms_section
from .panels.inspector.widgets import bursts, colors, nested, plain, ramps, references
from .panels.inspector.widgets.sky import draw_sky
from .panels.problems import Problems
from .panels.profiler import Profiler
from .panels.project_settings import ProjectSettingsPanel
from .panels.prompt import Prompt
from .panels.table.panel import TablePanel
from .panels.viewport.arriving import Arriving
from .panels.viewport.axis_widget import AxisWidget
from .panels.viewport.bar import Bar
from .panels.viewport.bookmarks import Bookmarks
from .panels.viewport.camera_controller import CameraController
from .panels.viewport.dropping import Dropping
from .panels.viewport.handles import Handles
from .panels.viewport.icons import Icons
from .panels.viewport.layout_commands import LayoutCommands
from .panels.viewport.navigation import Navigation
from .panels.viewport.overlays.cameras import Cameras
from .panels.viewport.overlays.ghost_paths import GhostPaths
from .panels.viewport.overlays.lights import Lights
from .panels.viewport.panel import Viewport
from .panels.viewport.picture import Picture
from .panels.viewport.pins import Pins
from .panels.viewport.selecting import Selecting
from .panels.viewport.splitting import Splitting
from .panels.viewport.stage import Stage
from .panels.viewport.tools.measure import Measure
from .panels.viewport.tools.move import Move
from .panels.viewport.tools.pick import Pick
from .panels.viewport.tools.place import Place
from .panels.viewport.tools.resize import Resize
from .panels.viewport.tools.rotate import Rotate
from .panels.viewport.tools.scale import Scale
from .panels.viewport.tools.select import Select
from .picker import Picker
from .plugins.service import Plugins
from .registry import EditorRegistry
from .services.building import Building
from .services.converting import Converting
from .services.disk import DiskChanges
from .services.editing import Editing
from .services.exporting import Exporting
from .services.eyedropper import Eyedropper
from .services.files import Files
from .services.git import GitMerges
from .services.help import Help
from .services.importing import Importing
from .services.jobs import Jobs
from .services.menu_keys import MenuKeys
from .services.moving import Moving
from .services.notices import Notices
from .services.palette import Palette
from .services.pictures import Pictures
from .services.play import Play
from .services.prefabs import Prefabs
from .services.project import ProjectFiles
from .services.recovery import Recovery
from .services.repairing import Repairing
from .services.rewind import Rewind
from .services.right_drags import RightDrags
from .services.scripts import Scripts
from .services.selection_steps import SelectionSteps
from .services.tab_bar import TabBar
from .services.tab_memory import TabMemory
from .services.tabs import Tabs
from .services.watching import Watching
from .services.welcome import Welcome


def register(registry: EditorRegistry) -> None:
    registry.add_services(
        Dragging,
        Entry,
        AssetBrowser,
        Tracking,
        Changes,
        Ghosts,
        ChangedCells,
        Conflicts,
        ConflictPreviews,
        Console,
        Game,
        Hierarchy,
        HistoryList,
        Inspector,
        Problems,
        Profiler,
        ProjectSettingsPanel,
        Prompt,
        TablePanel,
    )
    registry.add_services(
        AxisWidget,
        Bar,
        Dropping,
        Handles,
        Icons,
        LayoutCommands,
        Navigation,
        Bookmarks,
        Cameras,
        Lights,
        Viewport,
        Picture,
        Pins,
        Selecting,
        Splitting,
        Stage,
        Arriving,
        CameraController,
        Measure,
        Move,
        Pick,
        Place,
        Resize,
        Rotate,
        Scale,
        Select,
    )
    registry.add_services(
        Picker,
        MenuKeys,
        Eyedropper,
        DiskChanges,
        Editing,
        Exporting,
        Building,
        Files,
        GitMerges,
        Help,
        Importing,
        Converting,
        Jobs,
        Moving,
        Notices,
        Palette,
        Pictures,
        Play,
        Plugins,
        Prefabs,
        ProjectFiles,
        Recovery,
        Repairing,
        Rewind,
        GhostPaths,
        RightDrags,
        Scripts,
        SelectionSteps,
        TabBar,
        TabMemory,
        Tabs,
        Watching,
        Welcome,
    )
    _register_components(registry)
    _register_widgets(registry)


def _register_components(registry: EditorRegistry) -> None:
    registry.describe("Camera", fa.ICON_FA_VIDEO, rank=0)
    registry.describe("Light3D", fa.ICON_FA_LIGHTBULB, rank=5, in_create_menu=False, is_light=True)
    registry.describe("Environment", fa.ICON_FA_CLOUD_SUN, rank=15)
    registry.describe("MeshRenderer", fa.ICON_FA_CUBE, rank=50, in_create_menu=False, dimensions=3)
    registry.add_section("MeshRenderer", draw_material)
    registry.add_widget("Environment.sky", draw_sky)
    registry.describe("ScreenEffect", fa.ICON_FA_WAND_MAGIC_SPARKLES, rank=16)
    registry.describe("Uniforms", fa.ICON_FA_SLIDERS, rank=90, in_create_menu=False)
    registry.add_section("ScreenEffect", draw_uniforms_section)
    registry.add_section("Uniforms", draw_uniforms_section)
    for mesh in SHAPES:
        registry.add_preset(
            "Mesh", mesh.partition(":")[2].capitalize(), fa.ICON_FA_CUBE, partial(MeshRenderer, mesh=mesh)
        )
    spot = partial(Light3D, kind="spot", intensity=60, inner_angle=25, outer_angle=35)
    registry.add_preset("Light", "Sun", fa.ICON_FA_SUN, Light3D)
    registry.add_preset("Light", "Point light", fa.ICON_FA_LIGHTBULB, partial(Light3D, kind="point", intensity=30))
    registry.add_preset("Light", "Spot light", fa.ICON_FA_LIGHTBULB, spot)


def _register_widgets(registry: EditorRegistry) -> None:
    registry.add_widget(field_types.BoolType, plain.draw_flag)
    registry.add_widget(field_types.NumberType, plain.draw_number)
    registry.add_widget(field_types.VectorType, plain.draw_vector)
    registry.add_widget(field_types.TextType, plain.draw_text)
    registry.add_widget(field_types.ChoiceType, plain.draw_choice)
    registry.add_widget(field_types.ColorType, colors.draw_color)
    registry.add_widget(field_types.AssetType, references.draw_asset)
    registry.add_widget(field_types.ReferenceType, references.draw_reference)
    registry.add_widget(field_types.OptionalType, nested.draw_optional)
    registry.add_widget(field_types.ListType, nested.draw_list)
    registry.add_widget(field_types.DictType, nested.draw_dict)
    registry.add_widget(keyframe_types.KeyType, bursts.draw_key)
    registry.add_widget(keyframe_types.GradientType, ramps.draw_gradient)
    registry.add_widget(keyframe_types.CurveType, ramps.draw_curve)
