"""Ranks topics into a results index, and gives Kibana a dashboard on it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..engines.address import Address, Credentials, check_index_name, is_url
from ..engines.cluster import ClusterEngine
from ..engines.connection import Connection
from ..errors import CrisisrankError
from ..queries import Entities, Filters, Topic
from ..search import Collection, load_topics
from .installing import ImportFile, Kibana
from .results import rank_topics
from .results_index import ResultsIndex
from .saved_objects import saved_objects

SUFFIX = "-results"


@dataclass(frozen=True)
class Publication:
    index: str  # where the results are
    results: dict[str, int]  # how many, by topic id
    dashboard: str  # its URL or, for a file, its path in whichever Kibana imports that


def publish(
    source: str | Path | Collection,
    topics: str | Topic | Sequence[str | Topic] = (),
    *,
    method: str = "auto",
    entities: Entities | None = None,
    limit: int | None = None,
    filters: Filters = Filters(),
    to: str | None = None,
    kibana: str | None = None,
    space: str | None = None,
    output: str | Path | None = None,
    credentials: Credentials = Credentials(),
) -> Publication:
    """Publish the topics (by default the bundled ones) and the fact-checkable posts of an index.

    `to` is a URL that ends in a name for the results, or that name alone on the source's cluster.
    The saved objects go to the Kibana at `kibana`, or else into the file `output`.
    """
    if output is not None and (kibana or space):
        raise CrisisrankError(
            "--output writes a file in place of calling Kibana. Leave out --kibana and --space."
        )
    posts = source if isinstance(source, Collection) else Collection.open(source, credentials=credentials)
    # Unlike an engine's name, the URL as it was given may hold a password.
    results, cluster = _target(
        posts, source if isinstance(source, str) else posts.engine.name, to, credentials
    )
    installer = Kibana.of(cluster, kibana, space, credentials) if output is None else ImportFile(output)
    results.current()

    asked = [Topic.of(t) for t in ([topics] if isinstance(topics, str | Topic) else topics)] or load_topics()
    documents = rank_topics(posts, asked, method, entities, limit, filters)
    if not documents:
        raise CrisisrankError("There is no post to publish, so nothing was changed.\nCheck the filters.")
    objects = saved_objects(results.alias.name, documents, _name_beside(posts, results))
    results.replace(documents)
    try:
        dashboard = installer.install(objects)
    except CrisisrankError as error:
        raise CrisisrankError(
            f"The results are in {results.alias}, but not the dashboard.\n{error}"
        ) from None
    counts = {topic.id: 0 for topic in asked} | Counter(document["topic"] for document in documents)
    return Publication(str(results.alias), counts, dashboard)


def _name_beside(posts: Collection, results: ResultsIndex) -> str | None:
    """The name of the posts' index, if it is on the results' cluster."""
    index = posts.engine.index if isinstance(posts.engine, ClusterEngine) else None
    return index.name if index and index.connection.name == results.alias.connection.name else None


def _target(
    posts: Collection, source: str, to: str | None, credentials: Credentials
) -> tuple[ResultsIndex, Address | None]:
    """The results index, and its server's address unless that is hidden in a host's client."""
    engine, home = posts.engine, None
    if isinstance(engine, ClusterEngine) and is_url(source):
        home = _split(source, credentials)[0]
    if to is not None and is_url(to):
        server, name = _split(to, credentials)
        if home and str(home) == str(server) and "@" not in to:
            server = home
        return ResultsIndex(Connection.to(server), check_index_name(name)), server
    if not isinstance(engine, ClusterEngine):
        posts.corpus()  # that there is no index at all is the first thing to say
        raise CrisisrankError(
            f"{engine.name} is a folder, which Kibana cannot read.\n"
            f"Say where the results go, as in --to http://localhost:9200/floods{SUFFIX}"
        )
    return ResultsIndex(engine.index.connection, check_index_name(to or engine.index.name + SUFFIX)), home


def _split(url: str, credentials: Credentials) -> tuple[Address, str]:
    address = Address.parse(url, credentials)
    prefix, _, name = address.path.rpartition("/")
    return replace(address, path=prefix), name
