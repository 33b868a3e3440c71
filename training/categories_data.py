"""The category model's examples: IDRISI, CrisisLex, and the model-labelled and model-written files in data/."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crisisrank.language.categories import CATEGORIES, SIGNALS
from crisisrank.language.cleaning import clean, copy_key

OWN_DATA = Path(__file__).parent / "data"
WRITTEN = "model-written"
T6_STEP = 5  # one post in five is enough to learn what is unrelated

RELIEF = ("need", "offer", "money", "response")
PEOPLE = ("casualties", "missing", "displaced")
TOPICS = (*CATEGORIES, "money", "response")
SOURCES = {"Eyewitness": "eyewitness", "Government": "official", "NGOs": "charity"}

# The signals that a crowd class stands for. A class that stands for several does not tell them apart.
CLASSES = {
    "requests_or_urgent_needs": RELIEF,
    "rescue_volunteering_or_donation_effort": RELIEF,
    "infrastructure_and_utility_damage": ("damage",),
    "injured_or_dead_people": ("casualties",),
    "missing_or_found_people": ("missing",),
    "displaced_people_and_evacuations": ("displaced",),
    "caution_and_advice": ("advice",),
    "Donations and volunteering": RELIEF,
    "Infrastructure and utilities": ("damage",),
    "Affected individuals": PEOPLE,
    "Caution and advice": ("advice",),
    "Sympathy and support": ("sympathy",),
    "Other Useful Information": (),
    "Not applicable": (),
}

# The crowd gave each post one class, so "9 dead, 40 missing" is no evidence against "missing".
CUES = {
    "need": r"need|shortage|running (out|low)|rescue ?ph|trapped|stranded|no (food|water)",
    "offer": r"shelters?\b|supplies|deploy|sen(ds|ding|t)\b|provid|offer|distribut|teams?\b",
    "money": r"donat|fund",
    "response": r"rescue|red cross|army|guard|fema|deploy|relief|crews|troops",
    "damage": r"damag|destr[ou]|collaps|outage|without power|(roads?|bridges?) clos|flatten|homes lost",
    "casualties": r"dead|death|kill|die[ds]\b|injur|wounded|bod(y|ies)|fatalit|casualt|toll|mort[oi]|muert",
    "missing": r"missing|unaccounted|dispers[io]|desaparecid",
    "displaced": r"evacu|displac|homeless|flee|fled|sfollat",
    "advice": r"warning|alert|advis",
    "sympathy": r"pray|thoughts|condolence|rip\b|hearts? go",
}
_CUES = {signal: re.compile(rf"\b(?:{cue})", re.IGNORECASE) for signal, cue in CUES.items()}
_HARM = {"damage", *PEOPLE}  # with a number, such a report is usually factual
_NUMBER = re.compile(r"\b\d")
_UNRELATED = {signal: signal == "unrelated" for signal in SIGNALS}


@dataclass(frozen=True)
class Example:
    id: str
    event: str
    text: str
    labels: dict[str, bool]  # a signal that is absent is unknown
    model_labelled: frozenset[str] = frozenset()  # the signals whose labels come from data/


def read_examples(folder: Path) -> list[Example]:
    """Every training example, with cleaned text and without copies."""
    own = _model_labels()
    posts = [*_idrisi(folder), *_crisislex_t26(folder), *_crisislex_t6(folder, set(own)), *_written()]
    distinct: dict[str, Example] = {}
    for post in sorted(posts, key=lambda post: post.id not in own):
        if text := clean(post.text):
            labels = own.get(post.id, {})
            example = Example(post.id, post.event, text, post.labels | labels, frozenset(labels))
            distinct.setdefault(copy_key(post.text), example)
    return list(distinct.values())


def _class_labels(crowd_class: str, text: str) -> dict[str, bool]:
    meant = CLASSES[crowd_class]
    cleaned = clean(text)
    cued = {signal for signal, cue in _CUES.items() if cue.search(cleaned)}
    labels = {signal: False for signal in TOPICS if signal not in cued and signal not in meant}
    if meant == ("sympathy",):
        labels["factual"] = False
    elif _HARM.intersection(meant) and _NUMBER.search(cleaned):
        labels["factual"] = True
    if meant == PEOPLE and cued.intersection(PEOPLE):
        return labels | {signal: signal in cued for signal in PEOPLE}
    return labels | {meant[0]: True} if len(meant) == 1 else labels


def _idrisi(folder: Path) -> Iterator[Example]:
    for path in sorted((folder / "idrisi").glob("*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            for post in map(json.loads, lines):
                labels = _class_labels(post["humAID_class"], post["text"])
                yield Example(post["tweet_id"], path.stem, post["text"], labels)


def _crisislex_t26(folder: Path) -> Iterator[Example]:
    for event, (post_id, text, source, kind, informativeness) in _crisislex(folder / "crisislex-t26"):
        if informativeness == "Not related":
            yield Example(post_id, event, text, _UNRELATED)
        elif informativeness.startswith("Related") and kind in CLASSES:
            sources = {signal: source == name for name, signal in SOURCES.items()}
            yield Example(post_id, event, text, _class_labels(kind, text) | sources)


def _crisislex_t6(folder: Path, labelled: set[str]) -> Iterator[Example]:
    for number, (event, (quoted_id, text, label)) in enumerate(_crisislex(folder / "crisislex-t6")):
        post_id = quoted_id.strip("'")
        if number % T6_STEP == 0 or post_id in labelled:
            yield Example(post_id, event, text, _UNRELATED if label == "off-topic" else {"unrelated": False})


def _crisislex(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for path in sorted(folder.glob("*.csv")):
        event = path.name.split("-")[0].lower()
        if "queensland" not in event:  # kept for testing
            yield from ((event, row) for row in _rows(path)[1:])


def _written() -> Iterator[Example]:
    for signals, text in _rows(OWN_DATA / "categories-written.tsv", "excel-tab")[1:]:
        yield Example("", WRITTEN, text, {signal: signal in signals.split() for signal in TOPICS})


def _model_labels() -> dict[str, dict[str, bool]]:
    labels: dict[str, dict[str, bool]] = {}
    for name in ("categories-resources.csv", "categories-factual.csv"):
        (_, *signals), *rows = _rows(OWN_DATA / name)
        for post_id, *values in rows:
            marks = {signal: value == "1" for signal, value in zip(signals, values, strict=True)}
            labels.setdefault(post_id, {}).update(marks)
    return labels


def _rows(path: Path, dialect: str = "excel") -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, dialect))
