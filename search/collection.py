"""The public entry point: posts in an index, on either engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..engines.address import Credentials
from ..engines.engine import Engine
from ..engines.opening import open_engine
from ..errors import CrisisrankError
from ..indexer.readers import ReadOptions, read_files
from ..indexer.summary import Summary
from ..mappings.fields import Document, Json
from ..queries import Entities, Filters, Ranking, Topic
from . import judgments
from .corpus import Corpus
from .fact_training import FactOptions
from .facts import FACTS, check_method, paper_hits
from .facts_auto import facts_ranking
from .hits import Hit
from .methods import PAPER_METHODS, make_ranking
from .models import check_names
from .question import ask
from .results import Listing, check_categories, execute
from .wordbag import topic_bags

if TYPE_CHECKING:
    from ..indexer.loader import OnProgress, OnReject

DEFAULT_INDEX = "crisisrank-index"


class Collection:
    """Safe to use from several threads. Whatever a user can mend raises CrisisrankError."""

    def __init__(self, engine: Engine, encoder: str | None = None, tagger: str | None = None) -> None:
        self.engine = engine
        self._encoder = encoder
        self._tagger = tagger
        self._corpus: Corpus | None = None

    @classmethod
    def open(
        cls,
        where: str | Path = DEFAULT_INDEX,
        *,
        encoder: str | Path | None = None,
        tagger: str | None = None,
        credentials: Credentials = Credentials(),
        client: Any = None,
    ) -> "Collection":
        """A folder, a URL that ends in an index's name or, with an Elasticsearch client, that name alone.

        The first posts added make the index, and settle its encoder and tagger.
        """
        return cls(open_engine(where, credentials, client), None if encoder is None else str(encoder), tagger)

    @classmethod
    @contextmanager
    def temporary(
        cls, *, encoder: str | Path | None = None, tagger: str | None = None
    ) -> Iterator["Collection"]:
        """An embedded index that lasts as long as a `with` block."""
        with TemporaryDirectory(prefix="crisisrank-") as folder:
            yield cls.open(folder, encoder=encoder, tagger=tagger)

    @property
    def model_names(self) -> tuple[str | None, str | None]:
        """The encoder and the tagger that were asked for."""
        return self._encoder, self._tagger

    def add_files(
        self,
        *paths: str | Path,
        options: ReadOptions = ReadOptions(),
        shards: int | None = None,
        on_progress: "OnProgress | None" = None,
        on_reject: "OnReject | None" = None,
    ) -> Summary:
        """Index files, folders or "-" (standard input). A bad record is counted in the summary, not raised."""
        from .loading import load

        records = read_files(paths, options)
        return load(self.engine, records, self._encoder, self._tagger, shards, on_progress, on_reject)

    def add(
        self, posts: Iterable[Mapping[str, Any] | str], *, options: ReadOptions = ReadOptions()
    ) -> Summary:
        """Index texts, or dicts in any shape that a JSON file may hold."""
        from .loading import load, records_of

        return load(self.engine, records_of(posts, options), self._encoder, self._tagger)

    def search(
        self,
        topic: str | Topic = "",
        *,
        method: str = "auto",
        entities: Entities | None = None,
        limit: int = 20,
        filters: Filters = Filters(),
        like: Sequence[str] = (),
        bags: Sequence[Sequence[str]] | None = None,
        feedback: bool = True,
        fold: bool = False,
        explain: bool = False,
        exact: bool = False,
    ) -> list[Hit]:
        """The best posts for a topic or typed words, or the posts most like those whose ids are in `like`.

        `auto` learns from the topic's judgments unless `feedback` is off. `fold` gives the copies of a
        post as one hit. `exact` scores every post, however large the index.
        """
        corpus = self.corpus()
        question = ask(corpus, topic, entities, filters, like, bags, feedback)
        listing = Listing(question.topic.id, limit, filters, fold, question.judgments)
        ranking = make_ranking(corpus, method, question)
        return execute(
            self.engine, ranking, listing, exact=exact, explain=explain, paper=method in PAPER_METHODS
        )

    def ranking(
        self,
        topic: str | Topic = "",
        *,
        method: str = "auto",
        entities: Entities | None = None,
        filters: Filters = Filters(),
        like: Sequence[str] = (),
        bags: Sequence[Sequence[str]] | None = None,
        feedback: bool = True,
    ) -> Ranking:
        """The Ranking that `search` executes, for `request` or the builders in `crisisrank.queries`."""
        corpus = self.corpus()
        return make_ranking(corpus, method, ask(corpus, topic, entities, filters, like, bags, feedback))

    @staticmethod
    def bags(topic: str | Topic) -> list[list[str]]:
        """The word bags that `wordbag` and `wordbag-split` make of a topic. Edit them and pass them to `search`."""
        return topic_bags(Topic.of(topic))

    def request(self, ranking: Ranking, limit: int = 20, *, exact: bool = False) -> Json:
        """The `_search` body that executes a Ranking: for this cluster, or else for Elasticsearch."""
        self.corpus()
        return self.engine.request(ranking, limit, exact=exact)

    def facts(
        self,
        examples: Sequence[str] = (),
        *,
        method: str = "auto",
        options: FactOptions = FactOptions(),
        limit: int = 20,
        filters: Filters = Filters(),
        feedback: bool = True,
        fold: bool = False,
        explain: bool = False,
        exact: bool = False,
    ) -> list[Hit]:
        """The posts that state something checkable. `examples` are the texts of such posts."""
        check_method(method, options)
        corpus, examples = self.corpus(), [examples] if isinstance(examples, str) else list(examples)
        listing = Listing(FACTS, limit, filters, fold, self.judgments(FACTS) if feedback else {})
        if method != "auto":
            return paper_hits(corpus, method, examples, options, listing, explain)
        ranking = self.facts_ranking(examples, filters=filters, feedback=feedback)
        return execute(corpus.engine, ranking, listing, exact=exact, explain=explain)

    def facts_ranking(
        self, examples: Sequence[str] = (), *, filters: Filters = Filters(), feedback: bool = True
    ) -> Ranking:
        """The Ranking that `facts` executes with the method `auto`."""
        ranking = facts_ranking(self.corpus(), examples, self.judgments(FACTS) if feedback else {})
        return replace(ranking, filters=filters)

    def label(self, topic: str | Topic, relevant: Mapping[str, bool | None]) -> None:
        """Record, by post id, whether posts are relevant to a topic or typed words. None withdraws."""
        judgments.record(self.corpus().engine, Topic.of(topic).id, relevant)

    def judgments(self, topic: str | Topic) -> dict[str, bool]:
        return judgments.of_topic(self.corpus().engine, Topic.of(topic).id)

    def all_judgments(self) -> dict[str, dict[str, bool]]:
        """By topic id, then by post id."""
        return judgments.of_all_topics(self.corpus().engine)

    def stored(self, ids: Iterable[str]) -> set[str]:
        """Those of the ids that the index holds."""
        return judgments.stored_ids(self.corpus().engine, list(ids))

    def export(self, filters: Filters = Filters(), *, embeddings: bool = True) -> Iterator[Document]:
        """Every document, in the order of its id."""
        check_categories(filters)
        return self.corpus().engine.scan(filters, embeddings=embeddings)

    def info(self) -> Json:
        manifest = self.corpus().manifest
        return {
            "index": self.engine.name,
            "posts": self.engine.count(),
            **{
                name: getattr(manifest, name)
                for name in ("encoder", "revision", "dimensions", "tagger", "format")
            },
            "judgments": {topic: len(found) for topic, found in self.all_judgments().items()},
        }

    def delete(self, ids: str | Iterable[str]) -> list[str]:
        """Remove posts. Returns the ids that were there."""
        removed = self.corpus().engine.delete([ids] if isinstance(ids, str) else list(dict.fromkeys(ids)))
        self.engine.refresh()
        return removed

    def drop(self) -> None:
        """Remove the whole index, with its judgments."""
        self.corpus().engine.drop()

    def corpus(self) -> Corpus:
        """The index as the methods see it. An error if there is none."""
        manifest = self.engine.manifest()
        if manifest is None:
            raise CrisisrankError(
                f"There is no index at {self.engine.name}.\n"
                "Make it with `crisisrank index FILE`, or name another with --index."
            )
        if self._corpus is None or self._corpus.manifest != manifest:
            check_names(self.engine, manifest, self._encoder, self._tagger)
            self._corpus = Corpus(self.engine, manifest, self._encoder)
        return self._corpus
