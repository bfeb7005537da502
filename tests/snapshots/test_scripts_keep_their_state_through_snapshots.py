import copy
import pickle
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.snapshots import snapshot as snapshots
from support.projects import write_scene, write_scripts


class Holder(gr.Script):
    health: int = 5
    route: list[glm.dvec3] = gr.field([])
    friends: list[gr.GameObject] = gr.field([])


@dataclass(frozen=True)
class Cell:
    x: int
    notes: tuple = ()


@dataclass(slots=True)
class Item:
    count: int


def in_place(scene, change):
    saved = scene.snapshot()
    change(scene)
    scene.restore(saved)
    return scene


def by_copy(scene, change):
    made = scene.copy()
    change(scene)
    return made


def by_pickle(scene, change):
    data = pickle.dumps(scene)
    change(scene)
    return pickle.loads(data)


every_way = pytest.mark.parametrize("carried", [in_place, by_copy, by_pickle])


def hero(scene):
    return scene["Hero"].get(Holder)


@pytest.fixture
def scene():
    made = gr.Scene()
    made.create("Hero", Holder())
    return made


def bump(value, key=0):
    value[key] += 1


VALUES = {
    "list": (lambda: [1, [2]], lambda it: it[1].append(3), list),
    "dict": (lambda: {Cell(1): [1]}, lambda it: it[Cell(1)].clear(), dict),
    "set": (lambda: {1, 2}, set.pop, set),
    "deque": (lambda: deque([1], 2), lambda it: it.extend([2, 3]), repr),
    "defaultdict": (lambda: defaultdict(int, a=1), lambda it: bump(it, "b"), repr),
    "ordered": (lambda: OrderedDict(a=1, b=2), lambda it: it.move_to_end("a"), repr),
    "counter": (lambda: Counter("aab"), lambda it: it.update("b"), repr),
    "bytes": (lambda: bytearray(3), bump, bytes),
    "array": (lambda: np.arange(6.0).reshape(2, 3).T.copy("F"), bump, repr),
    "view": (lambda: np.arange(6.0)[::-2], bump, repr),
    "vector": (lambda: glm.dvec3(1, 2, 3), bump, repr),
    "matrix": (lambda: glm.mat4(2), lambda it: bump(it[1]), repr),
    "slots": (lambda: Item(1), lambda it: setattr(it, "count", 2), repr),
    "namespace": (lambda: SimpleNamespace(a=1), lambda it: setattr(it, "b", 2), repr),
    "frozen": (lambda: Cell(1, ([],)), lambda it: it.notes[0].append(1), repr),
    "partial": (lambda: partial(sum, [1]), lambda it: it.args[0].append(1), lambda it: it()),
    "generator of numbers": (lambda: np.random.default_rng(1), lambda it: it.random(), lambda it: it.random()),
    "iterator": (lambda: iter([1, 2, 3]), next, list),
    "picture": (lambda: PIL.Image.new("L", (1, 1)), lambda it: it.putpixel((0, 0), 9), lambda it: it.tobytes()),
}


@every_way
@pytest.mark.parametrize("kind", VALUES)
def test_an_attribute_of_any_ordinary_kind(scene, carried, kind):
    make, change, read = VALUES[kind]
    hero(scene).thing = scene.state["alias"] = make()
    changed = make()
    change(changed)
    assert read(changed) != read(make())
    result = carried(scene, lambda it: change(hero(it).thing))
    assert hero(result).thing is result.state["alias"] or kind == "view"
    assert read(hero(result).thing) == read(make())


@every_way
def test_closures_and_bound_values_follow_their_own_scene(scene, carried):
    script, calls = hero(scene), 0

    def tick():
        nonlocal calls
        calls += 1
        script.health = calls

    script.every(1, tick)
    script.route.append((1, 2, 3))
    script.friends.append(scene.create("Friend"))
    script.kept = script.route, script.object.position, scene.batch([script.object])
    scene.step(1)
    result = carried(scene, lambda it: (it.step(1), it.step(1), it["Friend"].destroy()))
    result.step(1)
    assert hero(result).health == 2
    route, position, batch = hero(result).kept
    route[0].x, position.y = 7, 4
    assert hero(result).route == [(7, 2, 3)] and hero(result).friends == [result["Friend"]]
    assert batch.position.tolist() == [[0, 4, 0]]
    assert result is scene or (script.health, script.route[0].x, script.object.position.y) == (3, 1, 0)


@pytest.mark.parametrize("pickled", [False, True])
def test_handles_stay_valid(scene, pickled):
    script, keys, state, chance = hero(scene), scene.input, scene.state, scene.random
    doomed = scene.create("Doomed", lamp := gr.Light3D())
    keys.press("a")
    scene.step()
    saved = pickle.loads(pickle.dumps(scene.snapshot())) if pickled else scene.snapshot()
    script.health, script.late, state["score"] = 1, True, 9
    doomed.destroy()
    newcomer, camera = scene.create("Newcomer"), script.object.add(gr.Camera())
    keys.release("a")
    scene.step()
    scene.restore(saved)
    assert hero(scene) is script and script.health == 5 and not hasattr(script, "late")
    assert (scene.input, scene.random) == (keys, chance) and scene.state is state and not state and keys.held("a")
    assert pickled or (scene["Doomed"] is doomed and doomed.get(gr.Light3D) is lamp)
    assert not newcomer.alive and "Newcomer" not in scene
    with pytest.raises(gr.GreenroomError, match="destroyed"):
        _ = newcomer.position
    assert scene["Doomed"].add(camera).object.name == "Doomed"


def test_deepcopy_maps_the_handles_that_follow_the_scene(scene):
    twin, obj, script = copy.deepcopy((scene, scene["Hero"], hero(scene)))
    assert obj is twin["Hero"] and script is hero(twin) and obj is not scene["Hero"]


def test_a_long_row_of_siblings_is_pickled_without_recursion():
    scene = gr.Scene()
    for _ in range(5000):
        scene.create()
    assert len(pickle.loads(pickle.dumps(scene)).root.children) == 5000


GAME = """
import enum
import greenroom as gr
from typing import TypeVar

T = TypeVar("T")
ticks = 0

class Mood(enum.Enum):
    CALM, WILD = 1, 2

class Best:
    score = 0

class Game(gr.Script):
    def start(self):
        self.mood = Mood.CALM
        self.every(1, lambda: self.note())

    def note(self):
        global ticks
        ticks += 1
        Best.score += STEP
        self.scene.state["seen"] = ticks, Best.score, self.mood is Mood.CALM
        if ticks == 2:
            import late
            late.count += 1
            self.scene.state["late"] = late.count

STEP = 10
"""


@pytest.fixture
def game(tmp_path):
    write_scripts(tmp_path, game=GAME, late="count = 0")
    return gr.Scene.load(write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}}))


@every_way
def test_globals_and_class_attributes_of_script_files(game, carried):
    game.step(1)
    result = carried(game, lambda it: (it.step(1), it.step(1)))
    result.step(1)
    assert result.state == {"seen": (2, 20, True), "late": 1}


def test_a_copy_runs_the_code_that_the_original_loaded(game, tmp_path):
    game.step(1)
    (tmp_path / "game.py").write_text("raise SystemExit")
    twin = game.copy()
    twin.step(1)
    assert twin.state["seen"] == (2, 20, True)


def test_a_restore_keeps_code_that_was_reloaded_since(game, tmp_path):
    game.step(1)
    saved = game.snapshot()
    (tmp_path / "game.py").write_text(GAME.replace('"seen"', '"new"'))
    engine_of(game).simulation.reload_scripts([str(tmp_path / "game.py")])
    game.restore(saved)
    game.step(1)
    assert "new" in game.state


def test_a_pickle_whose_script_is_gone_changes_nothing(game, scene, tmp_path):
    game.step(1)
    data = pickle.dumps(game.snapshot())
    (tmp_path / "game.py").write_text("")
    with pytest.raises(gr.ScriptError, match=r"cannot be restored.*game.py no longer has"):
        scene.restore(pickle.loads(data))
    assert scene.path is None and hero(scene).health == 5


def test_copying_and_pickling_run_no_script(tmp_path):
    write_scripts(tmp_path, game="raise SystemExit")
    scene = gr.Scene.load(write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}}))
    assert "Game" in pickle.loads(pickle.dumps(scene.copy()))


def test_a_snapshot_outlasts_a_level_switch_as_state_does(game, tmp_path):
    gr.Scene().save(tmp_path / "next.scene.json")
    game.step(1)
    saved, obj = game.snapshot(), game["Game"]
    game.switch_level("next.scene.json")
    assert game.state["seen"] == (1, 10, True) and "Game" not in game
    game.restore(saved)
    game.step(1)
    assert game["Game"] is obj and game.path.name == "game.scene.json" and game.state["seen"] == (2, 20, True)
    assert gr.Scene.load(game.path).state == {}


def test_a_prefab_that_changed_since_is_followed(scene, tmp_path):
    prefab = gr.Scene()
    part = prefab.create("Part")
    prefab.save(path := tmp_path / "prefab.scene.json")
    first = scene.instantiate(path)
    saved = scene.snapshot()
    part.position.x = 3
    prefab.save()
    scene.instantiate(path)
    scene.restore(saved)
    assert first["Part"].position.x == 3 and len(scene.root.children) == 2


class Respawn(gr.Script):
    __transient__ = ("deaths",)
    deaths = 0

    def update(self, dt):
        self.object.position.x += self.scene.input.held("d")
        if self.scene.input.pressed("s"):
            self.checkpoint = self.scene.snapshot()
        if self.scene.input.pressed("r"):
            self.deaths += 1
            self.scene.restore(self.checkpoint)


def test_a_script_keeps_a_checkpoint_and_returns_to_it():
    scene = gr.Scene()
    obj = scene.create("Runner", script := Respawn())
    scene.input.press("d")
    scene.input.tap("s")
    scene.step()
    scene.step()
    scene.input.release("d")
    for _ in range(2):
        scene.input.tap("r")
        scene.step()
        scene.step()
        assert obj.position.x == 1, "The key that was held at the checkpoint has been let go since."
    assert script.deaths == 2 and engine_of(scene).simulation.steps == 6
    twin = pickle.loads(pickle.dumps(scene))
    twin["Runner"].position.x = 50
    twin.input.tap("r")
    twin.step()
    assert twin["Runner"].position.x == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [(gr.Scene.copy, "in the middle of its step"), (lambda it: pickle.dumps(it.snapshot()), "in a later step")],
)
def test_what_cannot_happen_inside_a_step_says_so(scene, call, message):
    hero(scene).after(0, lambda: call(scene))
    with pytest.raises(gr.ScriptError, match=message):
        scene.step()


class Logs(gr.Action):
    def start(self):
        self.lock = threading.Lock()


def refusals():
    def attribute(value):
        return lambda scene: setattr(hero(scene), "thing", {"deep": [value(scene)]})

    def timer(scene):
        lock = threading.Lock()
        hero(scene).after(1, lambda: lock.acquire())

    def action(scene):
        scene["Hero"].add(gr.Actions(classes=[Logs]))
        scene.step()

    yield attribute(lambda _: (each for each in "ab")), r"Holder.thing on 'Hero' holds a generator.*__transient__"
    yield attribute(lambda _: gr.Scene().create("Far")), r"Holder.thing on 'Hero' holds 'Far' of another scene"
    yield lambda scene: scene.state.update(guard=threading.Lock()), r"scene.state\['guard'\] holds a lock"
    yield timer, r"A timer of Holder on 'Hero' holds a lock"
    yield action, r"Logs.lock on 'Hero' holds a lock"


@pytest.mark.parametrize(("spoil", "message"), list(refusals()))
@pytest.mark.parametrize("capture", [gr.Scene.snapshot, copy.deepcopy, pickle.dumps])
def test_what_cannot_be_captured_is_named(scene, spoil, message, capture):
    spoil(scene)
    with pytest.raises(gr.GreenroomError, match=message):
        capture(scene)


def test_a_global_that_cannot_be_captured_is_named_and_can_be_left_out(tmp_path):
    source = "import greenroom as gr, threading\nguard = threading.Lock()\nclass Game(gr.Script): pass\n"
    write_scripts(tmp_path, game=source)
    path = write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}})
    with pytest.raises(gr.GreenroomError, match=r"The global guard in game.py holds a lock"):
        gr.Scene.load(path).snapshot()
    write_scripts(tmp_path, game=source + "__transient__ = ('guard')")
    assert gr.Scene.load(path).snapshot().time == 0


def test_a_pickle_of_another_version_is_refused(scene, monkeypatch):
    data = pickle.dumps(scene)
    monkeypatch.setattr(snapshots, "_MADE_BY", "Greenroom 9 on Python 4.0")
    with pytest.raises(gr.GreenroomError, match=r"pickled by Greenroom 0.*this is Greenroom 9"):
        pickle.loads(data)


def test_a_scene_in_the_editor_is_not_restored_behind_its_history():
    scene = Document.new().scene
    with pytest.raises(gr.GreenroomError, match="Use Undo"):
        scene.restore(scene.snapshot())


@every_way
def test_iterators_over_a_list_go_on_from_their_place(scene, carried):
    script, stops = hero(scene), list("abcd")
    script.stops, script.walks = stops, [iter(stops), reversed(stops), cycle(stops), enumerate(stops)]
    assert [(next(each), next(each))[1] for each in script.walks] == ["b", "c", "b", (1, "b")]
    result = hero(carried(scene, lambda it: hero(it).stops.clear()))
    assert [next(each) for each in result.walks] == ["c", "b", "c", (2, "c")]
    assert result.stops == list("abcd")


DECORATED = """
import functools
import greenroom as gr

def counted(function):
    calls = 0
    @functools.wraps(function)
    def wrapper(*arguments):
        nonlocal calls
        calls += 1
        return function(*arguments) + calls
    return wrapper

@counted
def damage(): return 100

@functools.cache
def square(x): return x * x

class Game(gr.Script):
    @counted
    def fire(self): return 200

    @classmethod
    def name(cls): return cls.__name__

    def start(self):
        self.kept = damage, square, self.name

    def update(self, dt):
        self.scene.state["seen"] = self.kept[0](), damage(), self.fire(), self.kept[1](3), self.kept[2]()
"""


@every_way
def test_decorated_functions_keep_their_variables(tmp_path, carried):
    write_scripts(tmp_path, game=DECORATED)
    game = gr.Scene.load(write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}}))
    game.step()
    result = carried(game, lambda it: it.step())
    result.step()
    assert result.state["seen"] == (103, 104, 202, 9, "Game")


MODES = """
import dataclasses, enum
import greenroom as gr

class Mode(enum.Enum):
    IDLE = 1
    RUN = 2

@dataclasses.dataclass(slots=True)
class Brain:
    mode: Mode

class Game(gr.Script):
    def start(self):
        self.mode, self.brain, self.speeds = Mode.RUN, Brain(Mode.RUN), {Mode.RUN: 3}
        self.scene.state["log"] = [(0, Mode.RUN)]

    def update(self, dt):
        held = self.mode, self.brain.mode, *self.speeds, self.scene.state["log"][0][1]
        self.scene.state["same"] = [each is Mode.RUN for each in held]
"""


def test_enum_members_follow_a_reload_and_a_restore_from_before_it(tmp_path):
    write_scripts(tmp_path, game=MODES)
    game = gr.Scene.load(write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}}))
    game.step()
    saved = game.snapshot()
    write_scripts(tmp_path, game=MODES.replace("RUN = 2", "RUN = 20"))
    assert engine_of(game).simulation.reload_scripts([str(tmp_path / "game.py")])
    for _ in range(2):
        game.step()
        assert game.state["same"] == [True] * 4
        game.restore(saved)


def test_a_save_that_was_deleted_stays_gone_when_a_script_goes_back_in_time(tmp_path):
    (scene := gr.Scene()).save(tmp_path / "main.scene.json")
    scene.save_game()
    before, script = scene.snapshot(), scene.root.add(Holder())
    scene.delete_save()
    script.after(0, lambda: scene.restore(before))
    scene.step()
    assert scene.root.get(Holder) is None
    assert "has_save" not in scene.state
