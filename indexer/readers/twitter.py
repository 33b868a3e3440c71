"""What tweets have beyond the usual keys: API v1.1, archives, Gnip, API v2 with twarc2, and snscrape."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..records import Deletion, GeoScrub, Notice, Record
from .drafts import Draft
from .ids import required_id

Json = Mapping[str, Any]

_V1_KEYS = frozenset({"id_str", "retweeted_status", "extended_tweet", "truncated", "favorited"})
_V2_KEYS = frozenset(
    {"edit_history_tweet_ids", "referenced_tweets", "note_tweet", "reply_settings", "__twarc"}
)
_SNSCRAPE_KEYS = frozenset({"retweetedTweet", "renderedContent", "rawContent"})
_TWEET_KEYS = _V1_KEYS | _V2_KEYS | _SNSCRAPE_KEYS
_STREAM_MESSAGES = frozenset(
    {"limit", "disconnect", "warning", "status_withheld", "user_withheld", "friends", "friends_str", "info"}
)


@dataclass(frozen=True)
class Includes:
    """What a page of API v2 results keeps beside its tweets, by id."""

    users: dict[str, Json]
    tweets: dict[str, Json]
    places: dict[str, Json]

    @classmethod
    def of(cls, includes: Json | None) -> "Includes":
        kinds = ((includes or {}).get(kind) or () for kind in ("users", "tweets", "places"))
        return cls(*({item.get("id"): item for item in kind} for kind in kinds))


NO_INCLUDES = Includes({}, {}, {})


def complete(draft: Draft, value: Json, includes: Includes) -> None:
    """Add what the object holds if it is a tweet: above all, its whole text."""
    keys = value.keys()
    if "verb" in value and "postedTime" in value:
        _complete_gnip(draft, value)
    elif includes is NO_INCLUDES and keys.isdisjoint(_TWEET_KEYS):
        return
    elif not keys.isdisjoint(_V1_KEYS):
        _complete_v1(draft, value)
    elif includes is not NO_INCLUDES or not keys.isdisjoint(_V2_KEYS):
        _complete_v2(draft, value, includes)
    else:
        _complete_snscrape(draft, value)


def notice(value: Json) -> Record | None:
    """The compliance or stream message that the object is, if any."""
    if deleted := value.get("delete"):
        status = deleted.get("status") or deleted.get("tweet")
        return Deletion(required_id(_first(status, "id_str", "id"))) if status else Notice()
    if scrub := value.get("scrub_geo"):
        author = _first(scrub, "user_id_str", "user_id") or _part(scrub, "user").get("id")
        last = _first(scrub, "up_to_status_id_str", "up_to_status_id", "up_to_tweet_id")
        return GeoScrub(required_id(author), required_id(last))
    if value.get("verb") == "delete":
        return Deletion(required_id(_gnip_id(value["object"])))
    if value.get("action") == "delete":
        return Deletion(required_id(value.get("id")))
    return Notice() if len(value) == 1 and not _STREAM_MESSAGES.isdisjoint(value) else None


def is_empty_page(value: Json) -> bool:
    return bool(value) and value.keys() <= {"meta", "errors", "__twarc"}


def _complete_v1(draft: Draft, tweet: Json) -> None:
    draft.is_tweet = True
    draft.text = _v1_text(tweet) or draft.text
    if original := _part(tweet, "retweeted_status"):
        _restore_retweet(draft, _part(original, "user").get("screen_name"), _v1_text(original))
    if not tweet.get("coordinates"):
        _add_latitude_first_point(draft, tweet)


def _v1_text(tweet: Json) -> Any:
    return (
        _note(tweet) or _part(tweet, "extended_tweet").get("full_text") or _first(tweet, "full_text", "text")
    )


def _complete_gnip(draft: Draft, activity: Json) -> None:
    actor, shared = _part(activity, "actor"), _part(activity, "object")
    draft.is_tweet = True
    draft.id, draft.text, draft.lang = _gnip_id(activity), _gnip_text(activity), activity.get("twitter_lang")
    draft.author, draft.author_id = actor.get("preferredUsername"), _gnip_id(actor)
    draft.place = _part(activity, "location").get("displayName")
    _add_latitude_first_point(draft, activity)
    if activity["verb"] == "share":
        _restore_retweet(draft, _part(shared, "actor").get("preferredUsername"), _gnip_text(shared))


def _gnip_id(value: Json) -> str:
    return str(value.get("id") or "").rpartition(":")[2]


def _gnip_text(activity: Json) -> Any:
    return _part(activity, "long_object").get("body") or activity.get("body")


def _complete_v2(draft: Draft, tweet: Json, includes: Includes) -> None:
    geo = _part(tweet, "geo")
    draft.is_tweet = True
    draft.text = _note(tweet) or draft.text
    draft.author = draft.author or _v2_author(tweet, includes)
    draft.place = includes.places.get(geo.get("place_id", ""), geo).get("full_name") or draft.place
    for reference in tweet.get("referenced_tweets") or ():
        if reference.get("type") == "retweeted":
            original = includes.tweets.get(reference.get("id")) or reference
            _restore_retweet(draft, _v2_author(original, includes), _note(original) or original.get("text"))


def _v2_author(tweet: Json, includes: Includes) -> Any:
    return includes.users.get(tweet.get("author_id", ""), _part(tweet, "author")).get("username")


def _note(tweet: Json) -> Any:
    return _part(tweet, "note_tweet").get("text")


def _complete_snscrape(draft: Draft, tweet: Json) -> None:
    draft.is_tweet = True
    if original := _part(tweet, "retweetedTweet"):
        _restore_retweet(
            draft, _part(original, "user").get("username"), _first(original, "rawContent", "content")
        )


def _restore_retweet(draft: Draft, author: Any, original: Any) -> None:
    """A retweet's own text is cut off; the original's is whole."""
    if not original:
        return
    if author:
        draft.text = f"RT @{author}: {original}"
    elif draft.text.startswith("RT @"):
        draft.text = f"{draft.text.partition(':')[0]}: {original}"
    else:
        draft.text = original


def _add_latitude_first_point(draft: Draft, tweet: Json) -> None:
    """`geo` looks like GeoJSON in API v1.1 and Gnip, but has the latitude first."""
    pair = _part(tweet, "geo").get("coordinates")
    if isinstance(pair, list) and len(pair) == 2:
        draft.lat, draft.lon = pair


def _part(value: Json, key: str) -> Json:
    part = value.get(key)
    return part if isinstance(part, dict) else {}


def _first(value: Json, *keys: str) -> Any:
    return next((value[key] for key in keys if value.get(key)), None)
