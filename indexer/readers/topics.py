"""Topic files: TREC, JSON, a table with a header, or one query a line."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...errors import CrisisrankError
from ...language.cleaning import unescaped
from ...queries.topic import Topic
from .columns import plain_name
from .delimited import SEPARATORS, split
from .json_values import JsonScanner
from .problems import Unreadable, printable
from .tables import HEADER_ROWS, names_in
from .text import read_text

_NAMES = {
    "id": ("id", "num", "number", "no", "qid", "queryid", "topicid", "topicnumber", "topic"),
    "title": ("title", "query", "text", "question", "topic"),
    "description": ("description", "desc"),
    "narrative": ("narrative", "narr"),
}
_TREC_FIELDS = {
    **{"num": "id", "title": "title", "query": "title"},
    **{"desc": "description", "description": "description", "narr": "narrative", "narrative": "narrative"},
}
_IS_TREC = re.compile(r"<\s*(?:top|topic|num|title)(?:\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<\s*+(/?)\s*+(?:[a-z]{2}-)?([a-z_]++)((?:\s++[\w:]++\s*+=[^<>]*+)?)\s*+>", re.IGNORECASE)
_OTHER_SECTIONS = {"querytime", "querytweettime", "dom", "con", "fac", "def", "smry", "head", "subtopic"}
_NUMBER_ATTRIBUTE = re.compile(r"""\b(?:number|num|id)\s*=\s*["']?([^"'\s]+)""", re.IGNORECASE)
_LABEL = re.compile(r"^\s*(?:number|topic|title|description|narrative)\s*[:：]", re.IGNORECASE)
_DECORATION = re.compile(
    r"<!--(?:(?!<!--).)*?-->|^[ \t]*+(?:[*=_-]{4,}+|```\w*+|// [^\n]*+)[ \t]*+$", re.MULTILINE | re.DOTALL
)
_IS_JSON = re.compile(r'[\s\[]*\{\s*"')
_IS_JSON_LIST = re.compile(r'\s*\[\s*"')
_ID_AND_QUERY = re.compile(r'\s*"?([A-Za-z_-]*+\d++)"?\s*+[,;|](?!\d)(.+)')

Fields = dict[str, str]


def read_topics(path: str | Path) -> list[Topic]:
    return parse_topics(read_text(path), str(path))


def parse_topics(text: str, source: str) -> list[Topic]:
    """The topics in order. A topic without an id is numbered by its place in the file."""
    topics: dict[str, Topic] = {}
    try:
        for number, fields in enumerate(_entries(text.removeprefix("\ufeff")), 1):
            topic = _topic(fields, number)
            if topics.setdefault(topic.id, topic) is not topic:
                raise Unreadable(f"two topics have the id {topic.id}; give each its own")
    except (Unreadable, csv.Error) as error:
        raise CrisisrankError(f"{source}: {error}.") from None
    if not topics:
        raise CrisisrankError(f"{source} holds no topics. Write one query a line, or TREC <top> blocks.")
    return list(topics.values())


def _topic(fields: Fields, number: int) -> Topic:
    id, title, description, narrative = (printable(" ".join(fields.get(name, "").split())) for name in _NAMES)
    topic = Topic(id.replace(" ", "-") or str(number), title, description, narrative)
    if not topic.text:
        raise Unreadable(f"topic {topic.id} is empty; give it a title or a description")
    return topic


def _entries(text: str) -> Iterator[Fields]:
    text = _DECORATION.sub("", io.StringIO(text, newline=None).read())
    if "\0" in text:
        raise Unreadable("not a text file; save the topics as UTF-8 text or CSV")
    if _IS_JSON.match(text):
        return _from_json(text)
    if _IS_JSON_LIST.match(text):
        return _from_json(f'{{"topics": {text}}}')
    if _IS_TREC.search(text):
        return _from_trec(text)
    lines = text.split("\n")
    for index, line in enumerate(lines[:HEADER_ROWS]):
        for separator in SEPARATORS:
            header = split(line, separator)
            if _is_header(header, is_first=not "".join(lines[:index]).strip()):
                return _from_table(header, lines[index + 1 :], separator if len(header) > 1 else "\t")
    return _from_lines(lines)


def _from_trec(text: str) -> Iterator[Fields]:
    """Tags are often unclosed or misplaced, so a topic ends at either <top> tag or at a second <num>."""
    tags = [
        tag
        for tag in _TAG.finditer(text)
        if tag[2].lower() in {"top", "topic", *_TREC_FIELDS, *_OTHER_SECTIONS}
    ]
    parts: dict[str, list[str]] = {}
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=False):
        name, opens = tag[2].lower(), not tag[1]
        field = _TREC_FIELDS.get(name) if opens else None
        if parts and (name in ("top", "topic") or (field in parts and field in ("id", "title"))):
            yield {key: " ".join(texts) for key, texts in parts.items()}
            parts = {}
        if name in ("top", "topic") and (number := _NUMBER_ATTRIBUTE.search(tag[3])):
            parts["id"] = [number[1]]
        if field:
            content = _LABEL.sub("", _TAG.sub(" ", text[tag.end() : end]))
            parts.setdefault(field, []).append(unescaped(content))
    if parts:
        yield {key: " ".join(texts) for key, texts in parts.items()}


def _from_json(text: str) -> Iterator[Fields]:
    for line, _, value in JsonScanner(io.StringIO(text)):
        if isinstance(value, Unreadable):
            raise Unreadable(f"line {line}: {value}")
        listed = value.get("topics", value.get("queries"))
        if listed is None and not _named_fields(value):
            listed = value
        if isinstance(listed, dict):  # by id
            yield from ({"id": id} | _json_fields(topic) for id, topic in listed.items())
        else:
            yield from map(_json_fields, listed if isinstance(listed, list) else [value])


def _json_fields(topic: Any) -> Fields:
    if isinstance(topic, str):
        return {"title": topic}
    return _named_fields(topic) if isinstance(topic, dict) else {}


def _named_fields(value: Mapping[str, Any]) -> Fields:
    plain = {plain_name(key): item for key, item in value.items() if type(item) in (str, int, float)}
    fields = {}
    for field in ("title", "id", "description", "narrative"):  # "topic" is the id only beside a title
        if name := next((name for name in _NAMES[field] if name in plain), None):
            fields[field] = str(plain.pop(name))
    return fields


def _is_header(cells: list[str], is_first: bool) -> bool:
    fields = _named_fields(dict.fromkeys(cells, ""))
    return len(fields) > 1 or (is_first and "title" in fields)


def _from_table(header: list[str], lines: list[str], separator: str) -> Iterator[Fields]:
    rows = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    for row in filter(names_in, rows):
        if len(names_in(row)) > len(header):
            raise Unreadable(
                f"the row that starts {row[0]!r:.60} has more cells than the header; quote its text"
            )
        yield _named_fields(dict(zip(header, row, strict=False)))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell


def _from_lines(lines: list[str]) -> Iterator[Fields]:
    lines = [line for line in lines if line.strip(SEPARATORS + " ") and line.strip() and line[:2] != "# "]
    pairs = [pair for line in lines if (pair := _ID_AND_QUERY.fullmatch(line))]
    if len(pairs) == len(lines) > 1:  # a table of ids and queries without its header
        yield from ({"id": pair[1], "title": _unquoted(pair[2])} for pair in pairs)
        return
    for line in lines:
        id, tab, query = line.lstrip().partition("\t")
        has_id = tab and (query.strip() or " " not in id.strip() and re.search(r"\d", id))
        yield {"id": id, "title": query} if has_id else {"title": line}
