"""Imports run one way, from the command line down to the fields."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest
from conftest import ROOT

BELOW_SEARCH = {"indexer", "engines", "queries", "language", "mappings"}
# Of what lies below search, the command line and the page take only values, never an engine or a model.
VALUES = {"queries", "mappings", "indexer.records", "indexer.readers", "language.categories"}
MAY_IMPORT = {
    "cli": {"web", "search", "evaluation", "kibana", *VALUES},
    "web": {"search", "evaluation", "kibana", *VALUES},
    "kibana": {"search", *BELOW_SEARCH},
    "evaluation": {"search", *BELOW_SEARCH},
    "search": BELOW_SEARCH,
    "indexer": {"engines", "language", "queries", "mappings"},
    "engines": {"queries", "mappings"},
    "queries": {"mappings"},
    "language": set(),
    "mappings": set(),
}


def imports(folder):
    """Each file of a folder with each module that it imports."""
    for file in (ROOT / folder).rglob("*.py"):
        package = ".".join(["crisisrank", *file.parent.relative_to(ROOT).parts])
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((file.name, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_import_directions(folder):
    allowed = tuple(f"crisisrank.{name}." for name in {folder, "errors", *MAY_IMPORT[folder]})
    ours = [(file, module) for file, module in imports(folder) if module.startswith("crisisrank")]
    assert ours
    assert [(file, module) for file, module in ours if not f"{module}.".startswith(allowed)] == []


def test_queries_need_numpy_at_most():
    used = {module.split(".")[0] for folder in ("queries", "mappings") for _, module in imports(folder)}
    assert used - sys.stdlib_module_names == {"crisisrank", "numpy"}


def test_the_program_starts_without_heavy_libraries():
    code = "import sys, crisisrank.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    heavy = (
        "onnxruntime onnx spacy gensim scipy nltk fastapi elastic_transport huggingface_hub openpyxl thinc"
    )
    assert set(heavy.split()).intersection(loaded) == set()
