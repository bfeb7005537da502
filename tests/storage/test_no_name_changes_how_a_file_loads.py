"""Names, tags and text that look like the format's keys are only data."""

import pytest

import greenroom as gr
from greenroom.scene import builder


def saved(word, folder, *, with_instance):
    scene = gr.Scene()
    if with_instance:
        gr.Scene().create("Bulb").scene.save(lamp := folder / "lamp.scene.json")
        scene.instantiate(lamp, "Lamp")["Bulb"].tags = {word}
    part = scene.create(word, gr.Text(text=f'"{word}":"lamp.scene.json"'), position=(1, 2, 3))
    part.tags = {word}
    for index in range(builder.MANY):
        part.create(f"Rod {index}", position=(index, 0, 0))
    scene.save(folder / "level.scene.json")
    return scene.path


@pytest.mark.parametrize("with_instance", [False, True])
@pytest.mark.parametrize("word", ["linkage", "link", "overrides"])
def test_such_an_object_loads_whole_and_saves_the_same(word, with_instance, tmp_path):
    content = (file := saved(word, tmp_path, with_instance=with_instance)).read_bytes()
    scene = gr.Scene.load(file)
    part = scene[word]
    assert (scene.problems, set(part.tags), part.get(gr.Text).text) == ([], {word}, f'"{word}":"lamp.scene.json"')
    assert [rod.world_position for rod in part.children] == [(1 + index, 2, 3) for index in range(builder.MANY)]
    scene.save()
    assert file.read_bytes() == content


def test_it_is_built_by_the_same_calls_as_an_object_of_another_name(tmp_path, monkeypatch):
    def calls_to_load(word):
        (folder := tmp_path / word).mkdir()
        file, calls = saved(word, folder, with_instance=False), []
        with monkeypatch.context() as patch:
            for name in ("add_one", "add_many"):
                real = getattr(builder.Builder, name)
                patch.setattr(builder.Builder, name, lambda *given, real=real: calls.append(real) or real(*given))
            gr.Scene.load(file)
        return calls

    assert calls_to_load("linkage") == calls_to_load("gearbox")
    assert builder.Builder.add_many in calls_to_load("link")
