"""The document's fields, read from posts.json, which is their one definition."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# A stored post, keyed by the fields of posts.json. A field with no value is left out.
# `embedding` is a float32 array, and is loaded only on request.
Document = dict[str, Any]


def post_mapping() -> Json:
    """A fresh copy of the Elasticsearch mapping."""
    return json.loads(Path(__file__).with_name("posts.json").read_bytes())


SIGNAL_NAMES: tuple[str, ...] = tuple(post_mapping()["properties"]["signals"]["properties"])

# Yes-or-no fields that a Ranking can weight, each true when any of its stored fields is.
FLAGS: dict[str, tuple[str, ...]] = {
    "has_location": ("has_location",),
    "has_organization": ("has_organization",),
    "has_entity": ("has_location", "has_organization"),
}


def field_value(document: Document, name: str) -> float:
    """The value, from 0 to 1, of a flag or a signal."""
    if name in FLAGS:
        return float(any(document[stored] for stored in FLAGS[name]))
    return document["signals"][name]
