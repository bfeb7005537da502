from types import SimpleNamespace

import pytest

from greenroom.features.sound import speakers
from greenroom.features.sound.mixer import Mixer


@pytest.fixture
def mixer(monkeypatch):
    """What would go to the mixer's process goes to this."""
    made = Mixer()
    process = SimpleNamespace(
        child=SimpleNamespace(poll=lambda: None),
        send=lambda message, is_urgent: made.follow(*message[:2]) or True,
        close=lambda: None,
    )
    monkeypatch.setenv("GREENROOM_AUDIO", "null")
    monkeypatch.setattr(speakers, "_Process", lambda: process)
    return made
