"""The editor's panels on very large scenes: CPU time of whole frames, laid out, not rasterised, viewport closed."""

import greenroom as gr
from greenroom.core.collector import collector_paused
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.hierarchy.panel import Hierarchy

from ..editing import editor_at_1080p
from ..harness import best_ms, budget, median_cpu_ms


def tree(count, make=lambda index: ()):
    scene = gr.Scene()
    objects = [scene.root]
    with collector_paused():
        for index in range(count):
            objects.append(objects[index // 8].create(f"Node {index}", *make(index), position=(index, 0, 0)))
    scene.update_transforms()
    return scene, objects[1:]


def frame_ms(editor, prepare=lambda: None, frames=100):
    return median_cpu_ms(lambda _: editor.frame(), frames, prepare)


def with_a_million(editor):
    scene, objects = tree(1_000_000)
    editor.replace_document(Document(scene))
    objects[500_000].add(gr.MeshRenderer())
    editor.document.selection.set([objects[500_000]])
    editor.frame()
    view, bullets = editor.service(Hierarchy).view, []
    assert len(view.outline) == 1_000_001 and objects[500_000] in view.page()
    yield budget("Panels, 1,000,000 rows open, one selected", frame_ms(editor), 4)
    yield budget("The same, scrolling", frame_ms(editor, lambda: view.rows.scroll(9)), 4)

    def spawn():
        with scene._graph.listening(None):
            for bullet in bullets:
                bullet.destroy()
            bullets[:] = [scene.create() for _ in range(200)]

    yield budget("The same, 200 objects coming and going a frame", frame_ms(editor, spawn), 4)
    for text, count in (("node 54321", 20), ("NODE", 1_000_000), ("t:mesh", 1)):
        took = best_ms(lambda text=text: view.search(text), 3, lambda: view.search(""))
        assert len(view.matches) == count, len(view.matches)
        yield budget(f"Search 1,000,000 for `{text}`", took, 200)


def with_all_selected(editor):
    scene, objects = tree(100_000, lambda index: [gr.MeshRenderer(color=(index % 7 / 7, 0, 0))])
    editor.replace_document(Document(scene))
    selection = editor.document.selection

    def select_none():
        selection.set([])
        editor.frame()

    took = best_ms(lambda: (selection.set(objects), editor.frame()), 3, select_none)
    yield budget("Select 100,000 and show their inspector", took, 200)
    yield budget("Panels, 100,000 selected", frame_ms(editor), 4)


def measure():
    with editor_at_1080p(views=False) as (editor, _):
        frame_ms(editor, frames=4)
        return [*with_a_million(editor), *with_all_selected(editor)]
