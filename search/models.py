"""Which encoder and tagger an index uses."""

from ..engines.engine import Engine
from ..errors import CrisisrankError
from ..language import minilm, pretrained
from ..language.encoder import Encoder, EncoderSpec
from ..language.word_vectors import MeanEncoder
from ..mappings.manifest import Manifest
from . import trained_encoder

_BUILT_IN = {spec.name: spec for spec in (minilm.SPEC, trained_encoder.SPEC)}


def new_spec(name: str | None) -> EncoderSpec:
    """That of the encoder for an index that is about to be made. An error unless it can be loaded."""
    if name is None or name == minilm.SPEC.name:
        return minilm.load_minilm().spec
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    source = _source(name)
    return EncoderSpec(source.name, source.revision, source.load().dimensions)


def check_names(engine: Engine, manifest: Manifest, encoder: str | None, tagger: str | None) -> None:
    """Refuse models other than the index's own, without loading any. A file may have moved, but not changed."""
    if encoder is not None and not (encoder in _BUILT_IN and encoder == manifest.encoder):
        _check_same(engine, manifest, _BUILT_IN.get(encoder) or _source(encoder))
    if tagger not in (None, manifest.tagger):
        raise CrisisrankError(
            f"{engine.name} was indexed with the tagger {manifest.tagger}, not {tagger}.\n"
            "Leave out --tagger, or use a new index."
        )


def index_encoder(engine: Engine, manifest: Manifest, name: str | None) -> Encoder:
    """The encoder that made an index's vectors."""
    if spec := _BUILT_IN.get(manifest.encoder):
        if (spec.revision, spec.dimensions) != (manifest.revision, manifest.dimensions):
            raise CrisisrankError(
                f"{engine.name} was indexed with {manifest.revision}, not {spec.revision}.\n"
                "Export its posts and index them again."
            )
        return minilm.load_minilm() if spec is minilm.SPEC else trained_encoder.TrainedEncoder(engine)
    table = pretrained.cached(manifest.revision)
    if table is None:
        source = pretrained.find_source(name or manifest.encoder)
        if source is None or source.revision != manifest.revision:
            raise CrisisrankError(
                f"{engine.name} was indexed with {manifest.encoder}, which is missing here or has changed.\n"
                "Install those word vectors, or give --encoder a copy of them."
            )
        table = source.load()
    return MeanEncoder(EncoderSpec(manifest.encoder, manifest.revision, manifest.dimensions), table)


def _source(name: str) -> pretrained.Source:
    if source := pretrained.find_source(name):
        return source
    raise CrisisrankError(
        f"{name!r} is not an encoder, a file or an installed spaCy pipeline.\n"
        f"Use {', '.join(_BUILT_IN)}, {pretrained.CHOICES}."
    )


def _check_same(engine: Engine, manifest: Manifest, asked: EncoderSpec | pretrained.Source) -> None:
    if asked.revision != manifest.revision:
        other = "the vectors that it holds now" if asked.name == manifest.encoder else asked.name
        raise CrisisrankError(
            f"{engine.name} was indexed with {manifest.encoder} ({manifest.dimensions} dimensions),"
            f" not {other}{f' ({asked.dimensions})' if asked.dimensions else ''}.\n"
            "Leave out --encoder, or index into a new folder."
        )
