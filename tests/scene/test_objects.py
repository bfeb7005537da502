"""Names, hierarchy and lifetime."""

import unicodedata

import pytest

import greenroom as gr
from greenroom.editor.model.history import History


@pytest.fixture
def scene():
    return gr.Scene()


def names(objects):
    return [obj.name for obj in objects]


def test_an_actor_finds_all_below_it_but_not_inside_another_actor(scene):
    enemies = [scene.create_actor(f"Enemy {number}") for number in range(2)]
    hands = [enemy.create("Arm").create("Hand") for enemy in enemies]
    assert [enemy.find("Hand") for enemy in enemies] == hands
    assert scene.find("Hand") is None
    assert "Enemy 1" in scene
    assert hands[0].actor is enemies[0]
    assert enemies[0].actor is scene.root


def test_a_missing_name_offers_the_near_ones(scene):
    scene.create_actor("Sun").create("Earth")
    with pytest.raises(KeyError, match="Did you mean 'Earth'"):
        scene["Sun"]["earht"]
    with pytest.raises(gr.GreenroomError, match="inside the Actor 'Sun'"):
        scene["Earth"]


def test_names_are_compared_in_nfc(scene):
    obj = scene.create("café 나무")
    decomposed = unicodedata.normalize("NFD", obj.name)
    assert scene.find(decomposed) is obj
    with pytest.raises(ValueError, match="already"):
        scene.create(decomposed)


def test_a_name_left_out_is_made_unique(scene):
    made = [scene.create() for _ in range(50)] + [scene.create("Tree")]
    made += [made[-1].clone() for _ in range(3)]
    assert len(set(names(made))) == len(made)


def test_moving_between_actors_moves_the_names(scene):
    left, right = scene.create_actor("Left"), scene.create_actor("Right")
    sword = left.create("Sword")
    gem = sword.create("Gem")
    right.add_child(sword)
    assert (left.find("Gem"), right.find("Gem"), gem.actor) == (None, gem, right)


def test_children_keep_the_order_asked_for(scene):
    a, _, c = (scene.create(name) for name in "abc")
    scene.root.add_child(c, index=0)
    scene.root.add_child(a, index=2)
    assert names(scene.root.children) == ["c", "b", "a"]


def flat_parent(scene):
    scene["B"].scale = (1, 0, 1)
    return lambda: scene["B"].add_child(scene["A"])


def clashing_move(scene):
    scene.create_actor("Other").create("Child")
    return lambda: scene["Other"].add_child(scene["A"])


REFUSED = {
    "already": lambda scene: lambda: scene.create("A"),
    "has an object named 'B'|already": lambda scene: lambda: setattr(scene["A"], "name", "B"),
    "'Child'": clashing_move,
    "cycle": lambda scene: lambda: scene["Child"].add_child(scene["A"]),
    "finite": lambda scene: lambda: setattr(scene["A"], "position", (0, float("nan"), 0)),
    "finite number": lambda scene: lambda: setattr(scene["A"].rotation, "y", float("inf")),
    "only one of each": lambda scene: lambda: scene["A"].add(gr.Camera()),
    "zero scale": flat_parent,
    "empty": lambda scene: lambda: scene.create(""),
    "root": lambda scene: scene.root.destroy,
    "another scene": lambda scene: lambda: scene["A"].add_child(gr.Scene().create()),
    "at most 179": lambda scene: lambda: setattr(scene["A"].get(gr.Camera), "fov", 200),
    "Did you mean 'position'": lambda scene: lambda: scene.create("New", positon=(0, 0, 0)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refused_edit_says_why_and_changes_nothing(scene, message, tmp_path):
    scene.create("A", gr.Camera()).create("Child")
    scene.create("B")
    edit = REFUSED[message](scene)
    scene.save(tmp_path / "before.scene.json")
    with pytest.raises(gr.GreenroomError, match=message):
        edit()
    scene.save(tmp_path / "after.scene.json")
    assert (tmp_path / "before.scene.json").read_bytes() == (tmp_path / "after.scene.json").read_bytes()


def test_a_destroyed_handle_tells_only_alive_id_and_name(scene):
    parent = scene.create("Parent")
    child, identity = parent.create("Child"), parent.id
    parent.destroy()
    assert (parent.alive, parent.id, parent.name, child.alive) == (False, identity, "Parent", False)
    assert scene.find("Child") is None
    for use in (lambda: child.position, lambda: child.parent, lambda: parent.create(), lambda: child.get(gr.Camera)):
        with pytest.raises(gr.GreenroomError, match="destroyed"):
            use()


class Follow(gr.Script):
    inner: gr.GameObject | None = None
    outer: gr.GameObject | None = None


def test_a_clone_refers_to_its_own_child_and_to_the_same_outside_object(scene):
    outside, original = scene.create("Outside"), scene.create_actor("Original")
    original.add(Follow(inner=original.create("Child"), outer=outside))
    copy = original.clone()
    assert copy.get(Follow).inner is copy["Child"]
    assert copy.get(Follow).outer is outside
    assert copy["Child"].id != original["Child"].id


def test_undoing_deletions_restores_the_order(scene, tmp_path):
    children = [scene.create() for _ in range(6)]
    scene.save(tmp_path / "a.scene.json")
    first, history = scene.path.read_bytes(), History(scene._graph)
    for index in (3, 0, 1):
        with history.step("Delete"):
            children[index].destroy()
    for _ in range(3):
        history.undo()
    scene.save()
    assert scene.path.read_bytes() == first


def test_redo_brings_an_object_back_with_its_first_id(scene):
    history = History(scene._graph)
    with history.step("Create"):
        identity = scene.create("One").id
    with history.step("Duplicate"):
        copy = scene["One"].clone()
    with history.step("Delete"):
        copy.destroy()
    for _ in range(3):
        history.undo()
    assert not scene.root.children
    for _ in range(3):
        history.redo()
    assert [obj.id for obj in scene.walk()] == [identity]


def test_a_chain_100_000_deep_builds_saves_loads_clones_and_is_destroyed(scene, tmp_path):
    depth = 100_000
    tip = scene.create_actor("Chain")
    for number in range(depth):
        tip = tip.create(str(number), position=(1, 0, 0))
    assert tip.world_position.x == depth
    scene.save(tmp_path / "chain.scene.json")
    loaded = gr.Scene.load(scene.path)
    copy = loaded["Chain"].clone(rotation=(0, 0, 90))
    assert tuple(copy[tip.name].world_position) == pytest.approx((0, depth, 0), abs=1e-6)
    loaded["Chain"].destroy()
    copy.destroy()
    assert loaded.stats().objects == 0
