"""Enriches a host's index: the models work on one page while the one before it is written."""

from collections.abc import Callable, Sequence
from contextlib import closing

from ..engines.connection import describe
from ..errors import CrisisrankError
from ..mappings.fields import Json
from .enricher import Enricher
from .enrichment import Enrichment, OnEnriched
from .host_targets import Entry, InPlace, Target
from .loader import OnReject
from .readers.problems import Unreadable, rejected

_TRIES = 5  # for a document that the host keeps writing


class HostLoader:
    def __init__(
        self,
        target: Target,
        enricher: Callable[[], Enricher],
        on_progress: OnEnriched | None,
        on_reject: OnReject | None,
    ) -> None:
        self._target = target
        self._enricher = enricher
        self._on_progress = on_progress
        self._on_reject = on_reject
        self._summary = Enrichment(index=target.index.name)

    def load(self) -> Enrichment:
        unwritten: Callable[[], None] = lambda: None  # noqa: E731
        with closing(self._target.pages()) as pages:
            for page in pages:
                self._summary.read += len(page)
                earlier, unwritten = unwritten, self._start(page, _TRIES)
                earlier()
                if self._on_progress:
                    self._on_progress(self._summary)
        unwritten()
        self._summary.removed = self._target.prune()
        self._target.refresh()
        return self._summary

    def _start(self, hits: Sequence[Json], tries: int) -> Callable[[], None]:
        """Set the models going on what is not done yet. The function returned writes it."""
        problems: dict[int, Unreadable] = {}
        entries = [self._read(hit, problems) for hit in hits]
        outdated = self._target.outdated(entries)
        posts = [entry.post for entry in outdated if entry.post]
        finished = self._enricher().start(posts) if posts else list

        def write() -> None:
            made = iter(finished())
            documents = [entry.post and next(made) for entry in outdated]
            results = self._target.store([entry.hit for entry in outdated], documents)
            by_hit = {id(entry.hit): result for entry, result in zip(outdated, results, strict=True)}
            changed = [
                entry.hit
                for entry in entries
                if not self._settle(entry, by_hit.get(id(entry.hit)), problems.get(id(entry.hit)))
            ]
            if changed:
                self._retry(changed, tries - 1)

        return write

    def _read(self, hit: Json, problems: dict[int, Unreadable]) -> Entry:
        try:
            records = self._target.fields.read(hit.get("_source", {}), f"document {hit['_id']}")
        except Unreadable as problem:
            problems[id(hit)], records = problem, []
        if post := self._summary.post_among(records):
            post.id = hit["_id"]
        return Entry(hit, post)

    def _settle(self, entry: Entry, result: Json | None, problem: Unreadable | None) -> bool:
        """Count a document, unless the host changed or deleted it meanwhile. No result: no write was needed."""
        if result and "error" in result:
            reason = describe(result["error"])
            if result["status"] == 409 or result["error"]["type"] == "document_missing_exception":
                return False
            if result["status"] != 400:  # not the document's fault, so the next would fare no better
                raise CrisisrankError(f"{self._target.name} refuses writes: {reason}")
            self._reject(entry.hit, f"the server refused it: {reason}")
        elif problem:
            self._reject(entry.hit, problem)
        elif entry.post is None:
            self._summary.without_text += 1
        elif result:
            self._summary.stored += 1
        else:
            self._summary.duplicates += 1
        return True

    def _retry(self, hits: Sequence[Json], tries: int) -> None:
        if not tries or not isinstance(self._target, InPlace):
            for hit in hits:
                self._reject(hit, "it kept changing; run the same command again")
            return
        present = [hit for hit in self._target.host.latest(hits, self._target.includes) if hit["found"]]
        self._summary.deleted += len(hits) - len(present)
        self._start(present, tries)()

    def _reject(self, hit: Json, reason: object) -> None:
        rejection = rejected(f"document {hit['_id']}", None, reason)
        self._summary.reject(rejection)
        if self._on_reject:
            self._on_reject(rejection)
