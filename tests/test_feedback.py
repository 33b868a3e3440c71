"""Judgments, and what the default ranking learns from them."""

from statistics import fmean

import pytest
from ranked_sample import ALL, JUDGED, NEEDS, assert_same_order, ids, numbers, printed, scores

from crisisrank.search import CrisisrankError
from crisisrank.search import feedback as feedback_module


def test_judged_posts_and_their_copies_go_first_and_last(own, cli):
    done = cli("label", "--topic", "needs", "--relevant", "s094", "--not-relevant", "s016")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "needs: 1 relevant, 1 not relevant\n")
    hits = printed(cli("search", "--topic", "needs", "-n", ALL, "--format", "jsonl"))
    ends = [(hit["id"], hit.get("relevant")) for hit in hits[:2] + hits[-2:]]
    assert ends == [("s094", True), ("s096", None), ("s040", None), ("s016", False)]


def test_a_copy_keeps_its_own_judgment(own):
    own.label(NEEDS, {"s016": True, "s040": False})
    hits = own.search(NEEDS, limit=ALL)
    assert (hits[0].id, hits[-1].id) == ("s016", "s040")


def test_a_judgment_goes_for_a_cut_copy_but_not_for_another_appeal_on_one_template(own):
    start = "Urgent appeal from the district relief committee for the families in the upper valley: we need"
    texts = {"rope": f"{start} rope", "cut": f"RT @desk: {start} ro…", "other": f"{start} water filters"}
    own.add({"id": id, "text": text} for id, text in texts.items())
    own.label(NEEDS, {"rope": False})
    found = ids(own.search(NEEDS, limit=ALL))
    assert found[-2:] == ["cut", "rope"] and found.index("other") < 100


def test_judgments_outweigh_a_look_up(own):
    own.label("Red Cross", {"s086": False, "s177": True})
    found = ids(own.search("red  cross", limit=ALL))
    assert (found[:2], found[-1]) == (["s177", "s192"], "s086")


def unjudged_rank(collection, wanted, **options):
    judged = collection.judgments(NEEDS)
    found = numbers(hit for hit in collection.search(NEEDS, limit=ALL, **options) if hit.id not in judged)
    return fmean(map(found.index, wanted))


def test_judgments_lift_like_posts_that_were_not_judged(own):
    own.label(NEEDS, {"s022": True, "s047": True, "s082": True, "s048": False, "s084": False})
    roads, water = (129, 159, 167), (116, 161)
    assert unjudged_rank(own, roads) < unjudged_rank(own, roads, feedback=False)
    assert unjudged_rank(own, water) > unjudged_rank(own, water, feedback=False)


def test_a_few_relevant_posts_are_learnt_among_many_that_are_not(own, documents, monkeypatch):
    monkeypatch.setattr(feedback_module, "_MAX_LESSONS", 10)
    roads = (129, 159, 167)
    own.label(NEEDS, {post["id"]: False for post in documents if int(post["id"][1:]) not in roads})
    own.label(NEEDS, {"s022": True, "s047": True, "s082": True})
    assert all(own.ranking(NEEDS).terms.get(term, 0) > 0 for term in ("highway", "runway", "bridg"))


def test_withdrawn_and_unrelated_judgments_change_nothing(own, cli):
    before = scores(own.search("need water"))
    own.label("need tents", {"s001": True})
    cli("label", "Need", "water", "--not-relevant", "s048")
    assert "s048" not in ids(own.search("need water"))
    assert scores(own.search("need water", feedback=False)) == before
    assert cli("label", "need water", "--clear", "s048").stderr == "need-water: 0 relevant, 0 not relevant\n"
    assert scores(own.search("need water")) == before
    assert cli("judgments").stdout == "need-tents 0 s001 1\n"


def test_exported_judgments_teach_another_index_the_same(own, copy, where, cli, tmp_path):
    own.label("need water", JUDGED)
    own.label(NEEDS, {"s001": False})
    (tmp_path / "qrels.txt").write_text(cli("judgments").stdout)
    other = copy(where)
    assert cli("label", "--qrels", "qrels.txt", "--index", where).stderr == "recorded 7\n"
    assert other.all_judgments() == own.all_judgments()
    assert_same_order(ids(other.search("need water", limit=ALL)), own.search("need water", limit=ALL))


def test_the_judgment_of_a_deleted_post_is_passed_over(own):
    own.label(NEEDS, {"s001": True})
    own.delete("s001")
    assert scores(own.search(NEEDS)) == scores(own.search(NEEDS, feedback=False))


@pytest.mark.parametrize(
    ("topic", "judgments", "message"),
    [
        ("", {"s001": True}, "one search"),
        ("water", {"s001": "no"}, "not a judgment"),
        ("water", {"s001": True, "s002": -1}, "not a judgment"),
        ("water", {"s001": True, 7: True}, "no post 7"),
    ],
)
def test_a_bad_judgment_records_nothing(own, topic, judgments, message):
    with pytest.raises(CrisisrankError, match=message):
        own.label(topic, judgments)
    assert own.all_judgments() == {}
