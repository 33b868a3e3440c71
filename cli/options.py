"""The options that several commands share, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from ..errors import CrisisrankError
from ..indexer.readers import ReadOptions, parse_time
from ..language.categories import CATEGORIES
from ..search import Circle, Collection, Credentials, Filters, Topic, load_topics
from ..search.collection import DEFAULT_INDEX
from ..search.methods import METHODS
from ..search.topics import STANDARD

_INDEX, _READING, _FILTERS, _OUTPUT = "Index", "Reading files", "Filters", "Output"


def option(panel: str | None, help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass among a command's parameters as options of their own."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in parameters if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def call(**values: Any) -> None:
        built = {name: group(**{m: values.pop(m) for m in members[name]}) for name, group in groups.items()}
        command(**values, **built)

    flat = [p for p in parameters if p.name not in groups] + [p for m in members.values() for p in m.values()]
    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore
    call.__annotations__ = {p.name: p.annotation for p in flat}
    return call


@dataclass(frozen=True)
class Where:
    index: Annotated[
        str,
        Option(
            help="A folder, or a URL that ends in the index's name. "
            f"By default CRISISRANK_INDEX, or else {DEFAULT_INDEX}.",
            metavar="WHERE",
            envvar="CRISISRANK_INDEX",
            rich_help_panel=_INDEX,
        ),
    ] = DEFAULT_INDEX
    api_key: Annotated[
        str | None, option(_INDEX, "An encoded API key. Safer: CRISISRANK_API_KEY.", "KEY")
    ] = None
    user: Annotated[str | None, option(_INDEX, "The cluster's user, if not elastic.", "NAME")] = None
    password: Annotated[str | None, option(_INDEX, "Its password. Safer: CRISISRANK_PASSWORD.", "TEXT")] = (
        None
    )
    ca_cert: Annotated[Path | None, option(_INDEX, "The certificate of the cluster's CA.", "FILE")] = None

    @property
    def credentials(self) -> Credentials:
        return Credentials(self.api_key, self.user, self.password, self.ca_cert)

    def open(self, models: "Models | None" = None) -> Collection:
        return Collection.open(self.index, credentials=self.credentials, **asdict(models or Models()))


@dataclass(frozen=True)
class Models:
    encoder: Annotated[
        str | None,
        option(
            _INDEX,
            "For a new index: minilm (default), word2vec, or word vectors by name or file.",
            "NAME|FILE",
        ),
    ] = None
    tagger: Annotated[
        str | None, option(_INDEX, "For a new index: tweet (default) or a spaCy pipeline.", "NAME")
    ] = None


@dataclass(frozen=True)
class Reading:
    id_column: Annotated[str | None, option(_READING, "The column or JSON key of the id.", "NAME")] = None
    text_column: Annotated[str | None, option(_READING, "That of the text.", "NAME")] = None
    time_column: Annotated[str | None, option(_READING, "That of the time.", "NAME")] = None
    author_column: Annotated[str | None, option(_READING, "That of the author.", "NAME")] = None
    lat_column: Annotated[str | None, option(_READING, "That of the latitude.", "NAME")] = None
    lon_column: Annotated[str | None, option(_READING, "That of the longitude.", "NAME")] = None
    timezone: Annotated[
        str | None, option(_READING, "The zone of times that name none, if not UTC.", "ZONE")
    ] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, option(_READING, "How to read 03/04/2024.", "dmy|mdy")
    ] = None
    encoding: Annotated[str | None, option(_READING, "The files' encoding, if it is misread.", "NAME")] = None

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**asdict(self))


@dataclass(frozen=True)
class Filtering:
    since: Annotated[
        str | None, option(_FILTERS, "From this time on (UTC unless it has a zone).", "TIME")
    ] = None
    until: Annotated[str | None, option(_FILTERS, "Before this time.", "TIME")] = None
    place: Annotated[
        list[str] | None, option(_FILTERS, "Names this place. Repeat for any of several.", "NAME")
    ] = None
    org: Annotated[list[str] | None, option(_FILTERS, "Names this organisation.", "NAME")] = None
    lang: Annotated[list[str] | None, option(_FILTERS, "Is marked as this language.", "CODE")] = None
    hashtag: Annotated[list[str] | None, option(_FILTERS, "Has this hashtag.", "TAG")] = None
    category: Annotated[
        list[str] | None, option(_FILTERS, f"Is of this kind: {', '.join(CATEGORIES)}.", "NAME")
    ] = None
    near: Annotated[
        str | None, option(_FILTERS, "Has its own point within KM of this one.", "LAT,LON,KM")
    ] = None

    @property
    def filters(self) -> Filters:
        return Filters(
            since=_time(self.since),
            until=_time(self.until),
            places=self.place or (),
            organizations=self.org or (),
            languages=self.lang or (),
            hashtags=self.hashtag or (),
            categories=self.category or (),
            near=None if self.near is None else _circle(self.near),
        )


@dataclass(frozen=True)
class Asking:
    topics: Annotated[
        str | None, option(None, f"A topic file, or '{STANDARD}' for the bundled topics.", "FILE")
    ] = None
    topic: Annotated[
        list[str] | None, option(None, "Only this topic of the file, or this bundled one.", "ID")
    ] = None

    def chosen(self, words: list[str] | None, may_be_empty: bool = False) -> list[Topic]:
        """The topics named by the options, or else that of the typed words."""
        text = " ".join(words or ())
        if self.topics is None and not self.topic:
            if not (may_be_empty or text.strip()):
                raise CrisisrankError(
                    'The query is empty. Give some words, as in "need water", or --topic ID.\n'
                    "`crisisrank topics` lists the bundled topics."
                )
            return [Topic.of(text)]
        if text:
            raise CrisisrankError("Give either words to search for or topics, not both.")
        return load_topics(STANDARD if self.topics is None else self.topics, self.topic or ())


@dataclass(frozen=True)
class Output:
    limit: Annotated[
        int | None,
        option(_OUTPUT, "Posts for each topic: 20 by default, 1000 in a TREC run.", "N", "-n", "--limit"),
    ] = None
    format: Annotated[
        Literal["table", "jsonl", "csv", "trec"],
        option(_OUTPUT, "table (default), jsonl, csv or trec. Only the table folds copies.", "NAME"),
    ] = "table"
    explain: Annotated[bool, option(_OUTPUT, "Say why each post ranks where it does.", None, "--explain")] = (
        False
    )
    request: Annotated[
        bool, option(_OUTPUT, "Print the Elasticsearch body, not the posts.", None, "--request")
    ] = False
    exact: Annotated[bool, option(_OUTPUT, "Score every post, however large the index.", None, "--exact")] = (
        False
    )
    feedback: Annotated[
        bool, option(_OUTPUT, "Learn from the judgments that `label` recorded (default).")
    ] = True

    @property
    def size(self) -> int:
        return self.limit if self.limit is not None else 1000 if self.format == "trec" else 20


Posts = Annotated[list[str] | None, option(_INDEX, "Rank this file in one step, with no index.", "FILE")]
Method = Annotated[str | None, option(None, f"{', '.join(METHODS)}. The first is the default.", "NAME")]
Entities = Annotated[
    Literal["loc", "org", "any", "none"] | None,
    option(
        None,
        "Favour posts that name a place (loc), an organisation (org) or either (any); none turns that off. "
        "By default the topic says.",
        "KIND",
    ),
]


def _time(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(parse_time(text))


def _circle(text: str) -> Circle:
    try:
        lat, lon, km = map(float, text.lower().removesuffix("km").split(","))
    except ValueError:
        raise CrisisrankError(f"--near takes LAT,LON,KM, as in 27.7,85.3,25, not {text!r}.") from None
    return Circle(lat, lon, km)
