"""Puts a user's GLSL after the engine's, and traces the compiler's errors back to the user's lines."""

import re
from functools import lru_cache

from greenroom.assets.shaders.shader import WORD, Shader, blanked

from ..programs import shader_source

PREFIX = "user_"
INTERFACE = "custom/interface.glsl"
"""A stage whose files have this among them gets the user's code."""

_COMMENT = re.compile(r"//.*")
_GLOBAL = re.compile(
    r"^(?:layout\(.*?\) )?(?:\w+ )+(\w+) ?[(;=\[{]|^#(?:define|ifn?def) (\w+)|defined\((\w+)|\b(u_\w+)", re.MULTILINE
)
"""The engine's shaders start each global declaration in the first column, and each member of a block with `u_`."""
_ERRORS = [
    re.compile(r"^\d+:(\d+)\(\d+\): (?:preprocessor )?error: *(.*)", re.MULTILINE),  # Mesa
    re.compile(r"^\d+\((\d+)\) ?: (?:fatal )?error(?: \w+)?: *(.*)", re.MULTILINE),  # NVIDIA
    re.compile(r"^ERROR: \d+:(\d+): *(.*)", re.MULTILINE),  # Apple, and AMD and Intel on Windows
]


@lru_cache(maxsize=32)
def engine_names(source: str) -> frozenset[str]:
    """The names that the engine's source declares globally, and those that it offers, without their prefix."""
    names = {"".join(found) for found in _GLOBAL.findall(_COMMENT.sub("", source))}
    return frozenset(names | {name.removeprefix(PREFIX) for name in names})


class Assembly:
    """The sources of one program.

    A name of the user's that the engine also has gets a prefix. So neither side sees the other's, and the interface is
    whatever the engine declares with that prefix. The user's code comes last, so that its macros reach nothing else.
    """

    def __init__(self, shader: Shader, vertex: tuple[str, ...], fragment: tuple[str, ...], defines: tuple[str, ...]):
        """`vertex` and `fragment` list the engine's files for each stage."""
        self._shader = shader
        ours = [shader_source(names, defines) + "\n" for names in (vertex, fragment)]
        self._taken = engine_names("".join(ours)) | {name.partition(" ")[0] for name in defines}
        # A log may not say which stage it is about, so the user's code starts on the same line in both.
        self._first_line = max(each.count("\n") for each in ours) + 1
        ours = [each + "\n" * (self._first_line - 1 - each.count("\n")) for each in ours]
        self.vertex = ours[0] + self._code(("vertex", "hull")) if INTERFACE in vertex else ours[0]
        self.fragment = ours[1] + self._code(None) if INTERFACE in fragment else ours[1]

    def name(self, word: str) -> str:
        """What a name of the user's is called in the program."""
        return PREFIX + word if word in self._taken or word.startswith(PREFIX) else word

    def _code(self, entries: tuple[str, ...] | None) -> str:
        """With `entries`, only the functions that those use: the others may need what only a fragment has."""
        shader, source = self._shader, self._shader.source
        for name in shader.functions.keys() - shader.words_used_by(*entries) if entries else ():
            for start, end in shader.functions[name]:
                lines = source[start:end].split("\n")
                kept = "\n".join(line if line.lstrip().startswith("#") else blanked(line) for line in lines)
                source = source[:start] + kept + source[end:]
        return WORD.sub(lambda found: self.name(found[0]), source) + "\n"

    def fault(self, log: str) -> str:
        return fault_in(log, self._shader, self._first_line)


def fault_in(log: str, shader: Shader, first_line: int) -> str:
    """The first error of a driver's log, with its file and line. Later ones mostly follow from it."""
    log = re.sub(rf"\b{PREFIX}", "", log)
    for pattern in _ERRORS:
        for number, message in pattern.findall(log):
            if int(number) >= first_line:
                return shader.at_line(int(number) - first_line, message.strip())
    return f"{shader.path}: {' '.join(re.sub('=+|GLSL (Compiler|Linker) failed', '', log).split())}"
