"""Finding the paths in Greenroom's own files, and replacing them without touching another byte."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

import msgspec

from greenroom.assets.file_kinds import split_part
from greenroom.assets.material_fields import MATERIAL_FIELDS, is_texture
from greenroom.assets.shaders.shader import is_shader
from greenroom.assets.shaders.uniforms import UniformType
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import PROJECT_FILE, joined_path, plain_path, write_path
from greenroom.scene.colors import parsed_color
from greenroom.scene.component import is_script_key, short_name
from greenroom.scene.component_state import class_info
from greenroom.scene.records import write_id
from greenroom.scene.registry import BUILT_IN
from greenroom.scene.values import BUILTIN
from greenroom.storage.value_format import read_id

from .mesh_names import Renaming

Role = Literal["path", "class", "text"]
"""The last is a plain string in a script's field, which may be no path at all."""
Trail = tuple[str, ...]

_FORMAT = re.compile(rb'"format"\s*:\s*"greenroom-(scene|material|replay)"')
_TOKEN = re.compile(rb'("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|[{}\[\]]')
_TOML_TOKEN = re.compile(
    rb"""(?m)#.*|("[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')(?![ \t]*=)|([\w.-]+)["']?[ \t]*=|["']|(^[ \t]*\[\[?\w)"""
)
_SETTINGS = (b"first_scene", b"icon", b"include", b"plugins", b"solid")
"""The keys of the project file that hold paths."""
_GLSL_TOKEN = re.compile(rb'(?s)//[^\r\n]*|/\*.*?(?:\*/|\Z)|#[ \t]*include[ \t]*("[^"\r\n]*")')
_CLOSES = re.compile(rb"\s*}")
_ITEM = "[]"
_UTF8_MARK = b"\xef\xbb\xbf"


class Reference(NamedTuple):
    target: str
    """The absolute path of the file."""
    written: str
    """That path as it is spelt."""
    rest: str
    """What follows the path: `#part`, `:Class` or nothing."""
    role: Role
    start: int
    end: int
    line: int
    """Where the object that holds it starts, in a scene. Like `start` and `end`, an offset into the UTF-8 text."""
    label: str


class _Objects(msgspec.Struct):
    objects: list[msgspec.Raw] = []


def _encoding(content: bytes) -> str:
    """A codec that keeps the byte order mark as a character, so that it is written back."""
    name = json.detect_encoding(content)
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if content[0] == 0xFF else "-be")
    return name.removesuffix("-sig")


def as_utf8(content: bytes) -> bytes:
    return content if (name := _encoding(content)) == "utf-8" else content.decode(name, "replace").encode()


def kind_of(text: bytes, path: str) -> str:
    """One of "scene", "material", "replay", "shader" and "project", or "" for a file in another format."""
    if os.path.basename(path) == PROJECT_FILE:
        return "project"
    if is_shader(path):
        return "shader"
    return found[1].decode() if (found := _FORMAT.search(text)) else ""


def mentions(text: bytes, names: Sequence[bytes] | None) -> bool:
    """Whether the text may spell one of the names. None stands for every name."""
    return names is None or b"\\u" in text or any(name in text for name in names)


def references_in(text: bytes, path: str, names: Sequence[bytes] | None = None) -> list[Reference]:
    """The references in the UTF-8 text of a file at `path`. Objects that mention none of `names` are skipped."""
    if not mentions(text, names) or not (kind := kind_of(text, path)):
        return []
    folder, found = os.path.dirname(path), []

    @cache
    def parts(token: bytes, role: Role) -> tuple[str, str, str] | None:
        try:
            value = token[1:-1].decode() if token.startswith(b"'") or kind == "shader" else json.loads(token)
        except ValueError:
            return None
        is_class = role == "class" or (role == "text" and ".py:" in value)
        written = value.rpartition(":")[0] if is_class else split_part(value)[0]
        if not written or value.startswith(BUILTIN) or "\0" in value:
            return None
        return str(joined_path(folder, written)), written, value[len(written) :]

    for token, role, line, label in _candidates(text, kind, names):
        if split := parts(token[1], role):
            found.append(Reference(*split, role, *token.span(1), line, label))
    return found


def _candidates(
    text: bytes, kind: str, names: Sequence[bytes] | None
) -> Iterator[tuple[re.Match[bytes], Role, int, str]]:
    if kind == "project":
        key = b""
        # The settings end where the first table starts.
        for token in takewhile(lambda each: not each[3], _TOML_TOKEN.finditer(text)):
            key = token[2] or key
            if token[1] and key in _SETTINGS and not (key == b"include" and re.search(rb"[*?]", token[1])):
                yield token, "path", -1, key.decode()
    elif kind == "shader":
        yield from ((token, "path", -1, "#include") for token in _GLSL_TOKEN.finditer(text) if token[1])
    elif kind == "scene":
        yield from _in_scene(text, names)
    else:
        textures = [name for name, declared in MATERIAL_FIELDS.items() if is_texture(declared)]
        for token, trail, _ in _strings(text, 0, len(text), -1):
            if kind == "material" and trail[:1] in (("shader",), ("uniforms",)) and not (token[2] or _is_color(token)):
                yield token, "path", -1, ".".join(trail)
            is_path = trail and trail[0] in (textures if kind == "material" else ["scene"])
            if is_path and not token[2] and trail[1:] in ((), ("image",)):
                yield token, "path", -1, trail[0]


def _in_scene(text: bytes, names: Sequence[bytes] | None) -> Iterator[tuple[re.Match[bytes], Role, int, str]]:
    spans, skipped, at = [], 0, 0
    try:
        for raw in msgspec.json.decode(text.removeprefix(_UTF8_MARK), type=_Objects).objects:
            line = bytes(raw)
            at = text.index(line, at) + len(line)
            if mentions(line, names):
                spans.append((at - len(line), at))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # A scene with a typing error or git's conflict markers is read as far as its brackets allow.
        spans, skipped = [(0, len(text))], 2
    for start, end in spans:
        for token, trail, line_start in _strings(text, start, end, skipped):
            if found := _role(text, token, trail[skipped:]):
                yield token, found[0], line_start, found[1]


def _strings(text: bytes, start: int, end: int, depth: int) -> Iterator[tuple[re.Match[bytes], Trail, int]]:
    """Each JSON string, with the keys that lead to it and the start of the object around it at `depth`."""
    trail: list[str] = []
    around = start
    for token in _TOKEN.finditer(text, start, end):
        if token[2] and trail:
            trail[-1] = token[1][1:-1].decode(errors="replace")
        if token[1]:
            yield token, tuple(trail), around
        elif token[0] in b"{[":
            around = token.start() if len(trail) == depth else around
            trail.append(_ITEM)
        elif trail:
            trail.pop()


def _role(text: bytes, token: re.Match[bytes], trail: Trail) -> tuple[Role, str] | None:
    """What a string of an object's line is, and a label for it. This mirrors `storage.line_format`."""
    if trail[:1] == ("conflicts",):
        trail = trail[3:]
    elif trail[:1] == ("overrides",):
        trail = trail[2:] if trail[2:3] == ("components",) else ()
    if trail == ("link",) and not token[2]:
        return "path", "link"
    if len(trail) < 2 or trail[0] != "components":
        return None
    key = trail[1]
    if token[2]:
        return ("class", short_name(key)) if len(trail) == 2 and is_script_key(key) else None
    if len(trail) == 2:
        return None
    label = f"{short_name(key)}.{trail[2]}"
    if len(trail) > 3 and trail[-1] == "asset" and trail[-2] != "$dict" and _is_alone(text, token):
        return "path", label
    if key not in BUILT_IN:
        return ("text", label) if b"." in token[1] else None
    declared = class_info(BUILT_IN[key]).fields.get(trail[2])
    if declared and isinstance(declared.field_type, UniformType) and _is_color(token):
        return None
    # A path inside a dict is always tagged, so the dict's other strings are no paths.
    if declared and declared.holds_paths and all(each == _ITEM for each in trail[3:]):
        return "class" if declared.holds_classes else "path", label
    return None


def _is_color(token: re.Match[bytes]) -> bool:
    """A uniform's text is a colour if it can be, and else the path of an image."""
    return bool(parsed_color(token[1][1:-1].decode(errors="replace")))


def _is_alone(text: bytes, token: re.Match[bytes]) -> bool:
    """Whether a value is the only one in its braces."""
    before = text[text.rfind(b"{", 0, token.start()) + 1 : token.start()]
    return b"".join(before.split()) == b'"asset":' and bool(_CLOSES.match(text, token.end()))


def holder_of(text: bytes, reference: Reference) -> tuple[int | None, str]:
    """The id and name of the object that holds a reference."""
    found: dict[str, str] = {}
    for token, trail, _ in _strings(text, reference.line, len(text), 0) if reference.line >= 0 else ():
        if not trail or len(found) == 2:
            break
        if trail in (("id",), ("name",)) and not token[2]:
            with suppress(ValueError):
                found[trail[0]] = json.loads(token[1])
    identity = found.get("id", "")
    return int(identity, 16) if re.fullmatch("[0-9a-fA-F]+", identity) else None, found.get("name", "")


def rewritten(
    content: bytes,
    path: str,
    new_path: str,
    new_reference: Callable[[str, str], tuple[str, str]],
    names: Sequence[bytes] | None = None,
) -> bytes:
    """The content of the file at `path`, for `new_path`. `new_reference` maps each target and rest."""
    text, folder = as_utf8(content), os.path.dirname(new_path)
    pieces, at = [], 0
    for each in references_in(text, path, names if folder == os.path.dirname(path) else None):
        target, rest = new_reference(each.target, each.rest)
        if each.role == "text" or joined_path(folder, each.written) == target:
            continue
        written = target if os.path.isabs(plain_path(each.written)) else write_path(target, folder)
        pieces += [text[at : each.start], msgspec.json.encode(f"{written}{rest}")]
        at = each.end
    return _encoded_like(content, b"".join([*pieces, text[at:]])) if pieces else content


def with_text_replaced(content: bytes, path: str, old: str, new: str, is_place: Callable[[Trail], bool]) -> bytes:
    """A scene's content, with another text wherever `is_place` accepts the keys that lead to the old one."""
    text, spellings = as_utf8(content), (msgspec.json.encode(old), json.dumps(old).encode())
    if not any(each in text for each in spellings) or kind_of(text, path) != "scene":
        return content
    pieces, at = [], 0
    for token, trail, _ in _strings(text, 0, len(text), -1):
        if token[1] in spellings and not token[2] and is_place(tuple(each for each in trail if each != _ITEM)):
            pieces += [text[at : token.start(1)], msgspec.json.encode(new)]
            at = token.end(1)
    return _encoded_like(content, b"".join([*pieces, text[at:]])) if pieces else content


def with_aliases(
    content: bytes, path: str, renaming: Callable[[str], Renaming], names: Sequence[bytes] | None
) -> bytes:
    """A scene's content, with aliases on each link to a model in which a rename changes ids."""
    text, pieces, at = as_utf8(content), [], 0
    for each in references_in(text, path, names):
        if each.label != "link" or each.line < at or not (renamed := renaming(each.target)).ids:
            continue
        with suppress(ValueError, LookupError, AttributeError, GreenroomError):
            end, (start, stop) = _place_of_aliases(text, each.line)
            line = json.loads(text[each.line : end])
            if line["link"] == each.written:
                former = {read_id(old): read_id(new) for old, new in line.get("aliases", {}).items()}
                aliases = sorted(renamed.aliases(read_id(line["id"]), former).items())
                value = msgspec.json.encode({write_id(old): write_id(new) for old, new in aliases})
                pieces += [text[at:start], b',"aliases":' * (start == stop), value]
                at = stop
    return _encoded_like(content, b"".join([*pieces, text[at:]])) if pieces else content


def _place_of_aliases(text: bytes, start: int) -> tuple[int, tuple[int, int]]:
    """The end of the object at `start`, and the span of its aliases, which is empty if it has none."""
    depth, key, opened, span = 0, b"", 0, None
    for token in _TOKEN.finditer(text, start):
        if token[1]:
            key = token[1] if token[2] and depth == 1 else key
        elif token[0] in b"{[":
            depth += 1
            opened = token.start() if depth == 2 else opened
        elif (depth := depth - 1) == 0:
            last = start + len(text[start : token.start()].rstrip())
            return token.end(), span or (last, last)
        elif depth == 1 and key == b'"aliases"':
            span = opened, token.end()
    raise ValueError("The object does not end.")


def _encoded_like(content: bytes, text: bytes) -> bytes:
    return text if (name := _encoding(content)) == "utf-8" else text.decode().encode(name)
