"""Reads sound files: what their headers say, and their samples."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

import miniaudio
import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FileError, FormatError
from greenroom.core.files import MAX_FILE_BYTES, file_size, hold, read_file

from . import ogg

if TYPE_CHECKING:
    from greenroom.assets.cache import Assets

Samples = NDArray[np.float32]
"""A row for each frame, and a column for each channel."""

MAX_SECONDS = 4 * 3600
MAX_RATE = 384_000
_CHUNK = 4096
_LOUDEST = 16.0
"""A file of floats can hold any number, infinity included."""
_CONVERT = "Convert it to WAV, OGG Vorbis, MP3 or FLAC."


class SoundFile(NamedTuple):
    path: str
    rate: int
    channels: int
    frames: int
    modified: int
    """Tells one version of the file from the next."""

    @property
    def seconds(self) -> float:
        return self.frames / self.rate


def load_sound(assets: Assets, path: str) -> SoundFile:
    return assets.load(path, read_sound)


def read_sound(path: str) -> SoundFile:
    """Measure a file, and check that it decodes at both ends. Its content decides the format, whatever its name."""
    hold(file_size(path), MAX_FILE_BYTES, path, "bytes")
    try:
        with open(path, "rb") as stream:
            head, modified = stream.read(512), os.fstat(stream.fileno()).st_mtime_ns
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    damaged = FormatError(f"{path} is cut short or damaged. Get it again.")
    measure = _measure_for(path, head)
    try:
        if head.startswith(b"OggS") and not ogg.is_whole(path):
            raise damaged
        info = measure(path)
    except (miniaudio.MiniaudioError, ArithmeticError, ValueError, OSError):
        raise damaged from None
    if not (info.sample_rate and info.nchannels):
        raise damaged
    if not info.num_frames:
        raise FormatError(f"{path} holds no sound, or is cut short.")
    hold(info.sample_rate, MAX_RATE, path, "samples a second")
    hold(info.num_frames // info.sample_rate, MAX_SECONDS, path, "seconds")
    file = SoundFile(path, info.sample_rate, info.nchannels, info.num_frames, modified)
    # An MP3 was read through to count its frames, and seeking in one would decode it all.
    for first in (0,) if info.file_format is miniaudio.FileFormat.MP3 else (0, max(file.frames - _CHUNK, 0)):
        with closing(decoded(file, first)) as chunks:
            if next(chunks, None) is None:
                raise damaged
    return file


def _measure_for(path: str, head: bytes) -> Any:
    if not head:
        raise FormatError(f"{path} is empty.")
    if head.startswith(b"version https://git-lfs"):
        raise FormatError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
    if head.startswith(b"OggS") and b"OpusHead" in head:
        raise FormatError(f"{path} is Opus, which cannot be played. {_CONVERT}")
    if head.startswith(b"OggS") and b"\x7fFLAC" not in head:
        # Given the path, this one decoder would read it in Windows' local code page.
        return lambda path: miniaudio.vorbis_get_info(read_file(path))
    if head.startswith((b"fLaC", b"OggS")) or (head.startswith(b"ID3") and path.lower().endswith(".flac")):
        return miniaudio.flac_get_file_info
    if head.startswith((b"RIFF", b"RIFX", b"RF64", b"riff")):
        return miniaudio.wav_get_file_info
    if head.startswith((b"ID3", b"\xff")) or (not head.strip(b"\0") and path.lower().endswith(".mp3")):
        return miniaudio.mp3_get_file_info
    raise FormatError(f"{path} is damaged, or is not a sound that can be played. {_CONVERT}")


def decoded(file: SoundFile, first: int = 0) -> Generator[Samples]:
    """The samples from a frame on, in chunks, at the file's rate and in one or two channels. Damage ends them."""
    channels = min(file.channels, 2)
    try:
        stream = miniaudio.stream_file(
            file.path, miniaudio.SampleFormat.FLOAT32, channels, file.rate, _CHUNK, seek_frame=first
        )
        with closing(stream):
            for chunk in stream:
                samples = np.nan_to_num(np.frombuffer(chunk, np.float32)).clip(-_LOUDEST, _LOUDEST)
                yield samples.reshape(-1, channels)
    except (miniaudio.MiniaudioError, OSError):
        return
