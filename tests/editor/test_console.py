import pytest

from greenroom.editor.ui.panels.console import Console


@pytest.fixture
def console(ui):
    ui.editor.layout.show(ui.editor.service(Console))
    ui.editor.messages.add("print", "100% ## done")
    ui.editor.messages.add("warning", "Too bright", object_id=ui.scene["Sun"].id)
    ui.frames(3)
    return ui


def test_a_message_leads_to_its_object(console):
    console.click("Too bright", "Console")
    assert console.selected == ["Sun"]


def test_messages_are_filtered_by_level_and_by_text(console):
    console.click("Show warnings", "Console")
    assert console.shows("100% ## done", "Console")
    assert not console.shows("Too bright", "Console")
    console.click("Show warnings", "Console")
    console.enter("Filter", "BRIGHT", "Console")
    assert not console.shows("100%", "Console")
    assert console.shows("Too bright", "Console")


def test_repeats_are_counted_and_clear_empties_the_list(console):
    console.editor.messages.add("warning", "Too bright", object_id=console.scene["Sun"].id)
    console.frames(2)
    assert console.shows("Too bright  (2 times)", "Console")
    console.click("Clear", "Console")
    assert not console.shows("Too bright", "Console")


@pytest.mark.parametrize("level", ["print", "warning"])
def test_half_of_a_surrogate_pair_is_shown_escaped(console, level):
    console.editor.messages.add(level, "caf\udce9.png")
    console.frames(2)
    console.click("caf\\udce9.png", "Console")
    assert console.field_text("Details") == "caf\\udce9.png"
