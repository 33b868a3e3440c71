"""What the tests of the default ranking share."""

import json

import pytest
from conftest import ROOT

from crisisrank.search import load_topics

ALL = 1000
EXAMPLES = ROOT / "examples" / "fact-examples.txt"
(NEEDS,) = load_topics(ids=["needs"])
JUDGED = {"s084": True, "s182": True, "s146": True, "s016": False, "s138": False, "s079": False}


def ids(hits):
    return [hit.id for hit in hits]


def numbers(hits):
    return [int(hit.id[1:]) for hit in hits]


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def printed(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_same_order(found, expected):
    """Posts whose scores agree within rounding may change places."""
    score = scores(expected)
    assert sorted(found) == sorted(score)
    assert [score[id] for id in found] == pytest.approx([hit.score for hit in expected], abs=2e-4)
