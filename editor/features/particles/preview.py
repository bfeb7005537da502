"""Previews the selected emitters and their descendants while the scene is being edited."""

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui.panels.viewport.extending import StagePart
from greenroom.editor.ui.widgets import colored, em, icon_button, note
from greenroom.features.particles.particle_system import ParticleSystem
from greenroom.features.particles.preview import Preview
from greenroom.scene.component_state import state_of
from greenroom.scene.tree import subtree

_MOST_SELECTED = 40
_PLATE = 17, 4.1
"""The width and height of the preview controls, in font heights."""
_REST = 0.4
"""Seconds before a finished effect restarts."""


class ParticlePreview(StagePart):
    """Runs the preview. Its particles are separate from the scene's, so they never reach a save, undo step or run."""

    def opened(self) -> None:
        self.emitters: list[ParticleSystem] = []
        self.paused = False
        self._chosen_for: object = None

    def closing(self) -> None:
        self._choose([])

    @property
    def _preview(self) -> Preview:
        preview: Preview = self.editor.document.engine.system(ParticleSystem).preview
        return preview

    @property
    def time(self) -> float:
        return self._preview.time

    @property
    def count(self) -> int:
        pool = self._preview.settled()
        return sum(pool.count(state_of(each).slot) for each in self.emitters if state_of(each).slot >= 0)

    def seek(self, time: float) -> None:
        self._preview.seek(self.emitters, time)
        self.stage.redraw()

    def update(self) -> None:
        document, graph = self.editor.document, self.editor.document.graph
        state = document.selection.version, graph.structure_version, graph.tables.of(ParticleSystem).version
        if self._chosen_for != (wanted := (state, bool(self.editor.playing))):
            self._chosen_for = wanted
            self._choose([] if self.editor.playing else self._selected())
        showing = [each for each in self.emitters if _shows_anything(each)]
        if self.paused or not showing or not self.stage.visible:
            return
        if any(each.loop for each in showing) or not self._has_ended(showing):
            self._preview.run(min(imgui.get_io().delta_time, 0.25))
            self.stage.redraw()
        else:
            self.seek(0.0)

    def _has_ended(self, emitters: list[ParticleSystem]) -> bool:
        return self.time > max(each.duration for each in emitters) + _REST and not self.count

    def _selected(self) -> list[ParticleSystem]:
        tops = [obj for obj in self.editor.document.selection.objects[-_MOST_SELECTED:] if obj.get(ParticleSystem)]
        return list({each: None for top in tops for obj in subtree(top) if (each := obj.get(ParticleSystem))})

    def _choose(self, emitters: list[ParticleSystem]) -> None:
        if emitters != self.emitters:
            self.emitters, self.paused = emitters, False
            self.seek(0.0)

    def draw_controls(self, emitter: ParticleSystem) -> None:
        """Draw the controls in the viewport's corner, where they stay visible while the inspector scrolls."""
        lens, size = self.stage.lens, (em(_PLATE[0]), em(_PLATE[1]))
        if (lens.size < np.multiply(size, 1.5)).any() or not (self.editor.playing or self.emitters):
            return
        imgui.set_cursor_screen_pos((lens.corner + lens.size - size - em(0.5)).tolist())
        flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.window_bg)):
            shown = imgui.begin_child("Particles", size, imgui.ChildFlags_.always_use_window_padding, flags)
        if shown:
            count = self._draw_live(emitter) if self.editor.playing else self._draw_preview()
            note(f"{count:,} particle{'s' * (count != 1)}")
        imgui.end_child()

    def _draw_preview(self) -> int:
        icon, name = (fa.ICON_FA_PLAY, "Play the preview") if self.paused else (fa.ICON_FA_PAUSE, "Pause the preview")
        self.paused ^= icon_button(icon, name)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_BACKWARD_STEP, "Restart the preview"):
            self.seek(0.0)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        length = max(each.duration + each.lifetime for each in self.emitters)
        flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.no_round_to_format
        moved, time = imgui.slider_float("##Preview time", self.time, 0, length, "%.2f s", flags)
        if moved:
            self.paused = True
            self.seek(time)
        return self.count

    def _draw_live(self, emitter: ParticleSystem) -> int:
        if icon_button(fa.ICON_FA_PLAY, "Play the particles", on=emitter.playing):
            emitter.play(restart=True)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_STOP, "Stop the particles", enabled=emitter.playing):
            emitter.stop()
        return emitter.count


def _shows_anything(emitter: ParticleSystem) -> bool:
    return (
        emitter.enabled
        and emitter.object.active_in_hierarchy
        and bool(emitter.rate or state_of(emitter).stored("bursts"))
    )
