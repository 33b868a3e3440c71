"""`crisisrank serve`, and its page in headless Chromium."""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import pytest
from conftest import ROOT, SAMPLE
from playwright.sync_api import expect, sync_playwright
from test_packaging import files, repository, run, wheel  # noqa: F401 (fixtures)

from crisisrank.search import Collection

TOKEN = "a-token-for-the-tests"
FLAGS = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
ARABIC = "نحتاج إلى ماء وخيام في المخيم"

expect.set_options(timeout=20_000)


@contextmanager
def serving(*arguments, cwd=None):
    """Yields the address, and a list that holds all that the server said once it has stopped."""
    command = [sys.executable, "-m", "crisisrank", "serve", "--port", "0", *map(str, arguments)]
    env = {name: value for name, value in os.environ.items() if name != "CRISISRANK_TOKEN"}
    said = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=cwd, env=env
    ) as server:
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+/", "".join(said))):
                said.append(server.stdout.readline())
                assert said[-1], said
            yield address[0], said
        finally:
            server.terminate()
            said.append(server.stdout.read())


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    posts = Collection.open(tmp_path_factory.mktemp("page") / "sample")
    posts.add_files(SAMPLE)
    posts.add(
        [{"id": "arabic", "text": ARABIC, "lang": "ar"}, {"id": "long", "text": "generator " + "x" * 300}]
    )
    return posts


@pytest.fixture(scope="module")
def site(posts):
    with serving("--index", posts.engine.name) as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@pytest.fixture
def page(browser):
    """No test may cause a script error, a breach of the content policy or a pop-up."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert not faults


def shown(page):
    """The ids of the posts, once all is saved and ranked."""
    page.wait_for_selector("#posts[aria-busy=false]:not(:has([data-state=saving]))", state="attached")
    return page.locator(".post").evaluate_all("rows => rows.map(row => row.dataset.id)")


def visit(page, address):
    page.goto(address)
    return shown(page)


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def row(page, id):
    return page.locator(f".post[data-id='{id}']")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_searching_topics_and_history(page, site, posts):
    first = visit(page, site)
    assert page.url == f"{site}?topic=needs"
    search(page, "drinking water & tents")
    hits = posts.search("drinking water & tents", fold=True)
    assert shown(page) == [hit.id for hit in hits]
    assert page.locator(".text").all_text_contents() == [hit.text for hit in hits]
    assert page.locator(".copies").all_text_contents() == [f"{h.copies} copies" for h in hits if h.copies > 1]
    assert page.locator(".source").evaluate_all("all => all.map(a => a.href)") == [
        h.url for h in hits if h.url
    ]
    expect(page.locator(".why summary").first).to_contain_text(re.compile(r"^Why: \w"))
    expect(page.locator(".text mark.place").first).to_be_visible()
    page.get_by_role("link", name="Fact-checkable").click()
    assert shown(page) == [hit.id for hit in posts.facts(fold=True)]
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("drinking water & tents")
    assert shown(page)[:20] == [hit.id for hit in hits]
    page.go_back()
    expect(page.locator("[aria-current=page]")).to_have_text("Needs")
    assert shown(page)[:20] == first
    page.go_forward()
    expect(page).to_have_title("drinking water & tents · crisisrank")


def test_filters_narrow_the_list_and_stand_in_the_address(page, site, posts):
    everything = visit(page, f"{site}?topic=damage")
    place = page.locator("#place bdi").first.inner_text()
    page.locator("#place button").first.click()
    documents = {document["id"]: document for document in posts.export()}
    assert shown(page) != everything
    assert all(place.lower() in map(str.lower, documents[id]["locations"]) for id in shown(page))
    page.wait_for_selector("#overview[aria-busy=false]")
    page.locator("#timeline button").first.click()
    narrowed, until = shown(page), re.search("until=([^&]+)", page.url)[1]
    assert narrowed
    assert all(documents[id]["created_at"] < until for id in narrowed)
    assert visit(page, page.url) == narrowed
    for _ in range(2):
        page.get_by_role("button", name="Remove the filter").first.click()
    assert shown(page) == everything
    page.get_by_text("Choose exact times").click()
    page.get_by_label("Before").fill("2001-01-01T00:00")
    button(page, "Apply").click()
    button(page, "Clear the filters").click()
    assert shown(page) == everything


def test_judging_keeps_the_place_and_outlasts_a_reload(page, site, posts):
    before = visit(page, f"{site}?q=people+trapped")
    button(row(page, before[7]), "Relevant").scroll_into_view_if_needed()
    seen = page.locator(".post").evaluate_all(
        "r => r.filter(p => p.getBoundingClientRect().top < 720).length"
    )
    box = row(page, before[7]).bounding_box()
    button(row(page, before[7]), "Relevant").click()
    button(row(page, before[6]), "Not relevant").click()
    after = shown(page)
    assert row(page, before[7]).bounding_box() == box
    assert after[:seen] == before[:seen]
    assert after[seen:20] != before[seen:20]
    ranked = [hit.id for hit in posts.search("people trapped", limit=60, fold=True)]
    assert after[seen:] == [id for id in ranked if id not in before[:seen]][:20]
    assert posts.judgments("people trapped") == {before[7]: True, before[6]: False}

    page.reload()
    button(page, "Not relevant 1").click()
    assert len(shown(page)) == 1
    button(page, "Relevant 1").click()
    assert len(shown(page)) == 1
    pressed = page.locator(".post").get_by_role("button", pressed=True)
    expect(pressed).to_have_text("Relevant")
    pressed.click()
    shown(page)
    assert posts.judgments("people trapped") == {before[6]: False}
    button(page, "Undo").click()
    shown(page)
    assert posts.judgments("people trapped") == {before[7]: True, before[6]: False}


def test_the_keyboard_does_it_all(page, site, posts):
    visit(page, site)
    page.keyboard.type("/run out of fuel\n")  # r, u and n are only letters here
    first, second, third, *_ = shown(page)
    page.keyboard.type("jrnrukk")
    shown(page)
    assert posts.judgments("run out of fuel") == {first: True, second: False}
    expect(row(page, first)).to_be_focused()
    page.keyboard.type("jjw")
    expect(row(page, third).locator(".why dd").first).to_be_visible()
    text = row(page, third).locator(".text").text_content()
    page.keyboard.type("m")
    assert third not in shown(page)
    assert page.url == f"{site}?like={third}"
    expect(page.locator("#description")).to_have_text(text)
    page.keyboard.type("?")
    expect(page.get_by_role("dialog", name="Keyboard")).to_be_visible()


def test_loading_more_and_coming_back_to_the_same_place(page, site):
    first = visit(page, f"{site}?topic=offers")
    button(page, "Load more").click()
    longer = shown(page)
    assert longer[:20] == first
    assert len(set(longer)) == 40
    expect(row(page, longer[20])).to_be_focused()
    box = row(page, longer[20]).bounding_box()
    page.keyboard.type("m")
    shown(page)
    page.go_back()
    expect(page.locator("h1")).to_have_text("Offers")
    assert shown(page)[:40] == longer
    assert row(page, longer[20]).bounding_box() == box


def test_quick_keys_run_past_the_last_loaded_post(page, site, posts):
    listed = visit(page, f"{site}?q=aftershock")
    row(page, listed[-1]).focus()
    page.route("**/api/search", lambda route: None)
    page.keyboard.type("rn")  # there is no next post yet, so N must not overturn R
    expect(row(page, listed[-1])).to_have_attribute("data-state", "saved")
    page.unroute("**/api/search")  # lets what was held go on
    expect(page.locator(".post").nth(20)).to_be_focused()
    assert posts.judgments("aftershock") == {listed[-1]: True}


def test_a_judgment_that_was_not_saved_says_so(page, site, posts):
    first, *_ = visit(page, f"{site}?q=landslide")
    page.route("**/api/judgments", lambda route: route.abort())
    button(row(page, first), "Relevant").click()
    expect(row(page, first).get_by_text("Not saved")).to_be_visible()
    page.get_by_role("link", name="Medical").click()
    expect(page.get_by_role("alert")).to_contain_text("1 judgment is not saved")
    assert posts.judgments("landslide") == {}
    page.unroute("**/api/judgments")
    button(page, "Save again").click()
    expect(page.locator("#unsaved")).to_be_hidden()
    page.go_back()
    expect(row(page, first)).to_have_attribute("data-state", "saved")
    assert posts.judgments("landslide") == {first: True}
    page.route(
        "**/api/judgments", lambda route: route.fulfill(status=400, json={"error": "The disk is full."})
    )
    button(row(page, first), "Not relevant").click()
    expect(page.get_by_role("alert")).to_contain_text("The disk is full.")
    button(page, "Discard").click()
    expect(row(page, first).get_by_role("button", pressed=True)).to_have_text("Relevant")


def test_a_late_reply_does_not_replace_a_newer_one(page, site, posts):
    visit(page, site)
    held = []
    page.route("**/api/search", lambda route: held.append((route, route.fetch())), times=1)
    search(page, "collapsed bridge")
    expect(page.locator("#posts")).to_have_attribute("aria-busy", "true")
    page.keyboard.type("jr")  # the last search's posts are still in sight
    while not held:
        page.wait_for_timeout(10)
    search(page, "blood donors")
    newer = shown(page)
    held[0][0].fulfill(response=held[0][1])
    page.wait_for_selector("#overview[aria-busy=false]")
    assert shown(page) == newer == [hit.id for hit in posts.search("blood donors", fold=True)]
    assert posts.judgments("needs") == posts.judgments("collapsed bridge") == {}


def test_errors_are_shown_and_can_be_tried_again(page, site):
    assert visit(page, f"{site}?topic=nope") == []
    expect(page.get_by_role("alert")).to_contain_text("There is no topic 'nope'")
    page.route("**/api/search", lambda route: route.abort(), times=1)
    search(page, "tents")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    button(page, "Try again").click()
    assert len(shown(page)) == 20


def test_downloading(page, site):
    listed = visit(page, f"{site}?topic=shelter&category=displaced")
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert download.value.suggested_filename == "crisisrank-shelter.csv"
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert listed
    assert [row["id"] for row in rows[:20]] == listed
    assert all("displaced" in row["categories"] for row in rows)


def test_on_a_phone_nothing_overflows_and_arabic_runs_from_the_right(page, site):
    page.set_viewport_size({"width": 320, "height": 640})
    for words, id in [("generator " + "x" * 300, "long"), (ARABIC, "arabic")]:
        assert id in visit(page, f"{site}?q={quote(words)}")
        page.get_by_text("Filter by time").click()
        expect(page.locator("#place button").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
    expect(row(page, "arabic").locator(".text")).to_have_css("direction", "rtl")


def test_names_are_marked_as_the_post_writes_them(page, site):
    page.goto(site)
    for text, name, marked in [
        ("Tents for #KathmanduValley now", "Kathmandu Valley", ["KathmanduValley"]),
        ("😢 @Red_Cross and the red cross", "Red Cross", ["Red_Cross", "red cross"]),
        ("#prayforchile, not Chilean wine", "chile", ["chile"]),
        ("Help us, US #USAid #justice", "US", ["US", "US"]),
        ("Ilo, a pilot: http://example.org/Ilo", "Ilo", ["Ilo"]),
        ("Johnson &amp; Johnson", "Johnson & Johnson", ["Johnson &amp; Johnson"]),
        ("İzmir, Ｃａｍａｎａ\u0301", "Camaná", ["Ｃａｍａｎａ\u0301"]),
        ("काठमाडौं मा पानी", "काठमाडौं", ["काठमाडौं"]),
        ("(((", "(", []),
    ]:
        pieces = page.evaluate(
            "async ([text, name]) => (await import('/static/marks.js')).pieces(text, [name], [])",
            [text, name],
        )
        assert "".join(piece["text"] for piece in pieces) == text
        assert [piece["text"] for piece in pieces if piece.get("kind") == "place"] == marked


def test_markup_stays_text_behind_a_token_with_no_index(page, tmp_path):
    markup = ROOT / "tests" / "inputs" / "markup.jsonl"
    with Collection.temporary() as posts:
        posts.add_files(markup)
        texts = {document["text"] for document in posts.export()}
    (tmp_path / "topics.txt").write_text("<top>\n<num> Number: T1\n<title> Things needed\n</top>\n")
    with serving("--posts", markup, "--topics", "topics.txt", "--token", TOKEN, cwd=tmp_path) as (site, said):
        page.goto(site)
        page.get_by_label("Token", exact=True).fill("a-guess")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That token is wrong")).to_be_visible()
        page.get_by_label("Token", exact=True).fill(f" {TOKEN} ")
        page.keyboard.press("Enter")
        assert len(shown(page)) == len(texts) == 5
        assert page.url == f"{site}?topic=T1"
        assert set(page.locator(".text").all_text_contents()) == texts
        button(row(page, "2"), "Relevant").click()
        shown(page)
        tag = quote("<img src=x onerror=alert(1)>")
        for query in (f"q={tag}", "like=2", f"topic={tag}&place={tag}&since={tag}"):
            visit(page, f"{site}?{query}")
            expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)>")
            expect(page.locator("main :is(img, b)")).to_have_count(0)
    assert TOKEN not in "".join(said)
    [kept] = tmp_path.glob("judgments-*")
    assert kept.name in "".join(said)
    assert kept.read_text() == "T1 0 2 1\n"


def test_the_installed_wheel_serves_the_page(page, posts, wheel, tmp_path):  # noqa: F811
    # `python -m` looks in the current folder first, and so finds this and not the checkout.
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        ".",
        wheel,
        cwd=tmp_path,
    )
    (tmp_path / "crisisrank/web/static/proof.txt").write_text("from the wheel")
    with serving("--index", posts.engine.name, cwd=tmp_path) as (site, _):
        assert page.request.get(f"{site}static/proof.txt").text() == "from the wheel"
        assert len(visit(page, site)) == 20
        expect(page.locator(".post").first).to_have_css("display", "grid")


def test_a_real_server_refuses_a_foreign_host(site):
    assert httpx.get(site, headers={"Host": "other.example"}, trust_env=False).status_code == 403


def test_serve_says_why_it_cannot_start(cli, monkeypatch):
    monkeypatch.delenv("CRISISRANK_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, cause in [
            (["--port", port], f"Port {port} is in use"),
            (["--port", 0], "There is no index"),
            (["--port", port, "--host", "0.0.0.0"], "needs a token"),
            (["--port", port, "--host", ""], "needs a token"),
            (["--port", port, "--allow-host", "triage.example.org"], "needs a token"),
            (["--port", port, "--token", "hunter2"], "16 or more"),
        ]:
            result = cli("serve", *arguments)
            assert result.returncode == 1
            assert cause in result.stderr
            assert "hunter2" not in result.stderr
