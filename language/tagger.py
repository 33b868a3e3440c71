"""Taggers: they find the places and organisations that a post names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Protocol

import numpy as np
import regex

from ..errors import CrisisrankError
from .minilm import Reading, open_session
from .tagger_head import KINDS, THRESHOLDS, head_inputs, spans

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_TAGGER = "tweet"
WEIGHTS = Path(__file__).parent / "weights" / "tagger.onnx"
# What hashtags join to a place with no capital to part them: #prayforchile, #assamfloods.
HASHTAG_STARTS = ("prayfor", "pray4")
HASHTAG_ENDS = ("earthquake", "quake", "floods", "flood", "wildfires", "fires", "fire", "relief", "rains")

_HASHTAG_WORDS = regex.compile(
    rf"^(?:{'|'.join(HASHTAG_STARTS)})(?=\w\w)|(?<=\w\w)(?:{'|'.join(HASHTAG_ENDS)})+$", regex.IGNORECASE
)
_LATIN = regex.compile(r"\p{Latin}")  # to an English model, any word in another script looks like a name
_SPACY_LOCATIONS = {"GPE", "LOC", "FAC"}


@dataclass(frozen=True, slots=True)
class Names:
    """The distinct names in one post, in order, as its cleaned text writes them."""

    locations: list[str]
    organizations: list[str]


class Tagger(Protocol):
    @property
    def name(self) -> str: ...

    def tag(self, cleaned: Sequence[str], readings: Sequence[Reading]) -> list[Names]:
        """The names in each cleaned text, given MiniLM's readings of them. Safe to call from several threads."""
        ...


class TweetTagger:
    """A small network on the states that MiniLM has already worked out for the post's vector."""

    name = DEFAULT_TAGGER

    def __init__(self, head: Path | bytes) -> None:
        self._session = open_session(head)

    def tag(self, cleaned: Sequence[str], readings: Sequence[Reading]) -> list[Names]:
        counts = [len(reading.words) for reading in readings]
        found: list[tuple[list[str], list[str]]] = [([], []) for _ in readings]
        if any(counts):
            chances = np.asarray(self._session.run(None, head_inputs(readings))[0])
            for kind in KINDS:
                for post, start, end in spans(chances[:, kind], counts, THRESHOLDS[kind]):
                    name = "".join(readings[post].words[start:end]).strip(" ,:;-/&'’(")
                    if len(name) > 1 and _LATIN.search(name):
                        found[post][kind].append(name)
        return [
            Names(distinct(_HASHTAG_WORDS.sub("", place) for place in places), distinct(organizations))
            for places, organizations in found
        ]


class SpacyTagger:
    def __init__(self, name: str, pipeline: "Language") -> None:
        self.name = name
        self._pipeline = pipeline
        self._lock = Lock()  # a pipeline's vocabulary grows as it reads

    def tag(self, cleaned: Sequence[str], readings: Sequence[Reading]) -> list[Names]:
        with self._lock, self._pipeline.memory_zone():
            return [
                Names(
                    distinct(span.text for span in doc.ents if span.label_ in _SPACY_LOCATIONS),
                    distinct(span.text for span in doc.ents if span.label_ == "ORG"),
                )
                for doc in self._pipeline.pipe(cleaned)
            ]


def load_tagger(name: str = DEFAULT_TAGGER) -> Tagger:
    """Our own tagger, "tweet", or the entity recogniser of a spaCy pipeline given by name or path."""
    if name == DEFAULT_TAGGER:
        return TweetTagger(WEIGHTS)
    return SpacyTagger(name, _load_spacy(name))


def _load_spacy(name: str) -> "Language":
    try:
        import spacy
    except ImportError as error:
        raise CrisisrankError(
            f'The tagger "{name}" would be a spaCy pipeline, but spaCy is not installed.\n'
            f'Run: pip install "crisisrank[spacy]", or use the tagger "{DEFAULT_TAGGER}".'
        ) from error
    try:
        pipeline = spacy.load(name)
    except (OSError, ValueError, AttributeError, TypeError) as error:  # the last two: some other package
        raise CrisisrankError(
            f'"{name}" is not an installed spaCy pipeline or the folder of one.\n'
            f'Use the tagger "{DEFAULT_TAGGER}", or install the pipeline: python -m spacy download {name}'
        ) from error
    needed = {part for part in pipeline.pipe_names if "doc.ents" in pipeline.get_pipe_meta(part).assigns}
    if not needed:
        raise CrisisrankError(
            f'The spaCy pipeline "{name}" finds no entities. Use one with an "ner" component.'
        )
    feeders = {
        part for part, pipe in pipeline.pipeline if needed & set(getattr(pipe, "listening_components", ()))
    }
    pipeline.select_pipes(enable=needed | feeders)
    return pipeline


def distinct(names: Iterable[str]) -> list[str]:
    """The first spelling of each name."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return list(first.values())
