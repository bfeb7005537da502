"""Keeps a comparison for each open document, for as long as the Changes panel is open."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.editor.model import git
from greenroom.editor.model.changes.baseline import Against, baseline_content
from greenroom.editor.model.changes.comparison import Comparison, Difference
from greenroom.editor.model.document import Document
from greenroom.editor.model.project_files import file_stamp
from greenroom.editor.ui.service import Service

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

FEW = 2000
"""With more changed objects than this, lists and ghosts wait until the comparison has caught up."""
_SECONDS_A_FRAME, _SECONDS_IN_A_DRAG = 0.025, 0.002


@dataclass(eq=False)
class Tracked:
    """What is known of one document's changes."""

    against: Against = "saved"
    comparison: Comparison | None = None
    obstacle: str = ""
    """Why there is no comparison, as a sentence."""
    listed: list[Difference] = field(default_factory=list)
    above: set[int] = field(default_factory=set)
    bereft: set[int] = field(default_factory=set)
    """These two are as `Comparison.holders` gives them."""
    chosen: Difference | None = None
    read_for: object = None
    listed_for: object = None
    head_files: list[str] = field(default_factory=list)
    head_stamp: object = None

    def compare_with(self, comparison: Comparison | None) -> None:
        if self.comparison:
            self.comparison.close()
        self.comparison, self.listed, self.listed_for, self.chosen = comparison, [], None, None
        self.above, self.bereft = set(), set()


class Tracking(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._tracked: dict[Document, Tracked] = {}
        self._is_on = False

    @property
    def tracked(self) -> Tracked:
        if (document := self.editor.document) not in self._tracked:
            self._tracked[document] = Tracked()
        return self._tracked[document]

    @property
    def comparison(self) -> Comparison | None:
        """None while the panel is closed, and in Play."""
        return self.tracked.comparison if self._is_on and not self.editor.playing else None

    def follow(self, is_on: bool) -> None:
        """Called once a frame."""
        if not (is_on or self._tracked):
            return
        self._is_on, documents = is_on, self.editor.documents
        for document, tracked in list(self._tracked.items()):
            if document not in documents or (not is_on and tracked.read_for):
                tracked.compare_with(None)
                tracked.read_for = None
            if document not in documents:
                del self._tracked[document]
        if is_on and not self.editor.playing:
            self._read_baseline(self.editor.document, self.tracked)
            self._refresh(self.tracked)

    def poll(self) -> None:
        """Notice a commit, a checkout or a new repository."""
        if self._is_on and (tracked := self.tracked).against == "head":
            tracked.head_files = tracked.head_files or git.head_files(self.editor.document.folder)
            if (stamp := [file_stamp(each) for each in tracked.head_files]) != tracked.head_stamp:
                tracked.head_stamp = stamp
                self.editor.keep_awake()

    def _read_baseline(self, document: Document, tracked: Tracked) -> None:
        source = tracked.head_stamp if tracked.against == "head" else document.on_disk
        if (wanted := (tracked.against, document.path, source)) == tracked.read_for:
            return
        tracked.read_for, tracked.obstacle, tracked.head_files = wanted, "", []
        try:
            content, known = baseline_content(document, tracked.against), tracked.comparison
            if not (known and known.content == content and known.old.path == document.path):
                tracked.compare_with(Comparison(document, content))
        except GreenroomError as error:
            tracked.compare_with(None)
            version = "committed" if tracked.against == "head" else "saved"
            tracked.obstacle = f"The {version} version cannot be read. " * isinstance(error, FormatError) + str(error)

    def _refresh(self, tracked: Tracked) -> None:
        if (comparison := tracked.comparison) is None:
            return
        is_dragging = imgui.is_any_mouse_down()
        comparison.refresh(_SECONDS_IN_A_DRAG if is_dragging else _SECONDS_A_FRAME)
        if not comparison.is_current:
            self.editor.keep_awake()
        state = comparison.version, comparison.new.parents_version, comparison.new.names_version
        is_due = len(comparison.found) <= FEW or (comparison.is_current and not is_dragging)
        if state != tracked.listed_for and is_due:
            tracked.listed_for, tracked.listed = state, comparison.differences()
            tracked.above, tracked.bereft = comparison.holders()
            if tracked.chosen and tracked.chosen not in comparison.found.get(tracked.chosen.id, ()):
                tracked.chosen = None
