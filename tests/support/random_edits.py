"""Seeded random edits through the public API, over every registered component."""

import numpy as np
from pyglm import glm

import greenroom as gr
from greenroom.features.animation.actions import ActionType
from greenroom.features.reactions.rows import RowsType
from greenroom.features.scatter import copies
from greenroom.features.scatter.fields import ByName
from greenroom.features.splines.points import PointsType
from greenroom.features.sprites.sprite import RegionType
from greenroom.features.tilemap.animations import AnimationsType
from greenroom.features.tilemap.terrain_field import TerrainsType
from greenroom.features.timeline.easing import EASES
from greenroom.features.timeline.tracks import TracksType
from greenroom.scene import field_types, keyframe_types
from greenroom.scene.component_state import class_info
from greenroom.scene.grid_type import GridType, PointSetType
from greenroom.scene.registry import BUILT_IN

WORDS = ["Cube", "Lamp", "나무", "é", "a##b", "100%", 'say "hi"', "two\nlines", "Cube 2", "x/y"]


class Everything(gr.Script):
    """A script with a field of every kind that users can declare."""

    count: int = 3
    speed: float = gr.field(1.0, min=0)
    title: str = ""
    offset: glm.dvec3 = (0, 1, 0)
    tint: gr.Color = "#ff8000"
    picture: gr.Asset = ""
    limit: float | None = None
    target: gr.GameObject | None = None
    friends: list[gr.GameObject] = gr.field([])
    path: list[glm.dvec2] = gr.field([])


def number(rng, limits):
    low = -5 if limits.min is None else limits.min
    return rng.uniform(low, max(low, 0) + 5 if limits.max is None else limits.max)


def grid(rng, kind, objects):
    shape = kind.layout.shape(rng.randrange(4), 3)
    return kind.blank.written(rng.choice([0, 62]), rng.randrange(3), np.full(shape, rng.randrange(4)))


def points(rng, kind, objects):
    places = np.reshape([vector(rng, 20) for _ in range(rng.randrange(4))], (-1, 3))
    return kind.blank.added(*copies.encoded(places, copies.item_id(WORDS[0]), np.eye(4)[3], 1, np.ones(3)))


def by_name(rng, kind, objects):
    return {name: value_for(rng, kind.item, objects) for name in WORDS[: rng.randrange(3)]}


def keys(rng, kind, objects):
    key = kind.item
    count = rng.randint(kind.least, 4)
    return [(value_for(rng, key.time, objects), value_for(rng, key.value, objects)) for _ in range(count)]


def tracks(rng, kind, objects):
    """They share few addresses and times, so that two edits often meet in one track or one key."""
    made = {}
    for _ in range(rng.randrange(4) if objects else 0):
        address = rng.choice(WORDS[:2]), rng.choice(objects), rng.choice(["position.x", "Light3D.range"])
        keys = [(time, rng.randint(1, 2), rng.choice(EASES[:3])) for time in rng.sample(range(3), rng.randint(1, 3))]
        made[address] = gr.Track(*address, keys)
    return list(made.values())


def reaction(rng, objects):
    target = rng.choice([None, *objects])
    whens = ["start", {"type": "enter", "object": target, "tag": rng.choice(WORDS)}, {"type": "timer", "seconds": 2}]
    dos = [
        {"type": "count", "name": rng.choice(WORDS)},
        {"type": "set", "target": target, "field": "position", "value": vector(rng, 3)},
        {"type": "spawn", "prefab": "../a b/coin.scene.json", "at": "other"},
    ]
    return {"when": rng.choice(whens), "do": rng.sample(dos, rng.randrange(3)), "once": rng.random() < 0.5}


VALUES = {
    RowsType: lambda rng, kind, objects: [reaction(rng, objects) for _ in range(rng.randrange(3))],
    TracksType: tracks,
    **dict.fromkeys([keyframe_types.KeysType, keyframe_types.GradientType, keyframe_types.CurveType], keys),
    GridType: grid,
    PointSetType: points,
    ByName: by_name,
    field_types.DictType: by_name,
    AnimationsType: lambda rng, kind, objects: rng.choice([{}, {"1": [(2, 0.25), (1, 0.5)]}]),
    TerrainsType: lambda rng, kind, objects: rng.choice([{}, {"Grass": {}}]),
    PointsType: lambda rng, kind, objects: [[rng.uniform(-5, 5) for _ in "xyz"] for _ in range(rng.randrange(4))],
    field_types.BoolType: lambda rng, kind, objects: rng.random() < 0.5,
    field_types.NumberType: lambda rng, kind, objects: (round if kind.whole else float)(number(rng, kind.range)),
    field_types.TextType: lambda rng, kind, objects: rng.choice(WORDS),
    field_types.ChoiceType: lambda rng, kind, objects: rng.choice(kind.choices),
    field_types.VectorType: lambda rng, kind, objects: [number(rng, kind.range) for _ in range(kind.size)],
    RegionType: lambda rng, kind, objects: [rng.randrange(64) for _ in range(4)],
    ActionType: lambda rng, kind, objects: rng.choice(["", "hero.py:Idle", "../a b/foe.py:Run"]),
    field_types.ColorType: lambda rng, kind, objects: [rng.random() for _ in range(4)],
    field_types.AssetType: lambda rng, kind, objects: rng.choice(["", "builtin:cone", "art/a b.png", "../m.glb#Leg"]),
    field_types.ReferenceType: lambda rng, kind, objects: rng.choice([None, *objects]),
    field_types.OptionalType: lambda rng, kind, objects: rng.choice([None, value_for(rng, kind.inner, objects)]),
    field_types.ListType: lambda rng, kind, objects: [
        value_for(rng, kind.item, objects) for _ in range(rng.randrange(3))
    ],
}
"""A new kind of field needs a line here, unless it takes what its base class does. A new component needs nothing."""


def value_for(rng, kind, objects):
    return next(VALUES[each] for each in type(kind).__mro__ if each in VALUES)(rng, kind, objects)


def vector(rng, reach):
    return tuple(rng.uniform(-reach, reach) for _ in range(3))


def scale(rng):
    return tuple(rng.choice([1, 1, -1]) * rng.uniform(0.6, 1.6) for _ in range(3))


def quaternion(rng):
    return glm.normalize(glm.dquat(*(rng.gauss(0, 1) for _ in range(4))))


def edit_component(rng, obj, objects):
    cls = rng.choice([*BUILT_IN.values(), Everything])
    component = obj.get(cls)
    if component is None:
        component = obj.add(cls())
    elif rng.random() < 0.3:
        obj.remove(component)
        return
    for field in rng.sample(list(class_info(cls).fields.values()), min(2, len(class_info(cls).fields))):
        setattr(component, field.name, value_for(rng, field.field_type, objects))


def edit_batch(rng, scene, objects):
    batch = scene.batch(rng.sample(objects, min(4, len(objects))))
    field, make = rng.choice(
        [
            ("position", lambda: vector(rng, 3)),
            ("rotation", lambda: vector(rng, 400)),
            ("scale", lambda: scale(rng)),
            ("quaternion", lambda: [rng.gauss(0, 1) for _ in range(4)]),
        ]
    )
    setattr(batch, field.replace("quaternion", "quaternion_xyzw"), np.array([make() for _ in range(len(batch))]))


def random_edit(rng, scene, sources=()):
    """Make one edit. It may be one that is refused, and then raises a GreenroomError."""
    objects = [scene.root, *scene.walk()]
    obj, other = rng.choice(objects), rng.choice(objects)
    name = rng.choice([None, None, *WORDS])
    edits = [
        lambda: obj.create(name, position=vector(rng, 3), rotation=vector(rng, 400), scale=scale(rng)),
        lambda: obj.create(name, quaternion=quaternion(rng)),
        lambda: obj.create_actor(name),
        lambda: obj.clone(name) if len(objects) < 60 else obj.destroy(),
        lambda: obj.destroy(),
        lambda: obj.add_child(other, keep_world=rng.random() < 0.7, index=rng.choice([None, 0, 1, -1])),
        lambda: (other.parent or other).add_child(other, index=rng.randrange(3)),
        lambda: setattr(obj, "name", rng.choice(WORDS)),
        lambda: setattr(obj, "active", rng.random() < 0.6),
        lambda: setattr(obj, "tags", rng.sample(WORDS, rng.randrange(3))),
        lambda: setattr(obj, rng.choice(["position", "world_position", "rotation"]), vector(rng, 5)),
        lambda: setattr(obj, rng.choice(["quaternion", "world_quaternion"]), quaternion(rng)),
        lambda: setattr(obj.rotation, rng.choice("xyz"), rng.uniform(-400, 400)),
        lambda: setattr(obj, "scale", scale(rng)),
        lambda: setattr(obj, "shear", rng.choice([(0, 0, 0), vector(rng, 0.5)])),
        lambda: edit_batch(rng, scene, objects),
        *[lambda: edit_component(rng, obj, objects)] * 4,
    ]
    if sources:
        edits += [lambda: obj.instantiate(rng.choice(sources), name, position=vector(rng, 3))] * 2
    rng.choice(edits)()
