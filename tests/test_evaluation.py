import csv
import json
import math
import re

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.evaluation import compare, evaluate, evaluate_topics, read_qrels, read_run
from crisisrank.evaluation.comparison import paired_p
from crisisrank.evaluation.plot import precision_at_recalls
from crisisrank.evaluation.trec import qrels_lines
from crisisrank.search import Collection, CrisisrankError
from crisisrank.search.formats import trec_word

QRELS = {"a": {"p1": 2, "p2": 0, "p3": 1, "p9": 1}, "b": {"p2": 1}}
RUN = {"a": {"p1": 0.9, "p2": 0.8, "p3": 0.7}, "b": {"p1": 0.9, "p2": -0.5}}


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def run_text(run):
    return "".join(f"{t} Q0 {id} 1 {score} x\n" for t, scores in run.items() for id, score in scores.items())


@pytest.fixture
def files(tmp_path):
    return (
        saved(tmp_path / "qrels", "".join(qrels_lines(QRELS))),
        saved(tmp_path / "full.run", run_text(RUN)),
        saved(tmp_path / "half.run", run_text({"a": RUN["a"], "z": {"p1": 1}})),
    )


def test_measures_of_a_worked_example():
    values = evaluate_topics(QRELS, RUN)["a"]
    assert values["P@20"] == pytest.approx(2 / 20)
    assert values["R@100"] == pytest.approx(2 / 3)
    assert values["MAP"] == pytest.approx((1 + 2 / 3) / 3)
    assert values["nDCG"] == pytest.approx((2 + 1 / 2) / (2 + 1 / math.log2(3) + 1 / 2))
    assert evaluate(QRELS, RUN, ["MAP@1"]) == {"MAP@1": pytest.approx((1 / 3 + 0) / 2)}


def test_a_missing_topic_scores_zero_and_an_unjudged_one_is_left_out():
    assert evaluate(QRELS, {"b": RUN["b"], "a": {}, "z": {"p1": 1}})["MAP"] == pytest.approx(0.5 / 2)


def test_the_lowest_relevant_grade_can_be_raised():
    strict, plain = evaluate_topics(QRELS, RUN, min_grade=2)["a"], evaluate_topics(QRELS, RUN)["a"]
    assert (strict["MAP"], strict["R@100"], strict["nDCG"]) == (1, 1, plain["nDCG"])


def test_a_topic_with_negative_grades_alone_scores_zero():
    assert set(evaluate({"a": {"p1": -2}}, RUN).values()) == {0}


@pytest.mark.parametrize("name", ["P", "P@0", "P@-1", "P@1.5", "Speed@3", "", "ERR@20", "P(x=1)@3"])
def test_unknown_measures_are_refused(name):
    with pytest.raises(CrisisrankError, match="not a measure"):
        evaluate(QRELS, RUN, [name])


def test_paired_test_of_a_worked_example():
    t = 0.2 / (0.1 / math.sqrt(3))  # differences of 0.1, 0.2 and 0.3: two degrees of freedom
    assert paired_p([0.2, 0.7, 0.5], [0.1, 0.5, 0.2]) == pytest.approx(1 - t / math.sqrt(2 + t * t))
    assert paired_p([0.2, 0.7], [0.2, 0.7]) == 1
    assert [row.p for row in compare({"a": QRELS["a"]}, {"x": RUN, "y": RUN})] == [None, None]


def test_precision_at_recalls_of_a_worked_example():
    assert precision_at_recalls({"a": {"p1": 1, "p3": 1}}, RUN) == pytest.approx([1] * 6 + [2 / 3] * 5)


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("a 0 p1 2\r\n\r\na\t0\tp2\t0  \r\n# a comment\r\na 0 p1 2", "utf-8-sig"),
        ("a 0 p1 2\na 0 p2 0\n", "utf-16"),
        ("topic,iteration,id,relevance\na,0,p1,2.0\n,,,\na,0,p2,0\n", "utf-8"),
        ('Our judgments\ntopic;0;id;grade\n"a";0;"p1";2,0;\n"a";0;"p2";0;\n', "utf-8"),
        ("a, 0, p1, 2\na, 0, p2, 0\n", "utf-8"),
        ("query-id\tcorpus-id\tscore\na\tp1\t2\na\tp2\t0\n", "utf-8"),
    ],
)
def test_qrels_as_people_save_them(tmp_path, text, encoding):
    assert read_qrels(saved(tmp_path / "q", text, encoding)) == {"a": {"p1": 2, "p2": 0}}


def test_ids_that_were_saved_as_floats_are_mended(tmp_path):
    assert read_qrels(saved(tmp_path / "q", "a,0.0,102.0,1.0\n")) == {"a": {"102": 1}}


@pytest.mark.parametrize(
    "read, text, message",
    [
        (read_qrels, "a 0 1 1\na 0 2\n", "line 2: 'a 0 2' does not have 4 columns"),
        (read_qrels, "a 0 1\na 0 2\n", "line 1: 'a 0 1' does not have 4 columns"),
        (read_qrels, "a 0 p1 yes\n", "line 1: the grade 'yes' is not a number"),
        (read_qrels, "a 0 p1 0.5\n", "line 1: the grade 0.5 is not a whole number"),
        (read_qrels, "a 0 p1 1\n\na 0 p1 0\n", "line 3: post p1 has the grade 0 for a, but 1"),
        (read_qrels, "a,0,5.91975E+17,1\n", "line 1: a spreadsheet has rounded"),
        (read_qrels, "a Q0 p1 1 0.5 x\n", "line 1: this looks like a run"),
        (read_qrels, "\n# nothing\n", "is empty"),
        (read_run, "a 0 p1 1\n", "line 1: this looks like qrels"),
        (read_run, "a Q0 p1 1 nan x\n", "line 1: the score 'nan' is not a number"),
        (read_run, "a Q0 p1 1 1 x\na Q0 p1 1 1 y\n", "line 2: post p1 is ranked twice"),
    ],
)
def test_faults_are_named_by_file_and_line(tmp_path, read, text, message):
    with pytest.raises(CrisisrankError, match=f"bad.txt,? {message}"):
        read(saved(tmp_path / "bad.txt", text))


IDS = st.text("ab1 #%,-é\t", min_size=1, max_size=6)


@given(st.dictionaries(IDS, st.dictionaries(IDS, st.integers(-2, 4), min_size=1), min_size=1, max_size=3))
def test_written_qrels_are_read_back(tmp_path_factory, qrels):
    path = saved(tmp_path_factory.getbasetemp() / "written", "".join(qrels_lines(qrels)))
    assert read_qrels(path) == {
        trec_word(topic): {trec_word(id): grade for id, grade in grades.items()}
        for topic, grades in qrels.items()
    }


def test_eval_compares_runs(cli, files, tmp_path):
    result = cli("eval", *files, "--per-topic", "-m", "MAP", "--plot", "curves.svg")
    assert [line.split() for line in result.stdout.splitlines()[:8]] == [
        ["topic", "run", "MAP"],
        ["a", "full.run", "0.5556"],
        ["a", "half.run", "0.5556"],
        ["b", "full.run", "0.5000"],
        ["b", "half.run", "0.0000"],
        ["all", "full.run", "0.5278"],
        ["all", "half.run", "0.2778"],
        ["p", "0.500"],
    ]
    assert "half.run scores 0 on the topics that it lacks: b" in result.stderr
    assert "half.run" in (tmp_path / "curves.svg").read_text()


def test_a_narrow_terminal_gets_every_figure_in_lines_that_fit(cli, files, monkeypatch):
    whole = cli("eval", *files).stdout
    monkeypatch.setattr("crisisrank.cli.evaluating.terminal_width", lambda: 80)
    narrow = cli("eval", *files).stdout
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, whole.splitlines()))
    assert sorted(re.findall(r"\d\.\d+", narrow)) == sorted(re.findall(r"\d\.\d+", whole))


def test_eval_prints_csv_and_json(cli, files):
    table = list(csv.DictReader(cli("eval", *files, "--format", "csv").stdout.splitlines()))
    rows = list(map(json.loads, cli("eval", *files, "--format", "jsonl").stdout.splitlines()))
    assert float(table[1]["MAP"]) == pytest.approx(rows[1]["MAP"]) == pytest.approx(5 / 18)
    assert float(table[1]["p of MAP"]) == pytest.approx(rows[1]["p"]["MAP"]) == pytest.approx(0.5)


@pytest.fixture
def index(tmp_path):
    texts = {"p 1": "We need water", "p2": "Water is for sale", "p%203": "The road is shut"}
    Collection.open(tmp_path / "posts").add({"id": id, "text": text} for id, text in texts.items())
    return "--index", tmp_path / "posts"


def test_runs_and_judgments_are_read_by_trec_eval_as_they_are(cli, index):
    assert cli("label", "#need water", "--relevant", "p 1", "--not-relevant", "p2", *index).returncode == 0
    qrels = pytrec_eval.parse_qrel(cli("judgments", *index).stdout.splitlines())
    run = cli("search", "#need water", "--method", "bm25", "--format", "trec", *index).stdout.splitlines()
    measured = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(pytrec_eval.parse_run(run))
    assert measured == {"%23need-water": {"map": 1}}


def test_label_records_and_withdraws(cli, index):
    cli("label", "--topic", "facts", "--relevant", "p2", "--relevant", "p 1", *index)
    cli("label", "--topic", "facts", "--clear", "p 1", *index)
    cli("label", "--topic", "needs", "--not-relevant", "p2", *index)
    assert cli("judgments", *index).stdout == "facts 0 p2 1\nneeds 0 p2 0\n"


def test_label_records_qrels_and_reports_absent_posts(cli, index, tmp_path):
    result = cli("label", "--qrels", saved(tmp_path / "q", "a 0 p%201 2\na 0 p%203 0\nb 0 gone 1\n"), *index)
    assert result.returncode == 1 and "lacks 1 of the posts, such as gone" in result.stderr
    assert Collection.open(index[1]).all_judgments() == {"a": {"p 1": True, "p%203": False}}


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["water"], "nothing to record"),
        (["--relevant", "p2"], "for one search"),
        (["--topics", "standard", "--relevant", "p2"], "for one search"),
        (["water", "--relevant", "p2", "--clear", "p2"], "two different judgments"),
        (["water", "--qrels", "q"], "--qrels alone"),
    ],
)
def test_unclear_labels_are_refused(cli, arguments, message):
    result = cli("label", *arguments)
    assert result.returncode == 1 and message in result.stderr
