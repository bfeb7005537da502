"""Finding what refers to a file, anywhere in a project."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from greenroom.assets.shaders.shader import SHADER_SUFFIX
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import PROJECT_FILE, link_target, real_path

from .cancelling import cancellable
from .document import Document
from .journal_format import write_start
from .moving import foreign
from .moving.paths import Moves, all_files
from .moving.references import as_utf8, holder_of, kind_of, references_in
from .scripts import imported_by


@dataclass(frozen=True)
class Use:
    file: str
    """The file that holds the reference. For a scene that was never saved, "Untitled" in its folder."""
    target: str
    object_id: int | None
    label: str
    """Where in the file it is, such as "Crate: MeshRenderer.texture"."""


def holders(files: Iterable[str], unreadable: list[str] | None = None) -> Iterator[tuple[str, bytes]]:
    """The path and text of each of these files that can name other files."""
    seen = set()
    for file in cancellable(files):
        if not file.lower().endswith((*foreign.SUFFIXES, SHADER_SUFFIX, f"/{PROJECT_FILE}")) or not os.path.isfile(
            file
        ):
            continue
        # The paths in Greenroom's own files start at the target of a symbolic link.
        path = link_target(file) if file.lower().endswith((".json", SHADER_SUFFIX)) else file
        if path not in seen:
            seen.add(path)
            try:
                yield path, foreign.text_of(path)
            except OSError:
                if unreadable is not None:
                    unreadable.append(path)


def unsaved_texts(documents: Iterable[Document]) -> dict[str, bytes]:
    """What saving would write, for each scene and prefab with unsaved changes."""
    texts = {}
    for document in documents:
        for path in document.unsaved_prefabs.paths:
            try:
                texts[path] = document.unsaved_prefabs.content(path)
            except GreenroomError:
                continue
        if document.is_only_copy or not document.path:
            place = document.path or f"{document.folder}/Untitled"
            while not document.path and place in texts:
                place += " "
            texts[place] = write_start(document.scene.root, place)
    return texts


def find_uses(project: str, paths: Iterable[str], unsaved: Mapping[str, bytes] = {}) -> list[Use]:
    """Every reference to these files, or to files in these folders. `unsaved` texts replace their files."""
    # A file is among the paths exactly if moving them would move it.
    asked = Moves({path: f"{path}*" for path in paths})
    names = None if any(map(os.path.isdir, asked.pairs)) else asked.names
    uses = []
    replaced = set(map(real_path, unsaved))
    on_disk = (each for each in holders(all_files(project)) if not replaced or real_path(each[0]) not in replaced)
    for file, content in chain(unsaved.items(), on_disk):
        if not kind_of(text := as_utf8(content), file):
            targets = foreign.foreign_references(text, file).items()
            uses += [Use(file, target, None, written) for target, written in targets if asked.path(target) != target]
            continue
        for each in references_in(text, file, names):
            if asked.path(each.target) != each.target:
                identity, name = holder_of(text, each)
                uses.append(Use(file.rstrip(), each.target, identity, f"{name}: {each.label}" if name else each.label))
    return sorted(dict.fromkeys(uses), key=lambda use: use.file)


def find_imports(project: str, paths: list[str], scene_folder: str) -> list[Use]:
    """The imports of these scripts, or of scripts in these folders."""
    asked, below = set(paths), tuple(f"{path}/" for path in paths if os.path.isdir(path))
    if not below and not any(path.lower().endswith(".py") for path in paths):
        return []
    scripts, uses = [file for file in all_files(project) if file.lower().endswith(".py")], []
    modules = {file for file in scripts if file in asked or file.startswith(below)}
    for script in cancellable(scripts if modules else ()):
        imported = modules.intersection(imported_by(script, project, scene_folder)) - {script}
        uses += [Use(script, each, None, f"imports {os.path.basename(each)}") for each in sorted(imported)]
    return uses
