"""Ways to damage a file that keep enough of its structure to get past the first check."""

import base64
import copy
import json
import re
import zlib

NUMBERS = [-1, 0, 1, 2, 3, 5, 0.5, 1e-300, 1e-30, 1e9, 3e38, -3e38, 1e300, 255, 65536, 2**31, 2**40, 2**63, 2**70]
WORDS = ["", "1", "0", "VEC2", "MAT4", "SCALAR", "CUBICSPLINE", "weights", "data:,", "removed", "나무", "%s {0}"]
PATHS = ["a\0/..", ".", "..", "/", "~", "#", ":", "a.glb#", "a.py:", "builtin:", "x" * 5000, "//server/share/a.png"]
SHAPES = [None, True, [], [0], [0, 0, 0], [0, 0, 0, 0], [[]], {}, {"object": "1"}, {"asset": "a\0"}, {"0,0": ""}]
TOKENS = [*map(str, NUMBERS), "nan", "inf", "-", "/", "1/2/3", "//", '"', "\\", "\0", "#", "1e999", "9" * 5000, "²"]


def places(data):
    for key in data if type(data) is dict else range(len(data)) if type(data) is list else ():
        yield data, key
        yield from places(data[key])


def _odd_chunk(chance, text):
    """Bulk data that still unpacks, to other cells."""
    size = len(zlib.decompress(base64.b64decode(text))) if text.startswith("eJ") and len(text) % 4 == 0 else 0
    return base64.b64encode(zlib.compress(chance.choice([b"\xff" * size, chance.randbytes(size)]))).decode()


def _like(chance, value, others):
    """Another value of the same type, mostly one that means something elsewhere in the file."""
    if type(value) in (int, float):
        return chance.choice([chance.randrange(6), value + 1, -value, 5121, 5125, *chance.sample(NUMBERS, 5)])
    if type(value) is str and chance.random() < 0.3:
        return chance.choice(WORDS + PATHS)
    return chance.choice([each for each in others if type(each) is type(value)] or [None])


def odd_values(chance, content):
    data = json.loads(content)
    spots = list(places(data))
    others, keys = [holder[key] for holder, key in spots], [key for _, key in spots if type(key) is str]
    for holder, key in chance.sample(spots, min(chance.randint(1, 3), len(spots))):
        if key not in (holder if type(holder) is dict else range(len(holder))):
            continue
        way, value = chance.random(), holder[key]
        if type(value) is str and re.fullmatch(r"-?\d+,-?\d+", str(key)) and value in others:
            holder[chance.choice([key, "-1,0", "16383,-16384"])] = _odd_chunk(chance, value)
        elif way < 0.1:
            del holder[key]
        elif way < 0.2 and type(holder) is dict:
            holder[chance.choice(keys * 3 + PATHS)] = holder.pop(key)
        elif way < 0.2:
            holder.insert(chance.randrange(len(holder)), copy.deepcopy(value))
        else:
            new = chance.choice(SHAPES + WORDS + NUMBERS) if way < 0.35 else _like(chance, value, others)
            holder[key] = copy.deepcopy(new)
    return json.dumps(data).encode()


def odd_words(chance, content):
    lines = content.decode("latin-1").split("\n")
    for _ in range(chance.randint(1, 3)):
        at, way = chance.randrange(len(lines)), chance.random()
        if way < 0.15:
            lines[at] = ""
        elif way < 0.3:
            lines.insert(at, chance.choice(lines))
        else:
            parts = re.split(r'([\s/"=]+)', lines[at])
            parts[chance.randrange(0, len(parts), 2)] = chance.choice([*TOKENS, *chance.choice(lines).split() * 5])
            lines[at] = "".join(parts)
    return "\n".join(lines).encode("latin-1", "replace")


def odd_bytes(chance, content):
    data = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        new = chance.choice([chance.randbytes(1), chance.randbytes(1), b"\xff\xff\x7f\x7f", b"\xff" * 4, b"\0", b"9"])
        data[at : at + len(new)] = new
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def odd_buffer(chance, content):
    """A glTF file whose JSON is right and whose numbers are not."""
    data = json.loads(content)
    start, _, packed = data["buffers"][0]["uri"].partition(",")
    data["buffers"][0]["uri"] = f"{start},{base64.b64encode(odd_bytes(chance, base64.b64decode(packed))).decode()}"
    return json.dumps(data).encode()
