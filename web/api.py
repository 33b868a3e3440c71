"""The JSON API."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock

from fastapi import APIRouter, Response

from ..errors import CrisisrankError
from ..evaluation.trec import qrels_lines
from ..search import Collection, Filters, Topic
from ..search.facts import FACTS
from ..search.formats import csv_lines
from ..search.overview import Overview, overview
from ..search.triage import View, next_batch
from .messages import MAX_POSTS, Index, Judging, Name, NextPosts, Problem, Results, Search


@dataclass(frozen=True)
class Served:
    posts: Collection
    topics: Sequence[Topic]
    name: str
    qrels: Path | None = None  # where the judgments are kept as well, if the index is a temporary one

    def __post_init__(self) -> None:
        if any(topic.id == FACTS for topic in self.topics):
            raise CrisisrankError(
                f"The topic id {FACTS!r} is that of the fact-checkable posts.\nGive that topic another id."
            )

    def view(self, search: Search) -> View:
        if sum(map(bool, (search.q.strip(), search.topic, search.like))) != 1:
            raise CrisisrankError("Give one of q (words), topic (an id) and like (post ids).")
        topics = {topic.id: topic for topic in self.topics} | {FACTS: None}
        if search.topic and search.topic not in topics:
            raise CrisisrankError(f"There is no topic {search.topic!r} here.\nChoose another.")
        filters = Filters(
            since=search.since,
            until=search.until,
            places=search.place,
            organizations=search.org,
            categories=search.category,
        )
        return View(topics[search.topic] if search.topic else search.q, search.like, filters, search.show)


def routes(served: Served) -> APIRouter:
    api = APIRouter(prefix="/api", responses={"4XX": {"model": Problem, "description": "Refused"}})
    posts, writing = served.posts, Lock()

    @api.get("/index")
    def index() -> Index:
        """What is served."""
        topics = [asdict(topic) for topic in served.topics]
        count = posts.corpus().engine.count()
        return Index.model_validate({"name": served.name, "posts": count, "topics": topics})

    @api.post("/search")
    def search(asked: NextPosts) -> Results:
        """The best posts, with copies folded, ranked with every judgment saved so far."""
        batch = next_batch(posts, served.view(asked), asked.limit, asked.read, explain=True)
        found = [hit.to_json() | {"judged_as": batch.judged_as[hit.id]} for hit in batch.hits]
        return Results.model_validate(batch._asdict() | {"posts": found})

    @api.post("/overview")
    def summarise(asked: Search) -> Overview:
        """The timeline of the best matches, and their commonest places, organisations and categories."""
        return overview(posts, served.view(asked))

    @api.post("/csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
    def download(asked: Search) -> Response:
        """The best 1,000 posts, in UTF-8 with the byte order mark that Excel needs."""
        hits = next_batch(posts, served.view(asked), MAX_POSTS, explain=True).hits
        return Response("".join(csv_lines(hits)).encode("utf-8-sig"), media_type="text/csv")

    @api.get("/judgments")
    def judgments(topic: Name) -> dict[str, bool]:
        """Whether each judged post is relevant, by its id."""
        return posts.judgments(Topic(topic, ""))

    @api.post("/judgments", status_code=204)
    def judge(judging: Judging) -> None:
        """Save judgments. They are stored durably before the reply."""
        posts.label(Topic(judging.topic, ""), judging.relevant)
        if served.qrels:
            with writing:
                draft = served.qrels.with_suffix(".new")
                draft.write_text("".join(qrels_lines(posts.all_judgments())), encoding="utf-8")
                draft.replace(served.qrels)

    return api
