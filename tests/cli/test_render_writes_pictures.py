import json

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest
from pytest import approx

import greenroom as gr
from support.clips import write_robot

SMALL = ("--size", "48x32", "--quality", "low")
MOVER = """
import pathlib, greenroom as gr
pathlib.Path(__file__).with_name("ran").touch()

class Rise(gr.Action):
    def update(self, dt):
        self.object.position.y += dt
"""


@pytest.fixture(autouse=True)
def shared_renderer(monkeypatch, renderer, tmp_path):
    """The command's own Renderer would compile every shader again for each test."""
    monkeypatch.setattr("greenroom.editor.cli.commands.render.Renderer", lambda: renderer)
    monkeypatch.setattr(gr.Renderer, "__exit__", lambda *_: None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stage(tmp_path):
    """A cube that slides along X at 1 m/s, seen from 10 m at 4 pixels a metre. Its action lifts it at 1 m/s."""
    scene = gr.Scene()
    scene.save(tmp_path / "stage.scene.json")
    (tmp_path / "mover.py").write_text(MOVER)
    robot = scene.instantiate(write_robot(tmp_path), "Robot")
    robot.get(gr.Animator3D).autoplay = "slide"
    robot.add(gr.Actions("mover.py:Rise"))
    robot["Arm"].create("상자", gr.MeshRenderer(color="#ff0000"))
    scene.create("Front", gr.Camera(projection="orthographic", size=8), position=(0, 0, 10))
    scene.create_actor("Rig").create("Side", gr.Camera(), position=(5, 0, 7), rotation=(0, 90, 0))
    scene.save()
    return scene.path


def middle(mask):
    """Of the pixels that are set, in the front camera's metres."""
    rows, columns = np.nonzero(mask)
    return (columns.mean() + 0.5 - 24) / 4, (16 - rows.mean() - 0.5) / 4


def alpha(path):
    return np.asarray(PIL.Image.open(path).convert("RGBA"))[..., 3] > 127


def test_the_passes_hold_exact_values_beside_their_pictures(cli, stage):
    result = cli("render", stage, "-o", "out/a.png", *SMALL, "--passes", "depth,normals", "--passes", "ids, camera")
    assert (result.code, result.out, result.err) == (0, "out/a.png\n", "")
    depth, normals, ids = (np.load(f"out/a.{name}.npy") for name in ("depth", "normals", "ids"))
    assert (depth[16, 24], depth[0, 0], normals[16, 24].tolist()) == (
        approx(2.5, abs=1e-3),
        np.inf,
        approx([0, 0, 1], abs=0.01),
    )
    assert json.loads((stage.parent / "out/a.ids.json").read_bytes()) == {str(ids[16, 24]): "상자"}
    camera = json.loads((stage.parent / "out/a.camera.json").read_bytes())
    assert (camera["intrinsics"][0], camera["camera_to_world"][2][3]) == ([4, 0, 24], 10)
    for name in ("depth", "normals", "ids"):
        assert (np.asarray(PIL.Image.open(f"out/a.{name}.png"))[..., :3].any(axis=2) == (ids != 0)).all()
    red, green, _, _ = PIL.Image.open("out/a.png").getpixel((24, 16))
    assert red > 2 * green


def test_levels_of_detail_are_used_when_asked(cli, renderer):
    scene = gr.Scene()
    scene.create("Ring", gr.MeshRenderer(mesh="builtin:torus"))
    scene.save("ring.scene.json")
    pictures = []
    for asked in (False, True):
        cli("render", "ring.scene.json", "-o", "ring.png", *SMALL, "--mode", "normals", *["--levels-of-detail"] * asked)
        pictures.append(np.asarray(PIL.Image.open("ring.png").convert("RGBA")))
        expected = renderer.render(scene, (48, 32), quality="low", mode="normals", levels_of_detail=asked)
        assert (pictures[-1] == expected.color).all()
    assert (pictures[0] != pictures[1]).any()


def test_time_moves_animators_and_runs_no_code_unless_told_to(cli, stage):
    assert cli("render", stage, "-o", "a.png", *SMALL, "--transparent", "--time", 1.5).code == 0
    assert middle(alpha("a.png")) == (1.5, 0)
    assert not (stage.parent / "ran").exists()
    assert cli("render", stage, "-o", "b.png", *SMALL, "--transparent", "--time", 1.5, "--run-scripts").code == 0
    assert middle(alpha("b.png")) == (1.5, 1.5)


def test_a_sequence_is_numbered_and_plays_the_chosen_clip(cli, stage):
    options = ("--frames", 3, "--fps", 4, "--time", 0.25, "--clip", "lift", "--transparent")
    result = cli("render", stage, "-o", "f-##.png", *SMALL, *options)
    assert (result.out, "100%" in result.err) == ("f-00.png to f-02.png\n", True)
    assert [middle(alpha(f"f-0{index}.png")) for index in range(3)] == [(0, 1), (0, 2), (0, 3)]


def test_a_turntable_goes_once_round_into_one_gif(cli, tmp_path):
    scene = gr.Scene()
    for name, x in (("#ff0000", 9), ("#0000ff", 11)):
        scene.create(name, gr.MeshRenderer(color=name), position=(x, 0, 0))
    scene.create("Eye", gr.Camera(projection="orthographic", size=8), position=(10, 0, 5))
    scene.save("pair.scene.json")
    options = ("--turntable", "--frames", 4, "--fps", 30, "--camera", "Eye", "--mode", "unlit", "--transparent")
    assert cli("render", "pair.scene.json", "-o", "turn.gif", *SMALL, *options).code == 0
    gif = PIL.Image.open("turn.gif")
    frames = [(np.asarray(each.convert("RGBA")), each.info["duration"]) for each in PIL.ImageSequence.Iterator(gif)]
    assert [duration for _, duration in frames] == [30, 40, 30, 30]
    reds = [(pixels[..., 0] > 200) & (pixels[..., 3] > 0) for pixels, _ in frames]
    assert [middle(red)[0] if red.any() else None for red in reds] == [-1, None, 1, 0]
    assert [(pixels[..., 3] > 0).sum() for pixels, _ in frames] == [32, 16, 32, 16]


@pytest.mark.parametrize("name", ["Side", "Rig/Side"])
def test_a_camera_inside_an_actor_is_found(cli, stage, name):
    assert cli("render", stage, "-o", "a.png", *SMALL, "--camera", name, "--passes", "depth").code == 0
    assert np.load("a.depth.npy")[16, 24] == approx(4.5, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (("--size", "0x5"), 2, "640x480"),
        (("--size", "99999x99999"), 2, "--size"),
        (("--time", "nan"), 2, "--time"),
        (("--passes", "dpeth"), 2, "dpeth"),
        (("-o", "a.mp4"), 2, "a.mp4"),
        (("-o", "a.jpg", "--transparent"), 2, "transparent"),
        (("-o", "a.gif", "--frames", "9000"), 2, "250,000,000"),
        (("--camera", "Frnt"), 1, "Did you mean 'Front'"),
        (("--clip", "slid"), 1, "Did you mean 'slide'"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, stage, options, code, cause):
    result = cli("render", stage, "-o", "a.png", *options)
    assert (result.code, cause in result.err) == (code, True)
    assert not list(stage.parent.glob("a*"))


@pytest.mark.parametrize(("name", "flags"), [("shot.png", ["--run-scripts"]), ("shot.gif", ["--turntable"])])
def test_several_processes_write_the_same_files_as_one(cli, stage, tmp_path, name, flags):
    written = []
    for jobs in (1, 2):
        options = ("--frames", 5, "--fps", 4, "--passes", "ids,depth,camera", "--jobs", jobs, *SMALL, *flags)
        assert cli("render", stage, "-o", f"by {jobs}/{name}", *options).code == 0
        written.append({each.name: each.read_bytes() for each in (tmp_path / f"by {jobs}").iterdir()})
    assert written[0] == written[1]
    assert len({data for file, data in written[1].items() if file.endswith("depth.npy")}) == 5
    assert (tmp_path / "ran").exists() == ("--run-scripts" in flags)
