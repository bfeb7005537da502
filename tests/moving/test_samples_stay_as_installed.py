import pytest

import greenroom as gr
from greenroom.core import samples
from greenroom.editor.model import file_operations
from greenroom.editor.model.moving.planning import plan_move


@pytest.fixture
def top(tmp_path, monkeypatch):
    """A folder with an installed sample, and a file of the user's."""
    (tmp_path / "lib/demo/art").mkdir(parents=True)
    for name in ("lib/demo/demo.scene.json", "lib/demo/art/a.txt", "mine.txt"):
        (tmp_path / name).write_text("")
    top = tmp_path.as_posix()
    monkeypatch.setattr(samples, "sample_files", lambda: {"sample:demo": f"{top}/lib/demo/demo.scene.json"})
    return top


@pytest.mark.parametrize("path", ["lib", "lib/demo", "lib/demo/art", "lib/demo/art/a.txt"])
def test_nothing_of_a_sample_is_moved_or_deleted(top, path):
    with pytest.raises(gr.GreenroomError, match="sample:demo"):
        plan_move(top, {f"{top}/{path}": f"{top}/moved"})
    with pytest.raises(gr.GreenroomError, match="sample:demo"):
        file_operations.trash(f"{top}/{path}")


def test_nothing_is_put_into_a_sample_but_it_can_be_copied_out(top):
    with pytest.raises(gr.GreenroomError, match="sample:demo"):
        plan_move(top, {f"{top}/mine.txt": f"{top}/lib/demo/mine.txt"})
    with pytest.raises(gr.GreenroomError, match="sample:demo"):
        file_operations.duplicate(f"{top}/lib/demo/art", f"{top}/lib/demo")
    assert file_operations.duplicate(f"{top}/lib/demo/art", top) == f"{top}/art"
