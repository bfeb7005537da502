"""`properties` reads, edits, poses and restores an object's own fields and a component's in the same way."""

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.scene import properties
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET

VALUES = [
    (OBJECT, "name", "Globe"),
    (OBJECT, "active", False),
    (OBJECT, "tags", ("lit", "warm")),
    (OBJECT, "position", (1.0, 2.5, -3.0)),
    (OBJECT, "rotation", (10.0, 400.0, 0.0)),
    (OBJECT, "scale", (2.0, 1.0, -1.0)),
    (OBJECT, "shear", (0.25, 0.0, 0.0)),
    ("Light3D", "intensity", 9.0),
    ("Light3D", "color", (1.0, 0.5, 0.0)),
    ("Light3D", "kind", "spot"),
    ("Light3D", "enabled", False),
]
every_field = pytest.mark.parametrize(("key", "name", "value"), VALUES, ids=[name for _, name, _ in VALUES])


@pytest.fixture(params=["plain", "in an instance"])
def bulb(request, tmp_path):
    """In a saved scene."""
    scene = gr.Scene()
    bulb = scene.create("Bulb", gr.Light3D(kind="point", intensity=5), position=(0, 2, 0))
    scene.save(tmp_path / "lamp.scene.json")
    if request.param == "plain":
        return bulb
    street = gr.Scene()
    lamp = street.instantiate(scene.path)
    street.save(tmp_path / "street.scene.json")
    return lamp["Bulb"]


def content(scene):
    return engine_of(scene).to_bytes(scene.path.as_posix())


def test_the_cases_cover_each_of_an_objects_own_fields():
    assert {name for key, name, _ in VALUES if key == OBJECT} == set(OWN_FIELDS)


@every_field
def test_an_edit_is_saved_and_undone(bulb, key, name, value):
    document, old, before = Document(bulb.scene), properties.read(bulb, key, name), content(bulb.scene)
    with document.history.step("Edit"):
        properties.edit(bulb, key, name, value)
    assert properties.read(bulb, key, name) == value != old
    assert prefabs.is_overridden(bulb, key, name) == (prefabs.instance_of(bulb) is not None)
    document.save()
    assert properties.read(engine_of(gr.Scene.load(bulb.scene.path)).graph.objects[bulb.id], key, name) == value
    document.undo()
    assert properties.read(bulb, key, name) == old
    assert content(bulb.scene) == before


@every_field
def test_a_pose_is_no_edit_and_restoring_it_leaves_no_trace(bulb, key, name, value):
    document, authored, before = Document(bulb.scene), properties.authored(bulb, key, name), content(bulb.scene)
    with document.history.step("Preview"):
        properties.pose(bulb, key, name, value)
    assert properties.read(bulb, key, name) == value
    assert not document.unsaved and not prefabs.is_overridden(bulb)
    properties.restore(bulb, key, name, authored)
    assert properties.authored(bulb, key, name) == authored
    assert content(bulb.scene) == before


def test_the_public_members_show_a_pose(bulb):
    properties.pose(bulb, OBJECT, "position", (4.0, 5.0, 6.0))
    properties.pose(bulb, "Light3D", "intensity", 7.0)
    assert (bulb.world_position, bulb.get(gr.Light3D).intensity) == ((4, 5, 6), 7)


def test_a_pose_over_an_override_does_not_replace_it(bulb):
    bulb.position = (1, 1, 1)
    authored = properties.authored(bulb, OBJECT, "position")
    properties.pose(bulb, OBJECT, "position", (9.0, 9.0, 9.0))
    properties.restore(bulb, OBJECT, "position", authored)
    bulb.scene.save()
    assert engine_of(gr.Scene.load(bulb.scene.path)).graph.objects[bulb.id].position == (1, 1, 1)


@pytest.mark.parametrize(("key", "name"), [(OBJECT, "position"), ("Light3D", "intensity")])
def test_unset_gives_the_declared_default(bulb, key, name):
    default = properties.declaration(bulb, key, name).default
    assert properties.read(bulb, key, name) != default
    properties.edit(bulb, key, name, UNSET)
    assert properties.read(bulb, key, name) == default


def test_it_says_what_an_object_has(bulb):
    assert [properties.exists(bulb, key) for key in (OBJECT, "Light3D", "Camera")] == [True, True, False]
    with pytest.raises(AttributeError, match="intensity"):
        properties.declaration(bulb, "Light3D", "intensty")


def field_type(key, name):
    return properties.declaration(gr.Scene().create(None, gr.Light3D(), gr.Decal()), key, name).field_type


@pytest.mark.parametrize(
    ("key", "name", "start", "end", "share", "between"),
    [
        (OBJECT, "position", (0, 2, 4), (4, 2, 0), 0.25, (1, 2, 3)),
        (OBJECT, "position", (0, 0, 0), (4, 0, 0), 1.5, (6, 0, 0)),
        (OBJECT, "rotation", (0, 0, 0), (0, 720, 0), 0.75, (0, 540, 0)),
        (OBJECT, "active", True, False, 0.99, True),
        (OBJECT, "active", True, False, 1, False),
        ("Light3D", "intensity", 2, 10, 0.25, 4),
        ("Light3D", "intensity", 10, 2, 1.5, 0),
        ("Decal", "color", (1, 0, 0, 1), (0, 0, 1, 1), 0.25, (0.75, 0, 0.25, 1)),
        ("Decal", "color", (1, 0, 0, 1), (0, 0, 1, 1), 1.5, (0, 0, 1, 1)),
        ("Light3D", "kind", "point", "spot", 0.99, "point"),
        ("Light3D", "kind", "point", "spot", 1, "spot"),
        ("Decal", "order", 0, 10, 0.26, 3),
    ],
)
def test_a_field_type_interpolates_within_its_range(key, name, start, end, share, between):
    assert field_type(key, name).interpolate(start, end, share) == between


def test_a_quaternion_is_reached_by_the_shorter_arc(bulb):
    end = glm.angleAxis(glm.radians(270.0), glm.dvec3(0, 1, 0))
    halfway = field_type(OBJECT, "rotation").interpolate((0.0, 0.0, 0.0), (end.x, end.y, end.z, end.w), 0.5)
    properties.pose(bulb, OBJECT, "rotation", halfway)
    assert tuple(bulb.rotation) == pytest.approx((0, -45, 0), abs=1e-4)
