import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pytest

import greenroom as gr
from greenroom.render.many import worker

SMALL = {"size": (48, 32), "quality": "low"}


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield executor


def many(job, items, executor=None, **options):
    return list(gr.render_many(job, items, executor, progress=False, **options))


def careless_job():
    """It changes all that it holds, and puts nothing back. Its classes are of the kind that a notebook defines."""

    class Spin(gr.Script):
        speed: float = 600.0

        def update(self, dt):
            self.object.rotation.y += self.speed * dt

    @dataclass
    class Shot:
        frame: gr.Frame
        spent: int
        process: int

    scene, random = gr.Scene(), np.random.default_rng(1)
    scene.create("Camera", gr.Camera(), position=(0, 1, 5))
    cube = scene.create("Cube", paint := gr.MeshRenderer(), spin := Spin())
    batch, spent = scene.batch([cube]), scene.state.setdefault("spent", [])

    def job(renderer, number):
        batch.position = batch.position + np.array([number / 4 - 0.5, 0, 0])
        paint.color, spin.speed = random.random(3), spin.speed + 60 * number
        scene.create(None, gr.MeshRenderer(mesh="builtin:cone"), position=(-2, number / 3, 0))
        spent.append(number)
        scene.step()
        return Shot(renderer.render(scene, **SMALL), len(scene.state["spent"]), os.getpid())

    return job, scene, Shot


def test_processes_threads_and_a_plain_call_give_the_same_pixels(renderer, threads):
    expected = [careless_job()[0](renderer, number).frame for number in range(5)]
    assert len({frame.color.tobytes() for frame in expected}) == 5
    job, scene, shot_class = careless_job()
    method = shot_class.__init__
    runs = [many(job, range(5), workers=2), many(job, range(5), threads), many(job, range(4, -1, -1), threads)[::-1]]
    for shots in runs:
        assert [(type(shot), shot.spent) for shot in shots] == [(shot_class, 1)] * 5
        assert np.array_equal([shot.frame for shot in shots], expected)
        assert np.array_equal([shot.frame.ids for shot in shots], [shot.frame.ids for shot in runs[0]])
        assert shots[0].frame.mask(scene["Cube"]).any()
    assert (scene.time, len(list(scene.walk())), scene.state, shot_class.__init__) == (0, 2, {"spent": []}, method)
    assert not any(psutil.pid_exists(shot.process) for shot in runs[0])


STAGE = gr.Scene()


def add_one(_renderer, _item):
    STAGE.create()
    return len(STAGE.root.children)


def test_a_job_from_a_module_gets_a_fresh_copy_of_its_globals_too(threads):
    assert many(add_one, range(4), threads) == [1] * 4
    assert len(STAGE.root.children) == 0


def test_a_game_runs_on_from_the_same_moment_in_each_item(renderer, threads):
    scene = gr.Scene.load("sample:arena")
    scene.input.press("j")

    def job(renderer, steps, scene=scene):
        for _ in range(steps):
            scene.step()
        return renderer.render(scene, **SMALL).color

    steps = [30, 0, 20, 30]
    assert np.array_equal(many(job, steps, threads), [job(renderer, each, scene.copy()) for each in steps])


def test_a_label_looks_the_same_whatever_its_worker_drew_before(threads):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(), position=(0, 0, 4))
    scene.create("Sign", sign := gr.Text(space="world", height=0.3, outline=0.05))

    def job(renderer, text):
        sign.text = text
        return renderer.render(scene, (160, 90), quality="low").color

    with ThreadPoolExecutor(1) as one:
        first, other, _, again = many(job, ["Way out", "i", "Wiggle", "Way out"], one)
    assert not np.array_equal(first, other)
    assert np.array_equal(first, again) and np.array_equal(first, many(job, ["i", "ii", "iii", "Way out"], threads)[3])


def test_items_may_be_objects_of_the_jobs_scene_or_of_their_own(threads):
    scene, other = gr.Scene(), gr.Scene()
    items = [scene.create("A"), other.create("B", gr.Camera()), scene["A"]]
    found = many(lambda _, obj: (obj.name, obj.scene is scene, len(obj.components)), items, threads)
    assert found == [("A", True, 0), ("B", False, 1), ("A", True, 0)]


def test_results_come_in_order_and_few_items_are_taken_ahead(threads, capsys):
    taken = itertools.count()
    results = gr.render_many(lambda _, n: time.sleep(0.02 * (n % 2 == 0)) or n * n, taken, threads, workers=2)
    assert repr(taken) == "count(0)"
    assert list(itertools.islice(results, 6)) == [0, 1, 4, 9, 16, 25]
    assert next(taken) <= 6 + 4
    results.close()
    assert worker._workers == {}
    capsys.readouterr()
    assert list(gr.render_many(lambda _, n: n, [7, 7, 7], threads)) == [7, 7, 7]
    assert "3/3" in capsys.readouterr().err
    assert many(print, []) == []


def test_each_worker_keeps_one_renderer_until_the_end(threads, monkeypatch):
    made, start = [], gr.Renderer.__init__
    monkeypatch.setattr(gr.Renderer, "__init__", lambda self: made.append(self) or start(self))
    used = many(lambda renderer, _: time.sleep(0.02) or (threading.get_ident(), id(renderer)), range(8), threads)
    assert len(set(used)) == len(made) == 2
    for each in made:
        with pytest.raises(gr.GreenroomError, match="closed"):
            each.render(gr.Scene())


def test_the_callers_process_pool_takes_a_lambda_and_is_left_running_and_clean():
    held = "len(__import__('sys').modules['greenroom.render.many.worker']._workers)"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert many(lambda _, n: eval(held), range(3), pool) == [1, 1, 1]
        assert pool.submit(eval, held).result() == 0


def test_an_error_names_its_item_after_the_results_before_it(threads):
    results = gr.render_many(lambda _, name: {"a": 1, "c": 3}[name], "abc", threads, progress=False)
    assert next(results) == 1
    with pytest.raises(gr.GreenroomError, match="item 1, 'b': KeyError: 'b'") as caught:
        next(results)
    error = caught.value
    assert (error.index, error.item, type(error.__cause__)) == (1, "b", KeyError)
    assert "<lambda>" in error.__cause__.__notes__[0]
    assert worker._workers == {}

    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def fail(*_):
        raise Awkward(1, 2)

    with pytest.raises(gr.GreenroomError, match="item 0, 5: Awkward: 1 and 2"):
        many(fail, [5], threads)


def test_what_cannot_be_sent_is_named(threads):
    lock = threading.Lock()
    for arguments, message in [
        ((lambda *_: lock, [1], threads), "The job cannot be sent.*lock"),
        ((lambda *_: 0, [1, lock], threads), "Item 1, .* cannot be sent"),
        ((lambda *_: threading.Lock(), [1], threads), "item 0, 1: .*lock"),
        (([1], print), "job takes a function"),
        ((print, 5), "items takes an iterable"),
        ((print, [1], 4), "use workers="),
    ]:
        with pytest.raises(gr.GreenroomError, match=message):
            many(*arguments)


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(gr.GreenroomError, match="Item 0, 'x', was not finished: a worker died"):
        many(lambda *_: os._exit(1), ["x"])


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_a_script_needs_no_main_guard_and_ctrl_c_leaves_no_worker(tmp_path):
    (script := tmp_path / "unguarded.py").write_text(
        "import signal, time, greenroom as gr\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "for each in gr.render_many(lambda _, n: time.sleep(n) or 'first', [0, 600, 600], workers=2):\n"
        "    print(each, flush=True)\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, script], start_new_session=True, **pipes) as caller:
        try:
            assert caller.stdout.readline() == "first\n"
            children = psutil.Process(caller.pid).children()
            os.killpg(caller.pid, signal.SIGINT)
            # The pipes end only when every process that has them is gone.
            assert "KeyboardInterrupt" in caller.communicate(timeout=30)[1]
        finally:
            caller.kill()
    assert len(children) >= 2


def test_a_dask_cluster_gives_the_same_pixels_though_a_worker_is_killed(tmp_path):
    pytest.importorskip("distributed")
    script = Path(__file__).parents[1] / "support/cluster.py"
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=180)
    assert done.stdout.splitlines() == [
        "different pictures: 12",
        "same as a plain loop: True",
        "workers: 2 before, 1 after",
        "renderers left: [0]",
    ], done.stderr
    assert "refused" not in done.stderr
