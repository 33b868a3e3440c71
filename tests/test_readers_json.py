"""JSON layouts, damage, and the shapes of each platform. The posts are invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import json_lines, load

from crisisrank.indexer.readers import read_mapping
from crisisrank.indexer.records import Deletion, GeoScrub, Notice, Post, Rejected

POSTS = [{"id": "1", "text": "Need water"}, {"id": "2", "text": "Road {open}"}, {"id": "3", "text": "Café"}]
LAYOUTS = {
    "lines": lambda posts: json_lines(*posts),
    "lines with commas": lambda posts: "".join(json.dumps(post) + ",\r\n" for post in posts),
    "end to end": lambda posts: "".join(map(json.dumps, posts)),
    "pretty objects": lambda posts: "\n".join(json.dumps(post, indent=2) for post in posts),
    "array": lambda posts: json.dumps(posts, ensure_ascii=False),
    "pretty array": lambda posts: json.dumps(posts, indent="\t"),
    "wrapped": lambda posts: json.dumps({"message": "ok", "results": posts}, indent=1),
    "search hits": lambda posts: json.dumps({"hits": {"hits": [{"_source": post} for post in posts]}}),
    "archive": lambda posts: "window.YTD.tweets.part1 = " + json.dumps([{"tweet": post} for post in posts]),
    "pandas index": lambda posts: json.dumps(dict(enumerate(posts))),
    "pandas columns": lambda posts: json.dumps(
        {key: {number: post[key] for number, post in enumerate(posts)} for key in posts[0]}
    ),
    "pandas split": lambda posts: json.dumps(
        {"columns": list(posts[0]), "data": [list(post.values()) for post in posts]}
    ),
}
texts = st.text(min_size=1).filter(lambda text: text.strip() and "&" not in text)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.lists(texts, min_size=1, max_size=4))
def test_any_text_survives_any_layout(layout, texts):
    posts = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    assert load(LAYOUTS[layout](posts)).records == [Post(**post) for post in posts]


@pytest.mark.parametrize("layout", ["lines", "array", "pretty array", "pretty objects"])
def test_a_damaged_record_costs_only_itself(layout):
    text = LAYOUTS[layout](POSTS).replace('"2"', "two")
    loaded = load(text)
    assert loaded.ids == ["1", "3"]
    [rejection] = loaded.rejected
    assert rejection.line == text[: text.rindex("{", 0, text.index("two"))].count("\n") + 1
    assert "Road {open}" in rejection.raw


@pytest.mark.parametrize("layout", ["lines", "array", "pretty array"])
def test_a_file_cut_anywhere_keeps_its_whole_records_and_says_so(layout):
    text = LAYOUTS[layout](POSTS)
    for end in range(text.index("id"), len(text.rstrip())):
        kept = text[:end]
        loaded = load(kept)
        assert len(loaded.posts) == kept.replace("{open}", "").count("}"), kept
        assert loaded.rejected or (layout == "lines" and kept.rstrip().endswith('"}')), kept


def test_a_line_cut_anywhere_does_not_take_the_next_ones():
    line = json.dumps({"id": "9", "user": {"tags": [1, 2]}, "text": "lost"})
    for end in range(1, len(line)):
        loaded = load(line[:end] + "\n" + json_lines(*POSTS))
        assert loaded.ids == ["1", "2", "3"], line[:end]
        assert [(rejection.line, rejection.raw) for rejection in loaded.rejected] == [(1, line[:end])]


def test_records_after_a_long_one_keep_their_lines():
    values = [{"id": "0", "text": "long", "pad": ["x" * 99] * 9000}, *POSTS * 3000]
    text = json.dumps(values, indent=1).replace('"3"', "three")
    loaded = load(text)
    assert loaded.ids == ["0", *["1", "2"] * 3000] and len(loaded.rejected) == 3000
    assert loaded.rejected[-1].line == text.count("\n") - 3


@pytest.mark.parametrize("layout", ["lines", "pretty array"])
def test_a_comment_above_json_is_not_a_post(layout):
    loaded = load("// exported on Monday\n" + LAYOUTS[layout](POSTS))
    assert loaded.ids == ["1", "2", "3"] and [rejection.line for rejection in loaded.rejected] == [1]


@pytest.mark.parametrize("text", ["{'id': 1, 'text': 'printed by Python'}\n", '[\n "one",\n "two"\n]'])
def test_what_only_looks_like_posts_is_not_read_as_plain_text(text):
    loaded = load(text)
    assert loaded.rejected and not loaded.posts


def test_numbers_keep_every_digit_and_nan_is_no_value():
    text = '{"id": 123456789012345678901234, "text": "a"}\n{"id": 2, "text": "b", "lat": NaN, "lon": NaN}\n'
    assert load(text).records == [Post("123456789012345678901234", "a"), Post("2", "b")]


def test_unusual_keys_can_be_named():
    line = json_lines({"key": 7, "msg": {"words": "Need water"}, "by": "desk"})
    assert "--text-column" in load(line).rejected[0].reason
    named = load(line, id_column="key", text_column="msg.words", author_column="by")
    assert named.records == [Post("7", "Need water", author="desk")]


def test_a_bad_post_does_not_cost_its_page():
    loaded = load(json_lines({"data": [POSTS[0], {"id": "2"}, POSTS[2]]}))
    assert loaded.ids == ["1", "3"] and json.loads(loaded.rejected[0].raw) == {"id": "2"}


@given(st.text())
def test_our_export_is_read_back_exactly(text):
    post = Post("a b", text + "&amp;", "2015-04-27T05:33:50Z", "None", "7", "https://example.org/1", "nan")
    post.hashtags, post.geo, post.place = ["relief"], {"lat": 0.0, "lon": -1e-7}, "NA"
    document = {name: getattr(post, name) for name in Post.__slots__}
    line = json_lines(document | {"clean_text": "", "has_location": True, "embedding": [0.5]})
    assert load(line).records == [post]


def test_another_tools_clean_text_is_not_our_export():
    line = json_lines({"tweet_id": "1", "text": "rice &amp; oil", "clean_text": "rice oil"})
    assert load(line).records == [Post("1", "rice & oil")]


def test_v2_page_gives_authors_places_and_whole_texts():
    retweet = {"id": "1", "text": "RT @desk: We ne…", "author_id": "7", "geo": {"place_id": "p"}}
    retweet["referenced_tweets"] = [{"type": "retweeted", "id": "5"}]
    quote = {"id": "2", "text": "Confirmed", "referenced_tweets": [{"type": "quoted", "id": "5"}]}
    includes = {
        "users": [{"id": "7", "username": "relay"}, {"id": "8", "username": "desk"}],
        "tweets": [{"id": "5", "author_id": "8", "text": "We…", "note_tweet": {"text": "We need tents"}}],
        "places": [{"id": "p", "full_name": "Gorkha, Nepal"}],
    }
    first, second = read_mapping({"data": [retweet, quote], "includes": includes})
    assert (first.text, first.author, first.place) == ("RT @desk: We need tents", "relay", "Gorkha, Nepal")
    assert first.url == "https://twitter.com/relay/status/1" and second.text == "Confirmed"


@pytest.mark.parametrize(
    "fields",
    [
        {"id_str": "1", "coordinates": {"type": "Point", "coordinates": [85.3, 27.7]}},
        {"id_str": "1", "coordinates": None, "geo": {"type": "Point", "coordinates": [27.7, 85.3]}},
        {"geo": {"coordinates": {"type": "Point", "coordinates": [85.3, 27.7]}}},
        {"coordinates": "POINT (85.3 27.7)"},
        {"Latitude": "27,7° N", "Longitude": "8.53E+01"},
    ],
)
def test_points_keep_their_order(fields):
    [post] = read_mapping({"text": "here"} | fields)
    assert post.geo == {"lat": 27.7, "lon": 85.3}


@pytest.mark.parametrize(
    "fields", [{"geo": [27.7, 85.3]}, {"lat": 91, "lon": 0}, {"lat": 1}, {"geo": "home"}]
)
def test_a_bad_or_ambiguous_point_costs_only_the_point(fields):
    post, remark = read_mapping({"id": "1", "text": "here"} | fields)
    assert post == Post("1", "here") and "points were dropped" in remark.message


def test_mastodon_html_becomes_text():
    content = '<p>Tents &amp; &lt;10 kg<br /><a href="x">#<span>flood</span></a></p><p>Call us</p>'
    status = {
        "id": "1",
        "content": content,
        "spoiler_text": "Appeal",
        "account": {"acct": "desk@example.org"},
    }
    text = "Appeal\n\nTents & <10 kg\n#flood\n\nCall us"
    boost = {"id": "2", "content": "", "account": {"acct": "relay"}, "reblog": status}
    event = {"event": "update", "payload": json.dumps(status)}
    assert load(json_lines(status, boost, event)).texts == [text, f"RT @desk@example.org: {text}", text]


def test_bluesky_thread_and_bridged_post():
    def view(key, **record):
        return {"post": {"uri": f"at://did:plc:a/app.bsky.feed.post/{key}", "record": record}}

    reply = view("r", text="We need […]", bridgyOriginalText="<p>We need tents</p>")
    thread = view("t", text="R&amp;D") | {"replies": [reply, {"uri": "at://gone", "notFound": True}]}
    loaded = load(json_lines({"thread": thread}))
    assert loaded.texts == ["R&amp;D", "We need tents"] and loaded.of(Notice) == [Notice()]


@pytest.mark.parametrize(
    ("value", "record"),
    [
        ({"delete": {"status": {"id": 100, "id_str": "123"}}}, Deletion("123")),
        ({"data": {"delete": {"tweet": {"id": "123"}}}}, Deletion("123")),
        ({"verb": "delete", "object": {"id": "tag:search.twitter.com,2005:123"}}, Deletion("123")),
        ({"id": "123", "action": "delete"}, Deletion("123")),
        ({"event": "delete", "payload": "123"}, Deletion("123")),
        (
            {
                "did": "did:plc:a",
                "kind": "commit",
                "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "r"},
            },
            Deletion("at://did:plc:a/app.bsky.feed.post/r"),
        ),
        ({"scrub_geo": {"user_id_str": "7", "up_to_status_id_str": "123"}}, GeoScrub("7", "123")),
        ({"limit": {"track": 1}}, Notice()),
        ({"meta": {"result_count": 0}}, Notice()),
        ({"did": "did:plc:a", "kind": "identity"}, Notice()),
    ],
)
def test_notices(value, record):
    assert list(read_mapping(value)) == [record]


KEYS = """id id_str text full_text created_at user author geo coordinates place lat lon url hashtags data includes
    tweets users retweeted_status referenced_tweets delete status scrub_geo verb postedTime object account content
    reblog did kind commit record uri event payload columns 0 1""".split()
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(codec=None), max_size=9)
)
objects = st.dictionaries(
    st.sampled_from(KEYS),
    st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
        max_leaves=5,
    ),
    max_size=6,
)


@given(objects, st.booleans())
def test_any_object_gives_storable_posts_or_rejections(value, has_text):
    value = value | {"id": "1", "text": "x"} if has_text else value
    records = list(read_mapping(value))
    assert records or not has_text
    for record in records:
        if isinstance(record, Post):
            assert (
                record.id and json.dumps([record.id, record.text, record.author], ensure_ascii=False).encode()
            )
        elif isinstance(record, Rejected):
            assert str(record).encode() and record.raw.encode()
