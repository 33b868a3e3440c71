"""CSV, TSV, workbooks and plain text, as people save them. The posts are invented."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import json_lines, load

from crisisrank.indexer.records import Post
from crisisrank.search.formats import csv_lines
from crisisrank.search.hits import Hit

HEADER = ["id", "text", "created_at", "lat", "lon"]
ROWS = [
    ["592000000000000123", 'Café by the bridge; "free" meals, hot', "2015-04-27 05:33:00", "27.71", "85.32"],
    ["592000000000000124", "Two boats:\nMüller’s roof", "2015-05-03 17:10:00", "", ""],
]
EXPECTED = [
    Post(ROWS[0][0], ROWS[0][1], "2015-04-27T05:33:00Z", geo={"lat": 27.71, "lon": 85.32}),
    Post(ROWS[1][0], ROWS[1][1], "2015-05-03T17:10:00Z"),
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


CLEAN = table([HEADER, *ROWS])
SAVED = {
    "clean": CLEAN,
    "tabs": table([HEADER, *ROWS], delimiter="\t"),
    "bars, all quoted": table([HEADER, *ROWS], delimiter="|", quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\r\n" + table([HEADER, *ROWS], delimiter=";").replace("27.71", "27,71"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\r\n", "\n").replace("\n", "\r"),
    "other names": table([["Tweet ID", " TWEET TEXT", "Date", "Latitude", "Longitude"], *ROWS]),
    "title and empty rows": table([["Flood posts", ""], [], HEADER, [""] * 5, ROWS[0], [], ROWS[1]]),
    "pandas index": table([["", *HEADER], *([number, *row] for number, row in enumerate(ROWS))]),
    "two files joined": table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER, ROWS[1]]),
    "ids as formulas": table([HEADER, *([f'="{row[0]}"', *row[1:]] for row in ROWS)]),
    "day first": CLEAN.replace("2015-04-27", "27/04/2015").replace("2015-05-03", "03/05/2015"),
    "month first": CLEAN.replace("2015-04-27", "4/27/15").replace("2015-05-03 17:10:00", "5/3/15 5:10 PM"),
    "date and time apart": CLEAN.replace("created_at", "date,time")
    .replace("27 05", "27,05")
    .replace("3 17", "3,17"),
    "workbook": workbook(
        [["Notes"], ["Collected on Monday"]],
        [
            ["Flood posts"],
            [],
            HEADER,
            [*ROWS[0][:2], datetime(2015, 4, 27, 5, 33), 27.71, 85.32],
            [],
            ROWS[1][:3],
        ],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_posts_however_it_was_saved(name):
    loaded = load(SAVED[name])
    assert loaded.posts == EXPECTED and not loaded.rejected


texts = st.text(
    st.characters(codec="utf-8", exclude_categories=["Cc"], exclude_characters="&\ufeff")
    | st.sampled_from("\n\t\",;|'=-@ ")
)


@given(st.lists(texts.map(str.strip).filter(bool), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_any_separator(texts, separator):
    rows = [[f"59200000000000000{number + 1}", text] for number, text in enumerate(texts)]
    assert load(table([["id", "text"], *rows], delimiter=separator)).records == [Post(*row) for row in rows]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*" \t\n\r'=+-@＝\",\\\x1b\u202c", "\r\n", "x1b", "u202c", "&amp;"])).map(
        "".join
    )
)
def test_our_csv_output_is_read_back_exactly(text):
    post = Post("-1", text, "2015-04-27T05:33:50Z", "@desk", geo={"lat": -12.5, "lon": 130.84})
    document = {
        "id": post.id,
        "text": text,
        "created_at": post.created_at,
        "author": "@desk",
        "geo": post.geo,
    }
    assert load("".join(csv_lines([Hit("t", 1, 0.5, document)]))).records == [post]


def test_unusual_columns_can_be_named():
    text = "Ref,Wording,Seen\n7,Need water,2015-04-27T00:00Z\n8,Need rice,\n"
    assert "--text-column" in load(text).rejected[0].reason
    named = load(text, id_column="ref", text_column="Wording", time_column="Seen")
    assert named.records == [Post("7", "Need water", "2015-04-27T00:00:00Z"), Post("8", "Need rice")]
    assert (
        "'Key' is not in the header" in load(text, id_column="Key", text_column="Wording").rejected[0].reason
    )


@pytest.mark.parametrize("bad", ['2,"never closed,en', "2,too,many,cells", "2,cut off", "2,,en"])
def test_a_bad_row_costs_only_itself(bad):
    loaded = load(f'id,text,lang\n1,"two\nlines",en\n{bad}\n3,three,en\n4,"four",en\n')
    assert loaded.ids == ["1", "3", "4"]
    assert [(rejection.line, rejection.raw) for rejection in loaded.rejected] == [(4, bad)]


def test_quotes_in_tsv_can_be_just_characters():
    texts = ['"Help" she said', '"never closed', 'rain of 5"']
    assert load("".join(f"{number}\t{text}\n" for number, text in enumerate(texts))).texts == texts


def test_rows_that_keep_swallowing_each_other_are_rejected_together():
    loaded = load("id,text\n" + 'a","b\n' * 5000)
    assert len(loaded.records) < 100
    assert len(loaded.posts) + sum(rejection.raw.count("\n") + 1 for rejection in loaded.rejected) == 5000


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n" + "".join(f"59231412345{digit}789000,post {digit}\n" for digit in range(3)),
        "id;text\n5,92E+17;a\n592314000000000000;b\n5.923141234567891e+17;c\n",
        workbook([["id", "text"], *([592314123456789123, text] for text in "abc")]),
    ],
    ids=["zeros", "exponents", "workbook"],
)
def test_rounded_ids_give_way_to_ids_from_content(content):
    loaded = load(content)
    assert len(set(loaded.ids)) == 3 and all(id.startswith("c") for id in loaded.ids)
    assert "rounded the ids" in loaded.notes


def test_a_post_without_an_id_has_the_same_one_in_every_format():
    contents = [
        "Café, open\n",
        "Cafe\u0301,  open \n",
        "text\nCafé, open\n",
        json_lines({"text": "Café, open"}),
    ]
    assert len({id for content in contents for id in load(content).ids}) == 1


def test_plain_text_is_one_post_a_line():
    lines = ["2,000 homes lost", "Send a message, please", '"Help", she said', "[URGENT] water"]
    assert load("\n\n".join(lines)).texts == lines


@pytest.mark.parametrize("stray", [b"3,caf\xe9\n", "3,गोरखा".encode()[:-1]])
def test_a_stray_byte_costs_its_row_and_garbles_no_other(stray):
    loaded = load("id,text\n1,Café\n2,गोरखा\n".encode() + stray)
    assert loaded.texts == ["Café", "गोरखा"]
    assert [rejection.line for rejection in loaded.rejected] == [4]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Нужна питьевая вода", "cp1251"), ("需要饮用水和帐篷", "gbk")]
)
def test_another_code_page_must_be_named(text, encoding):
    content = f"id,text\n1,{text}\n".encode(encoding)
    loaded = load(content)
    assert not loaded.posts and "--encoding" in loaded.rejected[0].reason
    assert load(content, encoding=encoding).texts == [text]


@pytest.mark.parametrize("save", [table, workbook])
def test_a_row_that_says_tweet_is_not_taken_for_the_header(save):
    loaded = load(
        save([["id", "type", "Wording"], ["1", "tweet", "Need water"], ["2", "reply", "Need rice"]])
    )
    assert not loaded.posts and "(id, type, Wording); name it with --text-column" in loaded.rejected[0].reason
