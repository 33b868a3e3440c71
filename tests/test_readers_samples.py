"""The small inputs of the repository, and real exports and data sets from the shared folder."""

import csv
import json
import re
from pathlib import Path

import pytest
from reading import Loaded

from crisisrank.indexer.records import Deletion, GeoScrub, Notice

INPUTS = Path(__file__).parent / "inputs"


def test_stream():
    loaded = Loaded(INPUTS / "stream.jsonl")
    retweet, rice, bridge, mistake, oxygen = loaded.posts
    assert loaded.ids == [f"59200000000000012{digit}" for digit in "34567"]
    assert retweet.text.startswith("RT @field_desk: Ward 4") and retweet.text.endswith("baby food")
    assert rice.text.startswith("Rice & lentils") and rice.geo == {"lat": 27.71, "lon": 85.32}
    assert bridge.geo is None and "points were dropped" in loaded.notes
    assert oxygen.text == "Oxygen running low at the district hospital "
    assert loaded.of(Deletion) == [Deletion(mistake.id)] and loaded.of(Notice) == [Notice()]
    [cut] = loaded.rejected
    assert "stream.jsonl, line 9" in str(cut) and cut.raw.startswith('{"id_str":"592000000000000128"')


def test_rounded_ids():
    loaded = Loaded(INPUTS / "rounded-ids.csv")
    assert len(set(loaded.ids)) == 3
    [message] = set(loaded.notes.splitlines())
    assert "a spreadsheet rounded the ids" in message


def test_spreadsheet():
    loaded = Loaded(INPUTS / "spreadsheet.csv")
    assert loaded.ids == ["700000000000000001", "700000000000000002"]
    assert loaded.texts[0] == "Two boats needed:\nfamilies on roofs; water rising"
    assert loaded.texts[1].startswith("Café")
    assert [post.geo for post in loaded.posts] == [{"lat": 27.71, "lon": 85.32}, None]
    assert loaded.times == ["2015-04-27T05:33:50Z", "2015-04-27T06:00:00Z"]
    assert "read as UTC" in loaded.notes and not loaded.rejected
    in_nepal = Loaded(INPUTS / "spreadsheet.csv", timezone="Asia/Kathmandu")
    assert in_nepal.times == ["2015-04-26T23:48:50Z", "2015-04-27T06:00:00Z"]


@pytest.mark.parametrize("name", ["no-words.jsonl", "markup.jsonl"])
def test_odd_texts_are_unchanged(name):
    lines = (INPUTS / name).read_text().splitlines()
    assert Loaded(INPUTS / name).texts == [json.loads(line)["text"] for line in lines]


def test_twitter_archive():
    assert Loaded(INPUTS / "tweets.js").ids == ["800000000000000001"]


def test_snscrape():
    loaded = Loaded(INPUTS / "snscrape.jsonl")
    assert loaded.ids == ["900000000000000001", "900000000000000002"]
    assert [post.geo for post in loaded.posts] == [None, {"lat": 27.8, "lon": 85.1}]


def test_ids_only():
    [rejection] = Loaded(INPUTS / "ids-only.txt").records
    assert "tweet ids and no text" in rejection.reason


def objects_in(path):
    text = path.read_text(encoding="utf-8")
    try:
        value = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.splitlines() if line.rstrip().endswith("}")]
    return value if isinstance(value, list) else [value]


def plain(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


@pytest.mark.parametrize(
    "name",
    [
        "original_format_examples",
        "public_api_sample",
        "normalization-payload-stream",
        "streamingapi-testcase",
    ],
)
def test_real_v1_tweets(shared, name):
    path = shared / f"formats/twitter-v1/{name}.json"
    tweets = [value for value in objects_in(path) if "text" in value]
    loaded = Loaded(path)
    assert loaded.ids == [tweet.get("id_str") or str(tweet["id"]) for tweet in tweets]
    for post, tweet in zip(loaded.posts, tweets, strict=True):
        original = tweet.get("retweeted_status", tweet)
        assert post.text.endswith(
            plain(original.get("extended_tweet", {}).get("full_text", original["text"]))
        )
        assert post.created_at and post.author == tweet["user"]["screen_name"]
    assert not loaded.rejected


def test_real_gnip_activities_equal_the_same_tweets_in_v1(shared):
    def facts(name):
        posts = Loaded(shared / f"formats/twitter-v1/{name}_examples.json").posts
        return sorted((post.id, post.text, post.created_at, post.author, str(post.geo)) for post in posts)

    assert len(facts("activity_streams")) == 25
    assert facts("activity_streams") == facts("original_format")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("limit", Notice),
        ("disconnect-message", Notice),
        ("scrub-geo", GeoScrub),
        ("status-deletion", Deletion),
    ],
)
def test_real_notices(shared, name, kind):
    assert [type(record) for record in Loaded(shared / f"formats/twitter-v1/{name}.json").records] == [kind]


def test_real_v2_tweets(shared):
    paths = sorted((shared / "formats/twitter-v2").iterdir())
    assert paths
    for path in paths:
        expected = []
        for page in objects_in(path):
            included = {tweet["id"]: tweet for tweet in page.get("includes", {}).get("tweets", [])}
            tweets = page.get("data", page)
            for tweet in tweets if isinstance(tweets, list) else [tweets]:
                shares = [
                    other for other in tweet.get("referenced_tweets", []) if other["type"] == "retweeted"
                ]
                original = included.get(shares[0]["id"], shares[0]) if shares else tweet
                expected.append((tweet["id"], plain(original.get("text", tweet["text"]))))
        loaded = Loaded(path)
        assert loaded.ids == [id for id, _ in expected], path
        assert all(post.text.endswith(text) for post, (_, text) in zip(loaded.posts, expected, strict=True))
        assert all(post.author and post.created_at for post in loaded.posts)
        assert [rejection.line for rejection in loaded.rejected] == ([8] if "error" in path.name else [])


def test_real_bluesky_posts(shared):
    folder = shared / "formats/bluesky"
    views = [value.get("post", value) for value in objects_in(folder / "bluesky-posts.json")]
    loaded = Loaded(folder / "bluesky-posts.json")
    assert loaded.ids == [view["uri"] for view in views]
    for post, view in zip(loaded.posts, views, strict=True):
        text = view["record"]["text"]
        assert post.text == text or ("[…]" in text and len(post.text) > len(text))
    events = objects_in(folder / "bluesky-firehose-posts.json")
    texts = [event["commit"]["record"]["text"] for event in events]
    assert Loaded(folder / "bluesky-firehose-posts.json").texts == texts
    assert len(Loaded(folder / "thread_view_post_with_embed_media.json").records) == 1


@pytest.mark.parametrize("name", ["public_timeline", "tag_timeline", "status_with_previewcard"])
def test_real_mastodon_statuses(shared, name):
    path = shared / f"formats/mastodon/{name}.json"
    loaded = Loaded(path)
    assert loaded.ids == [status["id"] for status in objects_in(path)]
    assert not re.search(r"</\w+>|&#?\w+;", "".join(loaded.texts))


@pytest.mark.parametrize("name", ["crisislex-t6", "crisislex-t26"])
def test_crisislex(shared, name):
    expected = []
    for path in sorted((shared / "data" / name).iterdir()):
        with open(path, encoding="utf-8") as file:
            expected += [(row[0].strip("'"), plain(row[1].strip())) for row in list(csv.reader(file))[1:]]
    loaded = Loaded(shared / "data" / name)
    assert list(zip(loaded.ids, loaded.texts, strict=True)) == expected
    assert loaded.records == loaded.posts


@pytest.mark.parametrize("pattern", ["idrisi/*", "*/posts.jsonl"])
def test_data_sets_in_json_lines(shared, pattern):
    paths = sorted((shared / "data").glob(pattern))
    assert paths
    for path in paths:
        with open(path, encoding="utf-8") as file:
            ids = [value.get("tweet_id") or value["id"] for value in map(json.loads, file)]
        loaded = Loaded(path)
        assert loaded.ids == ids and loaded.records == loaded.posts
