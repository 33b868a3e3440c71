"""The default ranking, on the model-written sample."""

import math
import re
from statistics import fmean

import pytest
from hosts import call
from ranked_sample import ALL, EXAMPLES, JUDGED, NEEDS, assert_same_order, ids, numbers, printed, scores

from crisisrank.language.categories import CATEGORIES
from crisisrank.search import Collection, CrisisrankError, Filters, load_topics, read_examples
from crisisrank.search import lookup as lookup_module

# Model-labelled, by the posts' numbers.
RELEVANT = {
    "needs": {16, 24, 48, 58, 84, 88, 106, 116, 121, 138, 146, 161, 173, 175, 182, 192},
    "offers": {32, 42, 51, 80, 86, 92, 99, 108, 112, 118, 126, 134, 165, 167, 177, 192},
    "medical": {24, 51, 84, 106, 134, 161, 175},
    "water-food": {48, 80, 88, 92, 112, 116, 161, 163, 177, 192},
    "shelter": {42, 55, 58, 86, 118, 121, 141, 142, 182, 192, 194},
    "rescue": {16, 32, 69, 77, 108, 146, 154, 169, 185},
    "damage": {10, 14, 34, 75, 82, 98, 126, 173, 189, 196},
    "access": {22, 47, 82, 129, 159, 167},
    "casualties": {20, 61, 62, 114, 124, 169, 196},
    "missing": {28, 75, 94, 124, 157, 169, 180, 196},
    "warnings": {7, 18, 30, 53, 101, 129, 150, 163},
    "responders": {32, 51, 77, 86, 92, 108, 134, 154, 177, 192},
}


@pytest.fixture(scope="module")
def both(copy, new_url, tmp_path_factory):
    pair = copy(tmp_path_factory.mktemp("auto") / "posts"), copy(new_url())
    for collection in pair:
        for topic in (NEEDS, "Villa Tumilay", "facts"):
            collection.label(topic, JUDGED)
    return pair


@pytest.mark.parametrize(
    ("topic", "options"),
    [
        (NEEDS, {"feedback": False}),
        (NEEDS, {}),
        (NEEDS, {"filters": Filters(categories=["need"]), "entities": "loc"}),
        ("Villa Tumilay", {"feedback": False}),
        ("Villa Tumilay", {}),
        ("hospital except Moquegua", {}),
        ("rumours about the volcano and the dam that turned out to be false", {}),
        ("", {"like": ["s058", "s182"]}),
    ],
)
def test_the_engines_and_the_request_agree(both, topic, options):
    here, there = (collection.search(topic, limit=ALL, **options) for collection in both)
    assert scores(there) == pytest.approx(scores(here), abs=2e-4)
    assert_same_order(ids(there), here)
    body = both[1].request(both[1].ranking(topic, **options), ALL)
    reply = call("POST", f"{both[1].engine.name}/_search", body)
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == ids(there)


@pytest.mark.parametrize(("examples", "feedback"), [(False, False), (True, False), (False, True)])
def test_the_engines_agree_on_facts(both, examples, feedback):
    texts = read_examples(EXAMPLES) if examples else ()
    here, there = (collection.facts(texts, limit=ALL, feedback=feedback) for collection in both)
    assert scores(there) == pytest.approx(scores(here), abs=2e-4)


@pytest.mark.parametrize("command", [["search", "--topic", "needs"], ["facts"]])
def test_the_printed_request_gives_the_printed_hits(both, cli, command):
    arguments = [*command, "--index", both[1].engine.name, "-n", 30]
    (body,) = printed(cli(*arguments, "--request"))
    reply = call("POST", f"{both[1].engine.name}/_search", body)
    hits = printed(cli(*arguments, "--format", "jsonl"))
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == [hit["id"] for hit in hits]


@pytest.mark.parametrize("topic", load_topics(), ids=lambda topic: topic.id)
def test_every_bundled_topic_finds_its_posts(posts, topic):
    found = numbers(posts.search(topic, limit=5, fold=True))
    assert found[0] in RELEVANT[topic.id] and len(RELEVANT[topic.id].intersection(found)) >= 3


def test_needs_are_told_from_offers(posts):
    def ranks(typed):
        found = numbers(posts.search(typed, limit=ALL))
        return found.index(48), found.index(92)  # water is needed in Ilo; it is given out there

    for typed in ("need drinking water", "drinking water not available"):
        need, offer = ranks(typed)
        assert need < 2 < offer
    need, offer = ranks("drinking water available")
    assert offer == 0 < need


def test_asking_for_a_name_favours_posts_that_give_one(posts):
    def named(typed, **options):
        return sum(hit.has_location for hit in posts.search(typed, limit=40, **options))

    assert named("people who need help", entities="loc") > named("people who need help")
    typed = "people who need help in a named place"
    assert named(typed) > named(typed, entities="none")


@pytest.mark.parametrize(
    ("typed", "pattern"),
    [
        ("Chivay", "Chivay"),
        ("ilo", r"\bIlo\b"),
        ("Villa Tumilay", "Villa Tumilay"),
        ("red cross", "Red Cross"),
        ("Maja", "Maja"),
        ("Perú", r"\bPer[uú](?!v)|ForPeru"),
        ("#PrayForPeru", "#PrayForPeru"),
        ("2025550142", "555 0142"),
        ("(202) 555-0177", "555 0177"),
        ('"rest in peace"', "rest in peace"),
        ('"we are with you"', "we are with you"),
        ('"Red Cross" "Villa Tumilay"', "Red Cross.*Villa Tumilay"),
        ('"the landslide has dammed the river above Villa Tumilay and water is rising"', "dammed"),
    ],
)
def test_posts_that_have_what_is_looked_up_come_first(posts, documents, typed, pattern):
    having = {post["id"] for post in documents if re.search(pattern, post["text"], re.IGNORECASE)}
    *first, following = posts.search(typed, limit=len(having) + 1)
    assert set(ids(first)) == having and first[-1].score > following.score + 5


def test_words_in_a_row_come_before_the_same_words_apart(posts):
    found = numbers(posts.search("Moquegua hospital"))
    assert found[0] == 106 and set(found[1:4]) == {24, 114, 134}


def test_a_name_as_typed_comes_before_other_forms_of_the_word(where):
    posts = Collection.open(where)
    posts.add(
        ["We are planning a plans planner", "Plans, plans and planning", "Tents from Plan reach Gorkha"]
    )
    assert posts.search("Plan")[0].text.startswith("Tents")


def test_a_look_up_with_many_matches_checks_the_best_of_those_that_pass(posts, monkeypatch):
    searches = [{"limit": 3}, {"limit": 3, "filters": Filters(categories=["sympathy"])}]
    expected = [scores(posts.search("#PrayForPeru", **options)) for options in searches]
    monkeypatch.setattr(lookup_module, "_CHECKED", 3)
    assert [scores(posts.search("#PrayForPeru", **options)) for options in searches] == expected


def test_a_typed_exception_goes_down(posts):
    assert "Moquegua" in posts.search("hospital")[0].text
    assert numbers(posts.search("hospital except Moquegua"))[0] == 175  # the one in Arequipa


@pytest.mark.parametrize("typed", ["???", "🙏", "https://example.org/a", "except water"])
def test_a_query_with_nothing_to_seek_is_refused(posts, typed):
    with pytest.raises(CrisisrankError, match="no word to search for"):
        posts.search(typed)


@pytest.mark.parametrize("size", [1, 50])
def test_a_small_index(copy, where, size):
    small = copy(where, slice(size))
    for hits in (
        small.search(NEEDS, limit=ALL),
        small.search("Red Cross", limit=ALL),
        small.facts(limit=ALL),
    ):
        assert len(hits) == size and all(math.isfinite(hit.score) for hit in hits)
    if size == 50:
        assert set(numbers(small.search(NEEDS, limit=3, fold=True))) == {16, 24, 48}
    small.label(NEEDS, {"s001": True})
    assert small.search(NEEDS)[0].id == "s001"


def test_an_index_whose_posts_have_no_words(where):
    wordless = Collection.open(where)
    wordless.add(
        {"id": str(id), "text": text} for id, text in enumerate(["🙏", "!!!", "https://example.org"])
    )
    for hits in (wordless.search(NEEDS), wordless.search("Red Cross"), wordless.facts(["3 dead in Ilo"])):
        assert scores(hits) == pytest.approx({"0": 0, "1": 0, "2": 0}, abs=1e-4)
    wordless.label(NEEDS, {"0": False, "2": True})
    assert ids(wordless.search(NEEDS, explain=True)) == ["2", "1", "0"]
    with pytest.raises(CrisisrankError, match="no words"):
        wordless.search(like=["0"])
    wordless.delete(["0", "1", "2"])
    assert wordless.search(NEEDS) == wordless.facts() == []


def test_a_post_added_later_is_found(copy, tmp_path, posts):
    growing = copy(tmp_path / "posts", slice(50))
    assert "s161" not in ids(growing.search("need water", limit=ALL))
    growing.engine.write(list(posts.export()))
    assert scores(growing.search("need water")) == pytest.approx(scores(posts.search("need water")), abs=1e-4)


def test_like_finds_similar_posts_and_puts_the_given_ones_last(own, cli):
    hits = printed(cli("search", "--like", "s022", "--like", "s082", "-n", ALL, "--format", "jsonl"))
    found = [hit["id"] for hit in hits]
    assert {"s159", "s129"} <= set(found[:6]) and set(found[-2:]) == {"s022", "s082"}
    assert cli("search", "--like", "s999").returncode == 1
    assert cli("search", "--like", "s022", "--method", "bm25").returncode == 1


def test_like_steers_typed_words(posts):
    def ranks(model):
        found = numbers(posts.search("needed", like=[model], limit=ALL))
        return found.index(106), found.index(121)  # the hospital needs oxygen; a village needs tarpaulins

    assert ranks("s024")[0] < ranks("s058")[0] and ranks("s024")[1] > ranks("s058")[1]


def test_the_hits_of_like_can_be_judged(own, cli):
    own.add([{"id": "Ab1", "text": "The road to Ilo is blocked"}])
    cli("label", "like Ab1", "--relevant", "s001")
    assert own.search(like="Ab1")[0].id == "s001"


@pytest.mark.parametrize(
    "command",
    [
        ["search", "--topic", "responders"],
        ["search", "Villa Tumilay"],
        ["search", "tents, not blankets", "--like", "s182"],
        ["facts", "--examples", EXAMPLES],
    ],
)
def test_the_reasons_add_up_to_the_score(own, cli, command):
    for topic in ("Villa Tumilay", "facts"):
        own.label(topic, JUDGED)
    hits = printed(cli(*command, "--explain", "-n", ALL, "--format", "jsonl"))
    sums = [sum(reason["value"] for reason in hit["why"]) for hit in hits]
    assert len(hits) == 201 and sums == pytest.approx([hit["score"] for hit in hits], abs=1e-4)
    assert all(len(hit["why"]) <= 7 and "embedding" not in hit for hit in hits)


def test_the_reasons_are_named(own):
    own.label("Villa Tumilay", {"s001": True, "s002": False})
    hits = own.search("Villa Tumilay", limit=ALL, explain=True)
    labels = {hit.id: [reason.label for reason in hit.why] for hit in hits}
    assert (labels["s001"][0], labels["s002"][0]) == ("judged relevant", "set aside")
    assert {"has what was typed", "has it word for word", "meaning", "word “Tumilay”"} <= set(labels["s058"])
    (hit,) = own.search(NEEDS, limit=1, entities="loc", explain=True)
    assert {"reads as need", "names a place"} <= {reason.label for reason in hit.why}


@pytest.mark.parametrize("wanted", [["need"], ["casualties", "missing"]])
def test_a_category_filters_and_keeps_the_scores(own, cli, wanted):
    options = [word for name in wanted for word in ("--category", name)]
    hits = printed(cli("search", "Moquegua", *options, "-n", ALL, "--format", "jsonl"))
    expected = [hit for hit in own.search("Moquegua", limit=ALL) if set(wanted).intersection(hit.categories)]
    assert 5 < len(hits) < 50 and [hit["id"] for hit in hits] == ids(expected)
    assert [hit["score"] for hit in hits] == pytest.approx([hit.score for hit in expected], abs=1e-5)


def test_the_sample_has_every_category(posts):
    for name in CATEGORIES:
        hits = posts.facts(filters=Filters(categories=[name]))
        assert hits and all(name in hit.categories for hit in hits)


@pytest.mark.parametrize("examples", [False, True])
def test_facts_come_before_feelings(posts, examples):
    found = numbers(posts.facts(read_examples(EXAMPLES) if examples else (), limit=ALL))
    facts, feelings = (3, 20, 37, 61, 98, 114, 124, 196), (8, 12, 26, 35, 63, 115, 145, 170)
    assert max(map(found.index, facts)) < 60 and min(map(found.index, feelings)) > 100


def test_examples_steer_facts(posts):
    def rank(*examples):
        found = numbers(posts.facts(examples, limit=ALL))
        return fmean(map(found.index, (22, 47, 159)))

    roads = "Highway 12 is blocked by a rockfall", "Lorvik airport is closed", "The coast road has reopened"
    assert rank(*roads) < rank()
    assert rank(*roads, "🙏", roads[0]) == rank(*roads)
    with pytest.raises(CrisisrankError, match="no words"):
        rank("🙏", " ")


def test_facts_learn_from_judgments(own, cli):
    first = own.facts()[0].id
    cli("label", "--topic", "facts", "--not-relevant", first, "--relevant", "s110")
    hits = own.facts(limit=ALL)
    assert (hits[0].id, hits[-1].id) == ("s110", first)
    assert own.facts(feedback=False)[0].id == first
