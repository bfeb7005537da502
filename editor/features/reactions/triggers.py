"""Create > Trigger: a volume with a reaction to what enters it."""

from collections.abc import Iterator

from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.editor.model import operations
from greenroom.editor.ui.panels.viewport.arriving import Arriving
from greenroom.editor.ui.service import Command, Service
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.reactions.reactions import Reactions

from .completing import is_2d, new_when
from .rows import Cards


class Triggers(Service):
    def commands(self) -> Iterator[Command]:
        yield Command("Create", "Trigger", self._create, icon=fa.ICON_FA_BOLT, group=30)

    def _create(self) -> None:
        document = self.editor.shown
        is_flat = is_2d(document.scene.root)
        x, y, z = self.editor.service(Arriving).surface_in_view().point.tolist()
        with document.history.step("Create Trigger"):
            obj = operations.create(document, "Trigger", at=glm.dvec3(x, y, 0 if is_flat else z))
            if is_flat:
                obj.add(Collider2D(size=(2, 2), center=(0, 1), solid=False))
            else:
                obj.add(Collider3D(size=(2, 2, 2), center=(0, 1, 0), solid=False))
            obj.add(Reactions()).add(new_when("enter", obj))
            self.editor.service(Cards).open_row = obj.require(Reactions).rows[0]["id"]
