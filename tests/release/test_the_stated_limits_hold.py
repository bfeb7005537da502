"""The figures are those of docs/limits.md. Files that need care to make have their tests beside their readers'."""

import re
from pathlib import Path

import pytest

import greenroom as gr
from greenroom.player.runs import Run

MANUAL = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")


def stated(what, index=0):
    """A number from the row of the manual's table that starts so."""
    (cell,) = re.findall(rf"^\| {what}[^|]*\|([^|]*)", MANUAL, re.MULTILINE)
    return int(re.findall(r"\d[\d,]*", cell)[index].replace(",", ""))


def items(count):
    scatter = gr.Scene().create("Wood").add(gr.Scatter())
    scatter.items = {str(each): "builtin:cone" for each in range(count)}


def slot(number):
    gr.Scene.load("level.scene.json").save_game(number)


@pytest.mark.parametrize(
    ("what", "index", "make"),
    [
        ("Points in a Spline", 0, lambda count: gr.Spline(points=[(each, 0, 0) for each in range(count)])),
        ("Reactions", 0, lambda count: gr.Reactions(rows=[{"when": "start", "id": str(n)} for n in range(count)])),
        ("Reactions", 1, lambda count: gr.Reactions(rows=[{"when": "start", "do": ["quit"] * count}])),
        ("Scatter", 1, items),
        ("A side of a Solid", 0, lambda kilometres: gr.Solid(size=(1, 1000 * kilometres, 1))),
        ("A TextBox", 0, lambda count: gr.TextBox(max_length=count)),
        ("A widget's size", 0, lambda units: gr.Button(size=(units, 1))),
        ("A widget's size", 0, lambda units: gr.Panel(offset=(0, -units))),
        (
            "Keys in a Timeline",
            1,
            lambda time: (
                (obj := gr.Scene().root).add(gr.Timeline()).set_key("a", obj, "position.x", time=time, value=0)
            ),
        ),
        ("A saved game", 1, slot),
    ],
)
def test_the_limit_is_taken_and_one_more_is_refused(what, index, make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gr.Scene().save("level.scene.json")
    make(limit := stated(what, index))
    with pytest.raises(gr.GreenroomError, match=f"{limit:,}|{limit}|1e\\+06"):
        make(limit + 1)


def test_bindings_and_the_size_of_the_project_file(tmp_path, cli):
    def problems(text):
        (tmp_path / "greenroom.toml").write_text(text)
        result = cli("check", tmp_path)
        return " ".join((result.out + result.err).split()) if result.code else ""

    gr.Scene().save(tmp_path / "main.scene.json")
    lines = ["[input]", *(f'act{each} = ["a"]' for each in range(stated("Bindings") + 1))]
    assert problems("\n".join(lines[:-1])) == "" and "at most 200" in problems("\n".join(lines))
    size = stated("`greenroom.toml`") << 20
    assert problems("#" * size) == "" and f"{size:,}" in problems("#" * (size + 1))


def test_a_save_past_its_size_is_neither_written_nor_read(tmp_path, capsys):
    (scene := gr.Scene()).save(tmp_path / "a.scene.json")
    size, saves = stated("A saved game") << 20, tmp_path / "saves"
    saves.mkdir()
    with (saves / "save2.json").open("wb") as file:
        file.truncate(size + 1)
    Run(scene, saves=saves.as_posix())
    assert f"{size:,}" in capsys.readouterr().err
    scene.state["diary"] = "x" * size
    with pytest.raises(gr.GreenroomError, match=f"{size:,}"):
        scene.save_game()
    assert [each.name for each in saves.iterdir()] == ["save2.json"]
