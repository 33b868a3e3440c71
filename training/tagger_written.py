"""More examples for the tagger, made from the model-written names and lines in data/."""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from tagger_data import UNKNOWN, Example, find, key, labelled

from crisisrank.language.minilm import split_words
from crisisrank.language.tagger import HASHTAG_ENDS, HASHTAG_STARTS
from crisisrank.language.tagger_head import KINDS, LOCATION, ORGANIZATION, OUTSIDE

WRITTEN = "model-written"
_DATA = Path(__file__).parent / "data"
_SLOT = re.compile(r"\{(#?)(\w+)\}")
_SLOT_KINDS = {"place": LOCATION, "joined": LOCATION, "org": ORGANIZATION}
_FILLINGS = 30  # of each line


@cache
def names() -> dict[str, list[str]]:
    """The lists of tagger-names.txt, by their headings."""
    parts = re.split(r"^\[(\w+)\]$", (_DATA / "tagger-names.txt").read_text("utf-8"), flags=re.MULTILINE)
    return {
        heading: [name.strip() for name in re.split(r"[,\n]", body) if name.strip()]
        for heading, body in zip(parts[1::2], parts[2::2], strict=True)
    }


def written_examples(chance: random.Random) -> Iterator[Example]:
    lines = (_DATA / "tagger-lines.txt").read_text("utf-8").splitlines()
    for line in [line for line in lines if not line.startswith("# ")] * _FILLINGS:
        text, spans, borrowed = _filled(line, chance)
        example = labelled(WRITTEN, text, spans)
        example.borrowed = frozenset(borrowed)
        for start, end in example.spans(ORGANIZATION):  # "Kenya Red Cross" may count as naming Kenya
            example.labels[start:end, LOCATION] = UNKNOWN
        yield example


def with_other_places(example: Example, chance: random.Random) -> Example:
    """The post with its places swapped for others, so that the head learns contexts and not one event's map."""
    words, labels, borrowed = list(example.words), example.labels, set()
    for start, end in reversed(list(example.spans(LOCATION))):
        name = chance.choice(names()["place"])
        borrowed.add(key(name))
        new = split_words(" " * words[start].startswith(" ") + name)
        words[start:end] = new
        row = Example(WRITTEN, new, np.full((len(new), len(KINDS)), labels[start, ORGANIZATION].clip(max=0)))
        row.mark(LOCATION, 0, len(new))
        labels = np.concatenate([labels[:start], row.labels, labels[end:]])
    return Example(example.source, words, labels, borrowed=frozenset(borrowed))


def label_organizations(example: Example) -> None:
    """Fill in what the lists tell of an IDRISI post's organisations. Other capitalised words stay unknown."""
    for number, word in enumerate(example.words):
        if number not in example.tagged and word == word.lower() and not word.strip().isdigit():
            example.labels[number, ORGANIZATION] = OUTSIDE
    example.labels[example.labels[:, LOCATION] > 0, ORGANIZATION] = OUTSIDE
    for start, end in find(example.words, _keys("plain")):
        example.labels[start:end, ORGANIZATION] = OUTSIDE
    for start, end in find(example.words, _keys("org")):
        name = "".join(example.words[start:end]).strip()
        if len(name) > 4 or name.isupper():  # not "who" or "care"
            example.mark(ORGANIZATION, start, end)
            before = example.labels[max(0, start - 1) : start]
            if before[:, LOCATION].any():  # "Texas National Guard": where the name begins is open
                example.labels[start - 1 : start + 1, ORGANIZATION] = UNKNOWN


@cache
def _keys(heading: str) -> frozenset[str]:
    return frozenset(map(key, names()[heading]))


def _filled(line: str, chance: random.Random) -> tuple[str, list[tuple[int, int, int]], list[str]]:
    """A line with its slots filled, the spans of the names in it, and their keys. {#org} has no spaces."""
    text, spans, borrowed = "", [], []
    parts = _SLOT.split(line)
    for before, squeezed, slot in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        name = chance.choice(names()["place" if slot == "joined" else slot])
        borrowed.append(key(name))
        if slot == "joined":
            forms = [start + name for start in HASHTAG_STARTS] + [name + end for end in HASHTAG_ENDS]
            name = chance.choice(forms).lower()
        elif slot == "org" and chance.random() < 0.15:
            name = f"{chance.choice(names()['place'])} {chance.choice(names()['body'])}"
        name = re.sub(r"\W", "", name) if squeezed else name
        text += before + name
        if slot in _SLOT_KINDS:
            spans.append((_SLOT_KINDS[slot], len(text) - len(name), len(text)))
    return text + parts[-1], spans, borrowed
