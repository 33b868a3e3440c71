import itertools
import json
import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import servers
from hypothesis import settings
from synthetic import plain
from tweets import stream

from crisisrank.cli.main import main
from crisisrank.engines.address import Address
from crisisrank.engines.connection import Connection
from crisisrank.search import Collection

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "examples" / "sample.jsonl"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and schemas, which the repository does not hold."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared folder of outside data")
    return folder


@contextmanager
def running(kind, quick=False):
    try:
        with servers.Server(kind, quick=quick) as server:
            yield server
    except servers.Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def cluster():
    """The URL of a server with Painless: CRISISRANK_TEST_URL, or else an OpenSearch of our own."""
    if url := os.environ.get("CRISISRANK_TEST_URL"):
        yield url.rstrip("/")
    else:
        with running("opensearch") as server:
            yield server.url


@pytest.fixture(scope="session")
def new_url(cluster):
    """Makes URLs of indices that do not exist yet. Whatever begins with their names goes at the end."""
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    numbers = itertools.count()
    yield lambda: f"{cluster}/{prefix}-{next(numbers)}"
    connection = Connection.to(Address.parse(cluster))
    for name in connection.request("GET", f"/{prefix}*/_alias"):
        connection.request("DELETE", f"/{name}")


@pytest.fixture(scope="session", params=["embedded", "cluster"])
def new_place(request, tmp_path_factory):
    """Makes places for a new index, on each engine in turn."""
    if request.param == "cluster":
        return request.getfixturevalue("new_url")
    return lambda: str(tmp_path_factory.mktemp("index") / "posts")


@pytest.fixture
def where(new_place):
    return new_place()


@pytest.fixture(scope="session")
def sample_index(new_place):
    """Where the bundled sample is indexed, on each engine in turn. Tests leave it as it is."""
    place = new_place()
    Collection.open(place).add_files(SAMPLE)
    return place


@pytest.fixture
def sample(sample_index):
    return Collection.open(sample_index)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """A stream with notices, and what a quiet load makes of it."""
    file = tmp_path_factory.mktemp("stream") / "stream.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in stream()))
    with Collection.temporary() as posts:
        return SimpleNamespace(file=file, summary=posts.add_files(file), documents=plain(posts.export()))


@pytest.fixture
def cli(monkeypatch, capfd, tmp_path):
    """Runs the program in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CRISISRANK_INDEX", raising=False)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["crisisrank", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return subprocess.CompletedProcess(arguments, exit.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """The sample, embedded. Tests leave it as it is."""
    collection = Collection.open(tmp_path_factory.mktemp("auto") / "posts")
    collection.add_files(SAMPLE)
    return collection


@pytest.fixture(scope="module")
def documents(posts):
    return list(posts.export())


@pytest.fixture(scope="module")
def copy(posts, documents):
    """Copies some of the sample to a new index, and runs no model."""

    def copied(where, part=slice(None)):
        collection = Collection.open(where)
        collection.engine.create(posts.corpus().manifest)
        assert collection.engine.write(documents[part]) == {}
        collection.engine.refresh()
        return collection

    return copied


@pytest.fixture
def own(copy, tmp_path, monkeypatch, cli):
    """A copy to change, which is also the command line's index."""
    monkeypatch.setenv("CRISISRANK_INDEX", str(tmp_path / "own"))
    return copy(tmp_path / "own")
