"""Bluesky: post views, repository records and Jetstream events. A post's id is its at:// address."""

from collections.abc import Mapping
from typing import Any

from ..records import Deletion, Notice, Record
from .drafts import Draft
from .ids import required_id
from .mastodon import html_to_text

_POSTS = "app.bsky.feed.post"


def read(value: Mapping[str, Any]) -> Draft | Record | None:
    """None when the object is neither a Bluesky post nor an event."""
    if "did" in value and "kind" in value:
        return _read_event(value)
    record = value.get("record") or value.get("value")
    if isinstance(record, Mapping) and "text" in record and str(value.get("uri")).startswith("at://"):
        return _draft(value["uri"], record, (value.get("author") or {}).get("handle"))
    return None


def is_placeholder(value: Mapping[str, Any]) -> bool:
    """Whether the object stands in a thread for a post that cannot be shown."""
    return "uri" in value and bool(value.get("notFound") or value.get("blocked"))


def _read_event(event: Mapping[str, Any]) -> Draft | Record:
    commit = event.get("commit") or {}
    if commit.get("collection") != _POSTS:
        return Notice()
    uri = f"at://{event['did']}/{_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return Deletion(required_id(uri))
    return _draft(uri, commit["record"], None)


def _text(record: Mapping[str, Any]) -> Any:
    """The Bridgy Fed bridge cuts a long post to fit, and keeps the whole of it as HTML."""
    original = record.get("bridgyOriginalText")
    return html_to_text(original) if original and "[…]" in record["text"] else record["text"]


def _draft(uri: str, record: Mapping[str, Any], handle: str | None) -> Draft:
    account, _, key = uri.removeprefix("at://").split("/")
    return Draft(
        id=uri,
        text=_text(record),
        time=record.get("createdAt") or record.get("created_at"),
        author=handle,
        author_id=account,
        url=f"https://bsky.app/profile/{account}/post/{key}",
        lang=next(iter(record.get("langs") or ()), None),
        hashtags=record.get("tags"),
        verbatim=True,
    )
