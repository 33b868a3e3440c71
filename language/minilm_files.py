"""MiniLM's files: downloaded and prepared once, then read from the cache with no network call."""

import os
from pathlib import Path
from uuid import uuid4

from ..errors import CrisisrankError
from .cache import cache_folder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
GRAPH_VERSION = 1  # raise it with every change to minilm_graph.py


def model_files() -> tuple[Path, Path]:
    """The paths of the graph and of the tokenizer."""
    folder = cache_folder() / f"minilm-{COMMIT[:7]}-{GRAPH_VERSION}"
    graph, tokenizer = folder / "model.onnx", folder / "tokenizer.json"
    if not (os.path.exists(graph) and os.path.exists(tokenizer)):
        from .minilm_graph import build_graph

        store(tokenizer, _download("tokenizer.json").read_bytes())
        store(graph, build_graph(_download("onnx/model_quantized.onnx")))
    return graph, tokenizer


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=COMMIT))
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        raise CrisisrankError(
            f"Could not download {REPOSITORY} (23 MB) from Hugging Face: {type(error).__name__}.\n"
            f"Run this once while online, or copy crisisrank's cache from another machine to {cache_folder()}."
        ) from error


def store(path: Path, content: bytes) -> None:
    """Write a file so that other processes see all of it or nothing."""
    draft = path.with_name(uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise CrisisrankError(
            f"Could not write to {path.parent}: {error.strerror}.\nSet CRISISRANK_CACHE to a writable folder."
        ) from error
