import random

from support.kills import series


def test_each_next_editor_recovers_the_last_finished_gesture(xvfb, tmp_path):
    """`series` fails as soon as a scene file does not load, or a recovered scene is not the one that was lost."""
    moments = series(tmp_path, random.Random(0), 2, with_file=True, display=xvfb.name)
    assert {"saving", "saved", "finished"} & set(moments)
