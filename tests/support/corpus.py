"""The public models and maps in ../shared/corpus, read in place."""

import json
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"the corpus is not at {CORPUS}")
EXPECTED = json.loads((CORPUS / "expected.json").read_bytes()) if CORPUS.is_dir() else {"gltf": {}, "meshes": {}}
