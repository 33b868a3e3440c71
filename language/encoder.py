"""What an index needs from an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class EncoderSpec:
    """Identifies an encoder. Vectors are comparable only when revision and dimensions agree."""

    name: str
    revision: str
    dimensions: int


class Encoder(Protocol):
    @property
    def spec(self) -> EncoderSpec: ...

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row per raw text, which the encoder cleans in its own way. A row of zeros means no vector."""
        ...
