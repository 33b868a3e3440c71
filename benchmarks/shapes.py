"""Writes the same posts in each format that `index` reads."""

import csv
import gzip
import html
import zipfile
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

import openpyxl
import orjson

from crisisrank.mappings.fields import Json

Writer = Callable[[Path, list[Json]], Path]  # into a folder that does not exist yet

_TEXTS = 250


def repeating(file: Path) -> list[Json]:
    """The posts with only 250 texts among them, so that the models do not hide everything else."""
    posts = [orjson.loads(line) for line in file.read_bytes().splitlines()]
    return [post | {"text": " ".join(posts[n % _TEXTS]["text"].split())} for n, post in enumerate(posts)]


def _file(name: str, content: Callable[[list[Json]], bytes]) -> Writer:
    def write(folder: Path, posts: list[Json]) -> Path:
        folder.mkdir()
        (folder / name).write_bytes(content(posts))
        return folder / name

    return write


def _lines(values: Iterable[Json]) -> bytes:
    return b"".join(orjson.dumps(value) + b"\n" for value in values)


def _each(shape: Callable[[Json], Json]) -> Writer:
    return _file("posts.jsonl", lambda posts: _lines(map(shape, posts)))


def _tweet(post: Json) -> Json:
    time = datetime.fromisoformat(post["created_at"]).strftime("%a %b %d %H:%M:%S +0000 %Y")
    user = {"id_str": "7", "screen_name": "relief", "description": "about me " * 15}
    return {"id_str": post["id"], "full_text": post["text"], "created_at": time, "user": user, "entities": {}}


def _gnip(post: Json) -> Json:
    id, actor = f"tag:search.twitter.com,2005:{post['id']}", {"preferredUsername": "relief"}
    return {"id": id, "verb": "post", "body": post["text"], "postedTime": post["created_at"], "actor": actor}


def _pages(posts: list[Json]) -> bytes:
    tweets, includes = (
        [post | {"author_id": "7"} for post in posts],
        {"users": [{"id": "7", "username": "r"}]},
    )
    return _lines({"data": tweets[at : at + 100], "includes": includes} for at in range(0, len(posts), 100))


def _archive(posts: list[Json]) -> bytes:
    tweets = [{"tweet": _tweet(post)} for post in posts]
    return b"window.YTD.tweets.part0 = " + orjson.dumps(tweets, option=orjson.OPT_INDENT_2)


def _snscrape(post: Json) -> Json:
    kind = {"_type": "snscrape.modules.twitter.Tweet", "user": {"username": "relief"}}
    return kind | {"id": int(post["id"]), "rawContent": post["text"], "date": post["created_at"]}


def _bluesky(post: Json) -> Json:
    record = {"$type": "app.bsky.feed.post", "text": post["text"], "createdAt": post["created_at"]}
    uri = f"at://did:plc:relief/app.bsky.feed.post/{post['id']}"
    return {"uri": uri, "author": {"did": "did:plc:relief", "handle": "relief.example"}, "record": record}


def _mastodon(post: Json) -> Json:
    content = {"content": f"<p>{html.escape(post['text'])}</p>", "account": {"id": "7", "acct": "relief"}}
    return {
        "id": post["id"],
        "created_at": post["created_at"],
        "uri": f"https://m.example/{post['id']}",
    } | content


def _csv(folder: Path, posts: list[Json]) -> Path:
    folder.mkdir()
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([posts[0].keys(), *(post.values() for post in posts)])
    return folder / "posts.csv"


def _xlsx(folder: Path, posts: list[Json]) -> Path:
    folder.mkdir()
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (posts[0].keys(), *(post.values() for post in posts)):
        sheet.append(["".join(filter(str.isprintable, cell)).lstrip("=") for cell in row])
    book.save(folder / "posts.xlsx")
    return folder / "posts.xlsx"


def _zip(folder: Path, posts: list[Json]) -> Path:
    folder.mkdir()
    with zipfile.ZipFile(folder / "posts.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("posts.jsonl", _lines(posts))
    return folder / "posts.zip"


WRITERS: dict[str, Writer] = {
    "JSON Lines": _each(dict),
    "gzip": _file("posts.jsonl.gz", lambda posts: gzip.compress(_lines(posts))),
    "zip": _zip,
    "API v1.1": _each(_tweet),
    "Gnip": _each(_gnip),
    "API v2 pages": _file("posts.jsonl", _pages),
    "Twitter archive": _file("tweets.js", _archive),
    "snscrape": _each(_snscrape),
    "Bluesky": _each(_bluesky),
    "Mastodon": _each(_mastodon),
    "CSV": _csv,
    "xlsx": _xlsx,
    # A line's id comes from its text, so each is made distinct by a link, which the models never see.
    "plain text": _file(
        "posts.txt", lambda ps: "".join(f"{p['text']} http://t.co/{p['id']}\n" for p in ps).encode()
    ),
}
