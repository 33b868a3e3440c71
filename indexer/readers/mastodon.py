"""Mastodon: statuses, whose text is HTML, and the events of its streaming API."""

import html
import json
import re
from collections.abc import Mapping
from typing import Any

from ..records import Deletion, Notice, Record
from .columns import draft_of
from .drafts import Draft
from .ids import required_id

# Servers sanitise a status down to a few tags, and escape every other angle bracket.
_LINE_BREAK = re.compile(r"<br ?/?>|</li>", re.IGNORECASE)
_BLOCK_END = re.compile(r"</(?:p|blockquote|pre|h\d)>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def is_status(value: Mapping[str, Any]) -> bool:
    return "content" in value and isinstance(value.get("account"), Mapping)


def complete(draft: Draft, status: Mapping[str, Any]) -> None:
    account = status["account"]
    draft.author, draft.author_id = account.get("acct") or account.get("username"), account.get("id")
    draft.text, draft.verbatim = _text(status), True
    if boosted := status.get("reblog"):
        draft.text = f"RT @{boosted['account']['acct']}: {_text(boosted)}"
        draft.url = draft.url or boosted.get("url")
        draft.lang = draft.lang or boosted.get("language")


def read_event(value: Mapping[str, Any]) -> Draft | Record | None:
    """None when the object is not a streaming event."""
    if "event" not in value or "payload" not in value:
        return None
    payload = value["payload"]
    if value["event"] == "delete":
        return Deletion(required_id(payload))
    if value["event"] not in ("update", "status.update"):
        return Notice()
    status = json.loads(payload) if isinstance(payload, str) else payload
    draft = draft_of(status)
    complete(draft, status)
    return draft


def _text(status: Mapping[str, Any]) -> str:
    """The content warning, if any, and then the content."""
    return f"{status.get('spoiler_text') or ''}\n\n{html_to_text(status['content'] or '')}".strip()


def html_to_text(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BLOCK_END.sub("\n\n", _LINE_BREAK.sub("\n", markup)))).strip()
