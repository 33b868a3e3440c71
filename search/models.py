"""Which encoder and tagger an index uses."""

from ..engines.engine import Engine
from ..errors import CrisisrankError
from ..language.encoder import Encoder
from ..language.minilm import SPEC, load_minilm
from ..mappings.manifest import Manifest


def new_encoder(name: str | None) -> Encoder:
    """The encoder for an index that is about to be made."""
    if name not in (None, SPEC.name):
        raise CrisisrankError(f"{name!r} is not an encoder. Use minilm.")
    return load_minilm()


def check_names(engine: Engine, manifest: Manifest, encoder: str | None, tagger: str | None) -> None:
    """Refuse models other than the index's own, without loading any."""
    if encoder not in (None, manifest.encoder):
        raise CrisisrankError(
            f"{engine.name} was indexed with {manifest.encoder} ({manifest.dimensions} dimensions), not {encoder}.\n"
            "Leave out --encoder, or use a new index."
        )
    if tagger not in (None, manifest.tagger):
        raise CrisisrankError(
            f"{engine.name} was indexed with the tagger {manifest.tagger}, not {tagger}.\n"
            "Leave out --tagger, or use a new index."
        )


def index_encoder(engine: Engine, manifest: Manifest, name: str | None) -> Encoder:
    """The encoder that made an index's vectors."""
    encoder = new_encoder(name or manifest.encoder)
    if (encoder.spec.revision, encoder.spec.dimensions) != (manifest.revision, manifest.dimensions):
        raise CrisisrankError(
            f"{engine.name} was indexed with {manifest.revision}, not {encoder.spec.revision}.\n"
            "Export its posts and index them again."
        )
    return encoder
