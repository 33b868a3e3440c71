"""Records into an engine: the models work on one batch while the one before it is written."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..engines.engine import Engine
from ..language.cleaning import is_cut_from
from ..mappings.fields import Document
from ..queries import Filters
from .batches import BATCH_SIZE, batches
from .enricher import POST_FIELDS, Enricher, complete
from .records import Deletion, GeoScrub, Notice, Post, Record, Rejected, Remark
from .summary import Summary

_DELETED = "deleted"  # kinds of note: notices outlive a load, since their posts may come later
_SCRUBBED = "scrubbed"

OnProgress = Callable[[Summary], None]
OnReject = Callable[[Rejected], None]


class Loader:
    def __init__(
        self, engine: Engine, enricher: Enricher, on_progress: OnProgress | None, on_reject: OnReject | None
    ) -> None:
        self._engine = engine
        self._enricher = enricher
        self._on_progress = on_progress
        self._on_reject = on_reject
        self._summary = Summary()
        self._unwritten: dict[str, Post] = {}
        self._documents: Callable[[], list[Document]] = list  # those of the unwritten posts
        self._stored_ids = array("q")  # hashes, to tell this load's posts from earlier ones

    def load(self, records: Iterable[Record]) -> Summary:
        for batch in batches(records):
            self._take([_storable(record) for record in batch])
            if len(batch) < BATCH_SIZE and self._unwritten:  # the source is slow, or at its end
                self._advance({})
                self._engine.refresh()
            if self._on_progress:
                self._on_progress(self._summary)
        self._advance({})
        self._engine.refresh()
        return self._summary

    def _take(self, batch: list[Record]) -> None:
        for record in batch:
            if isinstance(record, Remark):
                self._summary.remark(record)
                continue
            self._summary.read += 1
            if isinstance(record, Rejected):
                self._reject(record)
            elif isinstance(record, Deletion | GeoScrub | Notice):
                self._summary.notices += 1
        if deletions := [record.id for record in batch if isinstance(record, Deletion)]:
            self._delete(deletions)
        if scrubs := [record for record in batch if isinstance(record, GeoScrub)]:
            self._scrub(scrubs)
        if posts := [record for record in batch if isinstance(record, Post)]:
            self._advance(self._changes(posts))

    def _advance(self, posts: dict[str, Post]) -> None:
        """Start on these posts, then write the ones started before."""
        earlier = self._documents
        self._unwritten, self._documents = posts, self._enricher.start(list(posts.values()))
        if documents := earlier():
            self._write(documents)

    def _write(self, documents: list[Document]) -> None:
        refused = self._engine.write(documents)
        for id, reason in refused.items():
            self._summary.stored -= 1
            self._reject(Rejected(f"post {id}", None, f"the server refused it: {reason}"))
        # Another process may have met a notice since these were checked. It notes first and removes
        # second, and here it is the other way round, so one of the two sees the other's work.
        written = [_post(document) for document in documents if document["id"] not in refused]
        deleted = self._engine.notes.get(_DELETED, [post.id for post in written])
        if deleted:
            self._remove(list(deleted))
        if unlocated := self._unlocated([post for post in written if post.id not in deleted]):
            self._engine.write(self._enricher.start(unlocated)())

    def _changes(self, posts: list[Post]) -> dict[str, Post]:
        """The posts that bring something new, as they should be stored."""
        ids = list({post.id for post in posts})
        deleted = self._engine.notes.get(_DELETED, ids)
        limits = self._scrub_limits(posts)
        known = {id: _post(document) for id, document in self._engine.get(ids).items()} | self._unwritten
        changes = {}
        for post in posts:
            before = known.get(post.id)
            after = _scrubbed(_merged(before, post) if before else post, limits)
            if post.id in deleted:
                self._summary.deleted += 1
            elif before and complete(before) == complete(after):
                self._summary.duplicates += 1
            else:
                self._summary.stored += 1
                self._stored_ids.append(hash(post.id))
                known[post.id] = changes[post.id] = after
                if before and before.text != after.text and not is_cut_from(before.text, after.text):
                    self._summary.remark(Remark("a post replaced another text with its id", f"id {post.id}"))
        return changes

    def _delete(self, ids: list[str]) -> None:
        if not self._unwritten.keys().isdisjoint(ids):
            self._advance({})
        self._engine.notes.put(_DELETED, dict.fromkeys(ids, True))
        self._remove(list(dict.fromkeys(ids)))

    def _remove(self, ids: list[str]) -> None:
        if not (removed := self._engine.delete(ids)):
            return
        stored = np.asarray(self._stored_ids)
        stores = Counter(stored[np.isin(stored, [hash(id) for id in removed])].tolist())
        for id in removed:
            if times := stores[hash(id)]:
                self._summary.stored -= times
                self._summary.deleted += times
            else:
                self._summary.remark(Remark("a delete notice removed a post stored earlier", f"id {id}"))

    def _scrub(self, scrubs: Sequence[GeoScrub]) -> None:
        self._advance({})
        limits = self._engine.notes.get(_SCRUBBED, [scrub.author_id for scrub in scrubs])
        for scrub in scrubs:
            limits[scrub.author_id] = max(limits.get(scrub.author_id, ""), scrub.up_to_id, key=_order)
        self._engine.notes.put(_SCRUBBED, limits)
        self._engine.refresh()
        posts = list(map(_post, self._engine.scan(Filters(author_ids=list(limits)))))
        self._advance({post.id: post for post in self._unlocated(posts)})

    def _scrub_limits(self, posts: Iterable[Post]) -> dict[str, str]:
        return self._engine.notes.get(_SCRUBBED, list({post.author_id for post in posts if post.author_id}))

    def _unlocated(self, posts: list[Post]) -> list[Post]:
        """Those of the posts whose location is withdrawn, without it."""
        located = [post for post in posts if post.geo or post.place]
        limits = self._scrub_limits(located)
        return [after for post in located if (after := _scrubbed(post, limits)) != post]

    def _reject(self, rejection: Rejected) -> None:
        self._summary.reject(rejection)
        if self._on_reject:
            self._on_reject(rejection)


def _storable(record: Record) -> Record:
    if isinstance(record, Post) and "\0" in record.id:
        return Rejected(f"post {record.id!r}", None, "its id holds a NUL character")
    return record


def _scrubbed(post: Post, limits: dict[str, str]) -> Post:
    if post.author_id in limits and _order(post.id) <= _order(limits[post.author_id]):
        return replace(post, geo=None, place=None)
    return post


def _post(document: Document) -> Post:
    return Post(**{name: document[name] for name in POST_FIELDS if name in document})


def _merged(before: Post, post: Post) -> Post:
    """The newer values win, but a poorer copy of a post takes nothing away."""
    values = {name: getattr(post, name) or getattr(before, name) for name in POST_FIELDS}
    if is_cut_from(post.text, before.text) and not is_cut_from(before.text, post.text):
        values.update(text=before.text, hashtags=before.hashtags)
    elif post.text != before.text:
        values.update(hashtags=post.hashtags)
    return Post(**values)


def _order(id: str) -> tuple[int, str]:
    """Decimal ids in numeric order."""
    return len(id), id
