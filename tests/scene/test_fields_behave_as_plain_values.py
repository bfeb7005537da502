import copy
import heapq
import random
from typing import ClassVar

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.document import Document
from support.projects import write_scene, write_scripts


class Bag(gr.Script):
    due: list[float] = [3.0, 5.0, 4.0]  # noqa: RUF012
    grid: list[list[int]] = [[1, 2], [3, 4]]  # noqa: RUF012
    counts: dict[str, int] = {"gold": 1}  # noqa: RUF012
    points: list[glm.dvec3] = [(1, 0, 0), (2, 0, 0)]  # noqa: RUF012
    seen: set[str] = set()  # noqa: RUF012
    shared: ClassVar[list[str]] = []


class Plain:
    def __init__(self):
        self.due, self.grid, self.counts = [3.0, 5.0, 4.0], [[1, 2], [3, 4]], {"gold": 1}
        self.points = [glm.dvec3(1, 0, 0), glm.dvec3(2, 0, 0)]


@pytest.mark.parametrize(
    "habit",
    [
        "copy.copy(a.due).append(1.0)",
        "copy.deepcopy(a.grid)[0].append(9)",
        "heapq.heappush(a.due, 1.0)",
        "a.due.append(heapq.heappop(a.due) + 10)",
        "random.Random(1).shuffle(a.due)",
        "a.due.sort(); a.due.reverse()",
        "a.due += [a.due.pop(0)]",
        "a.due[0], a.due[2] = a.due[2], a.due[0]",
        "a.grid[0], a.grid[1] = a.grid[1], a.grid[0]",
        "a.grid.pop(0).append(7)",
        "row = a.grid[1]; del a.grid[0]; row.append(5)",
        "a.points[0], a.points[1] = a.points[1], a.points[0]",
        "last = a.points.pop(0); last.x = 8",
        "a.points[1].y = 4",
        "a.counts['gold'] += 2; a.counts.setdefault('keys', 3); a.counts.pop('none', 0)",
        "a.counts.copy().clear(); a.counts |= {'gems': 2}",
    ],
)
def test_a_habit_gives_what_it_gives_on_plain_values_or_raises(habit):
    bag, plain = gr.Scene().create("A").add(Bag()), Plain()
    names = {"copy": copy, "heapq": heapq, "random": random}
    try:
        exec(habit, names | {"a": bag})
    except TypeError:
        assert "heap" in habit, "only C code that needs a real list may refuse"
    else:
        exec(habit, names | {"a": plain})
    assert {name: getattr(bag, name) for name in vars(plain)} == vars(plain)


def test_defaults_belong_to_each_instance_unless_they_are_class_variables():
    first, second = Bag(), Bag()
    first.counts["gold"], first.grid[0][0] = 9, 9
    first.seen.add("x")
    assert (second.counts, second.grid, second.seen) == ({"gold": 1}, [[1, 2], [3, 4]], set())
    assert first.shared is second.shared


def test_dicts_and_nested_lists_are_checked_undone_and_saved(tmp_path):
    write_scripts(tmp_path, bag="class Bag(gr.Script):\n  counts: dict[str, list[int]] = {}")
    scene = gr.Scene.load(write_scene(tmp_path / "a.scene.json", A={"bag.py:Bag": {}}))
    scene.step()
    document, bag = Document(scene), scene["A"].components[0]
    # Keys that a scene file gives a meaning of its own.
    with document.history.step("Fill"):
        bag.counts["asset"], bag.counts["object"] = [1], [2]
        bag.counts["asset"].append(3)
    with pytest.raises(TypeError):
        bag.counts["asset"].append("four")
    scene.save()
    again = gr.Scene.load(scene.path)
    again.step()
    assert again["A"].components[0].counts == {"asset": [1, 3], "object": [2]}
    document.history.undo()
    assert bag.counts == {}


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent_or_refused(copier):
    scene = gr.Scene()
    lamp = scene.create("Lamp").add(gr.Light3D(intensity=2))
    twin = copier(lamp)
    twin.intensity = 7
    assert lamp.intensity == 2 and scene.create("Twin", twin).get(gr.Light3D).intensity == 7
    copier(scene)["Lamp"].get(gr.Light3D).intensity = 9
    assert lamp.intensity == 2
    with pytest.raises(TypeError):
        copier(lamp.object)


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("def start(self): yield 1", "start"),
        ("async def update(self, dt): 0", "async"),
        ("def Update(self, dt): 0", "update"),
        ("async def on_event(self, name, sender): 0", "async"),
        ("def OnWidget(self, what, widget): 0", "on_widget"),
    ],
)
def test_a_hook_that_would_never_run_is_an_error(tmp_path, method, said):
    write_scripts(tmp_path, door=f"class Door(gr.Script):\n  {method}")
    with pytest.raises(gr.GreenroomError, match=said):
        gr.Scene.load(write_scene(tmp_path / "a.scene.json", A={"door.py:Door": {}})).step()


def test_a_scene_has_no_room_for_a_misspelt_attribute():
    with pytest.raises(AttributeError, match="time_scale"):
        gr.Scene().timescale = 2


def test_a_renamed_field_and_a_lost_object_are_problems_before_any_script_runs(tmp_path, cli):
    write_scripts(tmp_path, foo="open(__file__ + '.ran', 'w')\nclass Foo(gr.Script):\n  velocity: float = 1")
    fields = {"foo.py:Foo": {"speed": 3, "velocity": 2}, "Decal": {"only_on": {"object": "abc"}}}
    checked = cli("check", write_scene(tmp_path / "a.scene.json", A=fields))
    assert checked.code == 1 and "speed" in checked.out + checked.err and "only_on" in checked.out + checked.err
    assert not list(tmp_path.glob("*.ran"))
