import csv
import html
import io
import json
from dataclasses import asdict, astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.errors import CrisisrankError
from crisisrank.indexer.readers.topics import parse_topics, read_topics
from crisisrank.queries.topic import Topic

TOPICS = [
    Topic("T1", "Water needed", 'Find café posts, "please".', "Fewer than 5 < 10 litres; not prayers."),
    Topic("T2", "Roads & bridges", "Find road reports.", "Any road."),
]


def trec(topics):
    block = "<top>\n<num> Number: {}\n<title> {}\n<desc> Description:\n{}\n<narr> Narrative:\n{}\n</top>\n\n"
    return "".join(block.format(*map(html.escape, astuple(topic))) for topic in topics)


def table(topics, header=("id", "title", "description", "narrative"), separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *map(astuple, topics)])
    return text.getvalue()


def json_lines(topics):
    return "".join(json.dumps(asdict(topic)) + "\n" for topic in topics)


WRITTEN = {
    "trec": trec(TOPICS),
    "trec as typed": "Topics for Monday\n*****\n" + html.unescape(trec(TOPICS)).replace("<top>", "</TOP>"),
    "trec without top": trec(TOPICS).replace("<top>", "").replace("</top>", ""),
    "xml": "<topics>"
    + "".join(
        '<topic number="{}"><query>{}</query><description>{}</description><narrative>{}</narrative></topic>'.format(
            *map(html.escape, astuple(topic))
        )
        for topic in TOPICS
    )
    + "</topics>",
    "csv": table(TOPICS),
    "csv from Excel": "sep=;\nMy topics;;;\n;;;\n"
    + table(TOPICS, ("QID", "Query", "Desc", "Narr"), ";")
    + ";;;\n",
    "tsv": table(TOPICS, separator="\t"),
    "json lines": "// exported on Monday\n" + json_lines(TOPICS),
    "json": json.dumps({"topics": [asdict(topic) for topic in TOPICS]}, indent=2, ensure_ascii=False),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", WRITTEN)
def test_topics_are_the_same_however_they_were_saved(tmp_path, name, encoding):
    (tmp_path / "topics").write_bytes(WRITTEN[name].encode(encoding))
    assert read_topics(tmp_path / "topics") == TOPICS


phrases = st.text("ab é水,;|\"'<>&#/-", min_size=1).map(lambda text: " ".join(f"x{text}".split()))


@pytest.mark.parametrize("write", [trec, table, json_lines])
@given(st.lists(st.tuples(phrases, phrases, phrases), min_size=1, max_size=3))
def test_any_wording_survives(write, wordings):
    topics = [Topic(f"T{number}", *wording) for number, wording in enumerate(wordings)]
    assert parse_topics(write(topics), "topics") == topics


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("# mine\nwater, food\n\n#flood roads\n", "12"),
        ('["water, food", "#flood roads"]', "12"),
        ("query\nwater, food\n#flood roads\n", "12"),
        ("a\twater, food\nb\t#flood roads\n", "ab"),
        ('7,"water, food"\n9,#flood roads\n', "79"),
        ('{"a": "water, food", "b": "#flood roads"}', "ab"),
    ],
)
def test_bare_queries(text, ids):
    assert parse_topics(text, "topics") == [Topic(ids[0], "water, food"), Topic(ids[1], "#flood roads")]


def test_a_number_that_starts_a_query_is_not_its_id():
    lines = ["2,000 homes lost", "1,500 tents"]
    assert [topic.title for topic in parse_topics("\n".join(lines), "topics")] == lines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "holds no topics"),
        (trec(TOPICS * 2), "two topics have the id T1"),
        ("<top><num> 7 <title></top>", "topic 7 is empty"),
        ("id,title\n1,water, food\n", "more cells than the header"),
        ('{"id": 1, "title": "a"}\n{"id": 2,\n', "line 2"),
        ("PK\3\4\0\0", "not a text file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(CrisisrankError, match=f"mine.txt.*{message}"):
        parse_topics(text, "mine.txt")


def test_the_fire_topics_with_their_misplaced_tag(shared):
    topics = read_topics(shared / "data/fire2016/topics.txt")
    assert [topic.id for topic in topics] == [f"FMT{number}" for number in range(1, 8)]
    assert all(topic.title and topic.description and topic.narrative for topic in topics)
    assert not any(mark in topic.text for topic in topics for mark in ("<", "*", "Narrative:"))
