"""The colours of keys and of the fields that they animate."""

from imgui_bundle import ImVec4

from greenroom.editor.ui import theme

KEY = ImVec4(0.80, 0.82, 0.85, 1)
ANIMATED, RECORDING, PLAYHEAD = theme.WARNING, theme.ERROR, theme.LINKED
IDLE = ImVec4(0.36, 0.39, 0.43, 1)
ON_KEY_FIELD, ANIMATED_FIELD = ImVec4(0.28, 0.21, 0.04, 1), ImVec4(0.18, 0.15, 0.08, 1)
RECORDED_FIELD = ImVec4(0.24, 0.10, 0.10, 1)
BACKGROUND, OUTLINE, GRID, PAST_THE_END = 0xFF1F1C19, 0xFF121110, 0x16FFFFFF, 0x50000000
