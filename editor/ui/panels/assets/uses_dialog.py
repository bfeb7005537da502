"""The list of what uses some files. A row opens the file that it stands for."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.uses import Use
from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import Dialog
from greenroom.editor.ui.widgets import elided, em, literal, tooltip, visible_rows

_LINES = 14


class UsesDialog(Dialog):
    """With `delete`, it asks whether to go on. Enter then does so only if nothing uses the files."""

    def __init__(
        self,
        title: str,
        text: str,
        uses: list[Use],
        project: str,
        show: Callable[[Use], object],
        delete: Callable[[], object] | None = None,
    ) -> None:
        self.title, self._text, self._uses, self._project = title, text, uses, project
        self._show, self._delete = show, delete

    def draw(self) -> None:
        imgui.push_text_wrap_pos(em(38 if self._uses else 28))
        imgui.text_unformatted(self._text)
        imgui.pop_text_wrap_pos()
        if self._uses:
            height = imgui.get_text_line_height_with_spacing() * min(len(self._uses), _LINES) + em(0.6)
            if imgui.begin_child("Uses", (em(38), height), imgui.ChildFlags_.frame_style):
                for index in visible_rows(len(self._uses)):
                    self._draw_use(index)
            imgui.end_child()
        imgui.dummy((em(22), em(0.4)))
        answers: dict[str, Callable[[], object] | None] = {"Close": None}
        if self._delete and self._uses:
            answers = {"Cancel": None, "Delete anyway": self._delete}
        elif self._delete:
            answers = {"Move to the trash": self._delete, "Cancel": None}
        self.offer(answers)

    def _draw_use(self, index: int) -> None:
        use, corner, half = self._uses[index], imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x / 2
        file = short_path(use.file, self._project)
        if imgui.selectable(
            f"{literal(elided(file, half - em(0.5)))}###{index}", False, imgui.SelectableFlags_.no_auto_close_popups
        )[0]:
            self.close(partial(self._show, use))
        tooltip(f"{file}\n{use.label}\nuses {short_path(use.target, self._project)}")
        color = imgui.get_color_u32(theme.LABEL)
        imgui.get_window_draw_list().add_text((corner.x + half, corner.y), color, elided(use.label, half))
