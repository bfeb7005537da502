import pytest

import greenroom as gr
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.panel import Viewport
from support.viewport import ViewportDriver


class Guard(gr.Script):
    target: gr.GameObject | None = None
    squad: gr.Actor | None = None
    posts: list[gr.GameObject] = gr.field([])


@pytest.fixture
def guard(ui, tmp_path):
    hut = gr.Scene()
    hut.create("Wall", gr.MeshRenderer())
    hut.save(tmp_path / "hut.scene.json")
    scene = gr.Scene()
    scene.create("Sentry", Guard(), gr.ParticleSystem(), gr.Light3D(), position=(0, 50, 0))
    scene.create("Crate", gr.MeshRenderer(), position=(-2, 0, 0))
    scene.instantiate(tmp_path / "hut.scene.json", name="Hut").position = (2, 0, 0)
    ViewportDriver(ui).load(scene)
    ui.select(scene["Sentry"])
    return scene["Sentry"].get(Guard)


def click_at(ui, *point, **options):
    ui.click(ViewportDriver(ui).at(*point), **options)


def test_a_click_in_the_viewport_sets_the_field_and_not_the_selection(ui, guard):
    ui.press("E")
    tool = ui.editor.service(Bar).tool
    ui.click("Pick target")
    click_at(ui, 0, 2, 0)
    click_at(ui, 2, 0, 0)
    assert guard.target.name == "Hut" and ui.selected == ["Sentry"] and ui.editor.service(Bar).tool is tool
    ui.click("Pick target")
    click_at(ui, 2, 0, 0, keys="Ctrl")
    assert guard.target.name == "Wall"
    ui.press("Ctrl+Z")
    assert guard.target.name == "Hut"
    click_at(ui, -2, 0, 0)
    assert ui.selected == ["Crate"]


def test_it_picks_in_a_split_viewport_and_in_play(ui):
    scene = gr.Scene()
    scene.create("Stain", gr.Decal(), position=(0, 50, 0))
    scene.create("Crate", gr.MeshRenderer())
    ViewportDriver(ui).load(scene)
    ui.press("F5")
    ui.until(lambda: ui.editor.playing)
    ui.editor.layout.show(ui.editor.service(Viewport))
    ui.select(ui.scene["Stain"])
    next(each for each in ui.editor.commands() if "four" in each.label.lower()).run()
    ui.frames(3)
    ui.click("Pick only_on")
    click_at(ui, 0, 0, 0)
    assert ui.scene["Stain"].get(gr.Decal).only_on is ui.scene["Crate"] and scene["Stain"].get(gr.Decal).only_on is None


def test_a_list_takes_clicks_until_escape(ui, guard):
    ui.click("Pick for posts")
    ui.click("Hut", "Hierarchy")
    click_at(ui, -2, 0, 0)
    ui.press("Escape")
    assert ui.selected == ["Sentry"]
    ui.click("Hut", "Hierarchy")
    assert [obj.name for obj in guard.posts] == ["Hut", "Crate"] and ui.selected == ["Hut"]


@pytest.mark.no_views
def test_the_wrong_kind_is_refused_with_a_reason_and_picking_goes_on(ui, tmp_path):
    scene = gr.Scene()
    guard = scene.create("Sentry", Guard()).get(Guard)
    decal = scene.create("Stain", gr.Decal()).get(gr.Decal)
    scene.create_actor("Squad").create("Crate", gr.MeshRenderer())
    ui.load(scene)
    for component, field, reason in ((guard, "squad", "not an Actor"), (decal, "only_on", "no mesh")):
        ui.select(component.object)
        ui.click(f"Pick {field}")
        ui.click("Sentry", "Hierarchy")
        assert getattr(component, field) is None and reason in ui.messages("warning")[-1]
        ui.click("Squad", "Hierarchy")
        assert getattr(component, field) is scene["Squad"]


def test_a_script_is_in_sight_above_long_components_and_a_filter_leaves_no_heading(ui, guard):
    assert ui.find("posts", "Inspector") and not ui.shows("Drawing", "Inspector")
    ui.enter("Filter fields", "particles")
    assert ui.shows("Shape", "Inspector")
    ui.enter("Filter fields", "seed")
    assert ui.shows("Seed", "Inspector") and not ui.shows("Shape", "Inspector")


class Captain(gr.Script):
    squad: gr.Actor | None = None
    squads: list[gr.Actor] = gr.field([])


@pytest.mark.no_views
def test_dragging_and_the_picker_hold_to_the_kind_too(ui):
    scene = gr.Scene()
    captain = scene.create("Leader", Captain()).get(Captain)
    red, rock = scene.create_actor("Red team"), scene.create("Red rock")
    ui.load(scene)
    ui.select(captain.object)
    ui.press("Ctrl+L")
    ui.drag(ui.find("Red rock", "Hierarchy").at(), ui.find("squad", "Inspector").at())
    assert captain.squad is None and "not an Actor" in ui.messages("warning")[-1] and not ui.document.unsaved
    ui.select(red, rock)
    ui.drag(ui.find("Red rock", "Hierarchy").at(), ui.find("squads", "Inspector").at())
    assert list(captain.squads) == [red]
    ui.click("squad", "Inspector")
    ui.type("red r")
    ui.press("Enter")
    assert captain.squad is red


@pytest.mark.no_views
def test_a_script_below_a_long_one_is_named_at_the_edge_and_a_click_goes_to_it(ui):
    names = [f"value_{index}" for index in range(80)]
    long = type("Almanac", (gr.Script,), {"__annotations__": dict.fromkeys(names, int), **dict.fromkeys(names, 0)})
    scene = gr.Scene()
    leader = scene.create("Leader", long(), Captain())
    ui.load(scene)
    ui.select(leader)
    assert not ui.find_all("Go to Almanac")
    ui.click("Go to Captain")
    ui.frames(2)
    assert not ui.find_all("Go to Captain")
    ui.click("Add to squads")
    assert len(leader.get(Captain).squads) == 1
