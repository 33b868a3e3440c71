"""Word bags as a file that a person edits: the paper's manual check."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from ..errors import CrisisrankError
from ..indexer.readers import read_text
from ..language.terms import words
from ..language.word_bags import Bag
from ..queries import Entities, Topic
from .brief import read_brief
from .formats import harmless
from .wordbag import topic_bags

_PREAMBLE = """\
# Word bags for `crisisrank search --bags FILE`. Add or remove any word or line.
# Under a [topic], each line is one bag: wordbag joins them, and wordbag-split averages their cosines.
# entities is loc, org or any to favour posts that name a place, an organisation or either, or else none.
"""
_COMMENT = re.compile(r"^\s*#.*|\s#(?:\s.*)?$")
_HEADING = re.compile(r"\[(.+)\]")
_ENTITIES = re.compile(r"entities\s*[=:]\s*(.*)", re.IGNORECASE)


@dataclass
class EditedBags:
    bags: list[Bag] = field(default_factory=list)
    entities: Entities | None = None


def bag_lines(topics: Sequence[Topic]) -> Iterator[str]:
    made = [(topic, topic_bags(topic)) for topic in topics]  # so that an error comes before any output
    yield _PREAMBLE
    for topic, bags in made:
        yield harmless(f"\n[{topic.id}]\n# {' '.join(topic.title.split())}\n")
        yield f"entities = {read_brief(topic).entities}\n"
        yield from (" ".join(bag) + "\n" for bag in bags)


def read_bags(path: str | Path) -> dict[str, EditedBags]:
    """By topic id. A file with no [topic] line has the one id ""."""
    found: dict[str, EditedBags] = {}
    topic = ""
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        line, where = _COMMENT.sub("", raw).strip(), f"{path}, line {number}"
        if heading := _HEADING.fullmatch(line):
            topic = heading[1].strip()
            if topic in found or "" in found:
                fault = f"[{topic}] comes twice" if topic in found else "the words above belong to no topic"
                raise CrisisrankError(f"{where}: {fault}.\nPut each topic's bags under its one [topic] line.")
            found[topic] = EditedBags()
        elif setting := _ENTITIES.fullmatch(line):
            if (kind := setting[1].lower()) not in get_args(Entities):
                raise CrisisrankError(
                    f"{where}: {kind!r:.40} is not a kind of entity. Use loc, org, any or none."
                )
            found.setdefault(topic, EditedBags()).entities = cast(Entities, kind)
        elif re.search(r"[][<>=]", line):
            raise CrisisrankError(
                f"{where}: {line!r:.60} is not a list of words, or a [topic] on a line of its own.\n"
                "Start from the file that `crisisrank bags` prints."
            )
        elif bag := words(line):
            found.setdefault(topic, EditedBags()).bags.append(bag)
    for topic, edited in (found or {"": EditedBags()}).items():
        if not edited.bags:
            raise CrisisrankError(
                f"{path} has no words{topic and f' under [{topic}]'}. Write one bag on each line."
            )
    return found


def topics_with_bags(path: str | Path, topics: Sequence[Topic]) -> list[tuple[Topic, EditedBags]]:
    """Each topic with its bags from the file. With no topic asked for, those of the file."""
    found = read_bags(path)
    topics = [topic for topic in topics if topic.id] or [Topic(id, "") for id in found]
    if "" in found and len(topics) == 1:
        return [(topics[0], found[""])]
    if missing := [topic.id for topic in topics if topic.id not in found]:
        raise CrisisrankError(
            f"{path} has no bags under [{missing[0]}].\nAdd them, or choose the topics that it has with --topic."
        )
    return [(topic, found[topic.id]) for topic in topics]
