"""all-MiniLM-L6-v2 in int8 on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from .cleaning import clean
from .encoder import EncoderSpec, Vectors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SPEC = EncoderSpec("minilm", "Xenova/all-MiniLM-L6-v2 int8", 384)


@dataclass(frozen=True, slots=True)
class Reading:
    """One pass of the model over one cleaned text."""

    vector: Vectors  # unit length to four decimals; zeros for an empty text


class MiniLM:
    spec = SPEC

    def __init__(self) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx"), options
        )
        tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    def read(self, cleaned: Sequence[str]) -> list[Reading]:
        """Run the model on cleaned texts, on the calling thread. Safe to call from several threads."""
        return [self._read(text) for text in cleaned]

    def encode(self, texts: Sequence[str]) -> Vectors:
        readings = self.read([clean(text) for text in texts])
        return np.array([r.vector for r in readings], np.float32).reshape(-1, SPEC.dimensions)

    def _read(self, text: str) -> Reading:
        if not text:
            return Reading(np.zeros(SPEC.dimensions, np.float32))
        ids = np.array([self._tokenizer.encode(text).ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = np.asarray(self._session.run(None, feed)[0])[0].mean(axis=0)
        return Reading((mean / np.linalg.norm(mean)).round(4))


@cache
def load_minilm() -> MiniLM:
    """The process's one copy of the model."""
    return MiniLM()
