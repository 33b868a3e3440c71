"""The tagger's labelled posts, as `clean` gives them: IDRISI, the Broad Twitter Corpus and WNUT-17."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crisisrank.language.cleaning import clean, spelled_out
from crisisrank.language.minilm import split_words
from crisisrank.language.tagger_head import BEGIN, INSIDE, KINDS, LOCATION, ORGANIZATION, OUTSIDE

UNKNOWN = -1  # a label that training passes over
_KINDS = {
    "LOC": LOCATION,
    "location": LOCATION,
    "ORG": ORGANIZATION,
    "corporation": ORGANIZATION,
    "group": ORGANIZATION,
}
_CHUNK = re.compile(r"(?<!\w)[#@]\w+|\w+|\S")
_CLINGS_LEFT = re.compile(r"[.,:;!?)%”]+|['’](s|m|d|re|ve|ll)|n['’]t", re.IGNORECASE)

Span = tuple[int, int, int]  # kind, start and end


@dataclass
class Example:
    source: str  # the event or the section
    words: list[str]
    labels: NDArray[np.int8]  # for each word and kind
    text: str = ""  # as posted
    gold: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))  # the crowd's names, by kind
    tagged: list[int] = field(default_factory=list)  # the words from handles, and hashtags of several words
    borrowed: frozenset[str] = frozenset()  # the keys of the model-written names in it

    def spans(self, kind: int) -> Iterator[tuple[int, int]]:
        labels = [*self.labels[:, kind].tolist(), OUTSIDE]
        for start, label in enumerate(labels):
            if label == BEGIN:
                yield start, next(end for end in range(start + 1, len(labels)) if labels[end] != INSIDE)

    def mark(self, kind: int, start: int, end: int) -> None:
        self.labels[start:end, kind] = [BEGIN] + [INSIDE] * (end - start - 1)


def key(name: str) -> str:
    """A name without case, "#", spaces or a leading "the"."""
    return re.sub(r"^\s*the\s|[#_\s]", "", name.casefold())


def labelled(source: str, text: str, spans: Iterable[Span]) -> Example:
    """Carry spans of a text's characters over to the words of the cleaned text."""
    written = list(_written_words(text))
    words = split_words(clean(text))
    matcher = SequenceMatcher(None, [word.strip() for word in words], [w for w, _, _ in written], False)
    origins = {a + n: written[b + n] for a, b, size in matcher.get_matching_blocks() for n in range(size)}
    example = Example(source, words, np.zeros((len(words), len(KINDS)), np.int8), text)
    example.tagged = [number for number, (_, _, tagged) in origins.items() if tagged]
    for kind, start, end in spans:
        if inside := [number for number, (word, at, _) in origins.items() if start - len(word) < at < end]:
            example.mark(kind, inside[0], inside[-1] + 1)
    return example


def find(words: list[str], keys: set[str] | frozenset[str]) -> Iterator[tuple[int, int]]:
    """The longest runs of words that spell one of the keys, from left to right."""
    plain = [word.strip().casefold() for word in words]
    start = 0
    while start < len(plain):
        ends = range(min(start + 6, len(plain)), start, -1)
        if end := next((end for end in ends if "".join(plain[start:end]) in keys), 0):
            yield start, end
        start = end or start + 1


def read_event(path: Path) -> list[Example]:
    """One IDRISI event. It has no labels for organisations."""
    examples = []
    for line in path.read_text("utf-8").splitlines():
        post = json.loads(line)
        mentions = post["location_mentions"]
        spans = [(LOCATION, mention["start_offset"], mention["end_offset"]) for mention in mentions]
        example = labelled(path.stem, post["text"], spans)
        example.gold[LOCATION].extend(mention["text"] for mention in mentions)
        example.labels[:, ORGANIZATION] = UNKNOWN
        examples.append(example)
    _label_hashtags(examples)
    return examples


def read_section(path: Path) -> Iterator[Example]:
    """One file in CoNLL format, with its tokens joined up as they were typed."""
    for block in re.split(r"\n\s*\n", path.read_text("utf-8").strip()):
        text, spans = "", []
        for line in block.split("\n"):
            token, _, label = line.rpartition("\t")
            joined = text.endswith(("@", "#", "(", "“", "$")) or _CLINGS_LEFT.fullmatch(token)
            continues = label.startswith("I-") or text.endswith("@")
            text += "" if joined else " "
            if (kind := _KINDS.get(label[2:])) is not None:
                continues = continues and spans and spans[-1][0] == kind and spans[-1][2] >= len(text) - 1
                start = spans.pop()[1] if continues else len(text)
                spans.append((kind, start, len(text) + len(token.rstrip(".,:;!?") or token)))
            text += token
        example = labelled(path.stem, text, spans)
        for kind in KINDS:
            example.gold[kind].extend("".join(example.words[start:end]) for start, end in example.spans(kind))
        yield example


def _written_words(text: str) -> Iterator[tuple[str, int, bool]]:
    """Each word, its place in the text, and whether it is from a handle or a hashtag of several words."""
    for chunk in _CHUNK.finditer(text):
        words = [word.strip() for word in split_words(spelled_out(chunk[0]))]
        tagged = chunk[0][0] == "@" or (chunk[0][0] == "#" and len(words) > 1)
        at = chunk.start()
        for word in words:
            at = text.index(word, at)
            yield word, at, tagged
            at += len(word)


def _label_hashtags(event: list[Example]) -> None:
    """IDRISI labels only whole words. Label "Chile" in #ChileQuake too, if it is mostly a place elsewhere."""
    named = Counter(key(name) for example in event for name in example.gold[LOCATION])
    keys = set(named)
    runs = [(example, *run) for example in event for run in find(example.words, keys)]
    seen = Counter(
        key("".join(post.words[start:end])) for post, start, end in runs if start not in post.tagged
    )
    for example, start, end in runs:
        name = key("".join(example.words[start:end]))
        unlabelled = start in example.tagged and not example.labels[start:end, LOCATION].any()
        if unlabelled and named[name] > max(1, seen[name] / 2):
            example.mark(LOCATION, start, end)
