"""Editor support for reactions: their rows in the inspector, and lines to their targets."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.reactions.rows import RowsType
from greenroom.features.reactions.settings import FieldValueType, NameType, PlainType, SourceType

from . import settings
from .overlay import Links
from .rows import Cards, draw_rows
from .triggers import Triggers


def register(registry: EditorRegistry) -> None:
    registry.add_services(Cards, Links, Triggers)
    registry.describe("Reactions", fa.ICON_FA_BOLT, rank=52, in_create_menu=False)
    registry.binding_places.append(("rows", "when", "button"))
    registry.add_widget(RowsType, draw_rows)
    registry.add_widget(SourceType, settings.draw_object)
    registry.add_widget(NameType, settings.draw_name)
    registry.add_widget(PlainType, settings.draw_plain)
    registry.add_widget(FieldValueType, settings.draw_field_value)
