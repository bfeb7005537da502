"""Editor support for timelines: key buttons, the Timeline panel, previews and paths."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.features.animation.clips import draw_autoplay
from greenroom.editor.ui.registry import EditorRegistry

from .animating import Animating
from .buttons import KeyButtons
from .cameras import ViewKeys
from .key_editing import KeyEditing
from .panel import TimelinePanel, draw_lengths, draw_tracks
from .paths import Paths, PreviewNotice


def register(registry: EditorRegistry) -> None:
    registry.add_services(Animating, KeyButtons, KeyEditing, ViewKeys, TimelinePanel, Paths, PreviewNotice)
    registry.describe("Timeline", fa.ICON_FA_TIMELINE, rank=55, in_create_menu=False)
    registry.add_widget("Timeline.autoplay", draw_autoplay)
    registry.add_widget("Timeline.lengths", draw_lengths)
    registry.add_widget("Timeline.tracks", draw_tracks)
