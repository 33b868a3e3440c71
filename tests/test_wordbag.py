import json
import math
import re
import zipfile

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisisrank.language import pretrained, wordnet
from crisisrank.search import Collection, CrisisrankError, Topic, load_topics
from crisisrank.search.bag_files import EditedBags, bag_lines, read_bags

POSTS = [
    {"id": "both", "text": "water and food"},
    {"id": "located", "text": "water", "geo": {"lat": 28, "lon": 84}},
    {"id": "opposite", "text": "prayers"},
    {"id": "unknown", "text": "hello"},
]
TOPIC = Topic(
    "T1",
    "Needs",
    narrative="A relevant post says that people need goods like food, water or blankets, or helpers such as "
    "doctors and nurses, at a specific location. Prayers are not relevant.",
)


@pytest.fixture(scope="module")
def small(new_place, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    (folder / "small.txt").write_text("water 3 0\nfood 0 4\nprayers -1 0\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretrained, "cache_folder", lambda: folder)
        posts = Collection.open(new_place(), encoder=folder / "small.txt")
        posts.add(POSTS)
        yield posts


@pytest.mark.parametrize(
    "method, similarities",
    [
        ("wordbag", {"both": 1, "located": 0.6, "opposite": -0.6, "unknown": 0}),
        ("wordbag-split", {"both": (0.6 + 0.8) / 2, "located": 0.5, "opposite": -0.5, "unknown": 0}),
    ],
)
def test_scores_of_a_worked_example_on_each_engine(small, method, similarities):
    bags = [["water", "wtr"], ["food"]]
    hits = small.search("x", method=method, bags=bags)
    assert {hit.id: hit.score for hit in hits} == pytest.approx(similarities, abs=1e-5)
    hits = small.search(TOPIC, method=method, bags=bags)
    halves = {id: (value + (id == "located")) / 2 for id, value in similarities.items()}
    assert {hit.id: hit.score for hit in hits} == pytest.approx(halves, abs=1e-5)
    assert {hit.id: hit.similarity for hit in hits} == pytest.approx(similarities, abs=1e-5)


def test_a_bag_with_no_known_word_is_an_error_unless_it_is_one_of_several_automatic_ones(small):
    with pytest.raises(CrisisrankError, match="knows no word of the bag 'tents tnts'"):
        small.search("x", method="wordbag-split", bags=[["water"], ["tents", "tnts"]])
    with pytest.raises(CrisisrankError, match="knows no word of the bag 'tents"):
        small.search("tents", method="wordbag")
    with pytest.raises(CrisisrankError, match="knows no word of the query"):
        small.search("tents", method="cosine")
    with pytest.raises(CrisisrankError, match="no word to put in a bag"):
        small.search("of the", method="wordbag")
    assert math.isclose(small.search("need water", method="wordbag-split")[0].score, 1, abs_tol=1e-5)


@pytest.mark.parametrize("method", ["wordbag", "wordbag-split"])
def test_bags_work_on_a_minilm_index(sample, method):
    hits = sample.search("insulin, doctors and medicines", method=method, limit=3)
    assert all(re.search("insulin|doctor|medic", hit.text, re.IGNORECASE) for hit in hits)


def test_bags_are_split_by_kind_of_word():
    goods, helpers, actions = map(set, Collection.bags(TOPIC))
    assert {"food", "blankets", "nutrient", "wtr"} <= goods
    assert {"doctors", "nurses", "physician"} <= helpers
    assert {"need", "needed", "requiring"} <= actions
    assert not {"prayers", "relevant", "post", "or"} & (goods | helpers | actions)


def test_the_papers_first_five_topics_get_two_bags_or_more(shared):
    topics = load_topics(shared / "data" / "fire2016" / "topics.txt")
    assert min(len(Collection.bags(topic)) for topic in topics[:5]) >= 2


@pytest.fixture
def reload_wordnet(monkeypatch, tmp_path):
    """Hides every copy of WordNet but one in tmp_path, for one load."""
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path])
    root = wordnet.load_wordnet().root

    def load():
        monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
        monkeypatch.setattr(wordnet, "SYSTEM_COPY", tmp_path)
        return wordnet.load_wordnet.__wrapped__()

    return root, load


def test_missing_wordnet_is_a_clear_error(reload_wordnet):
    with pytest.raises(CrisisrankError, match="python -m nltk.downloader wordnet"):
        reload_wordnet[1]()


def test_wordnet_is_read_from_a_zip_where_nltks_downloader_puts_it(reload_wordnet, tmp_path):
    root, load = reload_wordnet
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "wordnet.zip", "w") as archive:
        archive.mkdir("wordnet")
        for part in ("noun", "verb", "adj", "adv"):
            for name in (f"index.{part}", f"data.{part}", f"{part}.exc"):
                with root.join(name).open() as file:
                    archive.writestr(f"wordnet/{name}", file.read())
    assert load().synsets("food")[0].lemma_names() == ["food", "nutrient"]


def test_bags_that_are_written_and_read_back_rank_alike(cli, sample_index, tmp_path):
    (tmp_path / "bags").write_text(cli("bags", "--topic", "needs", "--topic", "medical").stdout)
    search = "search", "--index", sample_index, "--format", "trec", "-n", "5"
    automatic = cli(*search, "--topic", "needs", "--topic", "medical", "--method", "wordbag").stdout
    assert len(automatic.splitlines()) == 10 and cli(*search, "--bags", "bags").stdout == automatic
    assert "no bags under [shelter]" in cli(*search, "--bags", "bags", "--topic", "shelter").stderr


def test_edited_bags_replace_the_automatic_ones(cli, sample_index, tmp_path):
    (tmp_path / "bags").write_text("entities = loc\nbridge\n")
    result = cli("search", "water", "--bags", "bags", "--index", sample_index, "--format", "jsonl", "-n", "1")
    hit = json.loads(result.stdout)
    assert "bridge" in hit["text"].lower() and hit["score"] == pytest.approx((hit["similarity"] + 1) / 2)


def test_the_file_keeps_the_topics_need_for_an_entity(tmp_path):
    (tmp_path / "bags").write_text("".join(bag_lines([TOPIC])))
    assert read_bags(tmp_path / "bags") == {"T1": EditedBags(Collection.bags(TOPIC), "any")}


@given(
    st.lists(st.lists(st.sampled_from(["water", "पानी", "h2o"]), min_size=1), min_size=1, max_size=3),
    st.sampled_from([" ", ", ", ";", "\t"]),
    st.sampled_from(["\n", "\r\n", "  # why\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_bags_as_people_type_them(tmp_path_factory, bags, gap, end, encoding):
    path = tmp_path_factory.getbasetemp() / "typed bags"
    path.write_bytes(end.join([" [ T1 ]", *map(gap.join, bags)]).encode(encoding))
    assert read_bags(path) == {"T1": EditedBags(bags)}


@pytest.mark.parametrize(
    "text, message",
    [
        ("# nothing\n", "has no words"),
        ("[a]\n[b]\nwater\n", r"no words under \[a\]"),
        ("[a]\nx\n[a]\ny\n", r"line 3: \[a\] comes twice"),
        ("x\n[a]\ny\n", "line 2: the words above belong to no topic"),
        ("[a] water\n", "line 1: .* is not a list of words"),
        ("entities = people\n", "line 1: 'people' is not a kind of entity"),
    ],
)
def test_faults_in_a_bag_file_are_named(tmp_path, text, message):
    (tmp_path / "bags").write_text(text)
    with pytest.raises(CrisisrankError, match=message):
        read_bags(tmp_path / "bags")
