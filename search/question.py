"""All that a method is told about one search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..errors import CrisisrankError
from ..queries import Entities, Filters, Topic
from . import judgments
from .corpus import Corpus

MAX_QUERY_LENGTH = 10_000


@dataclass(frozen=True)
class Question:
    topic: Topic
    entities: Entities | None = None  # None: as the topic's text asks
    filters: Filters = Filters()
    like: Sequence[str] = ()  # ids of posts that the hits should resemble
    bags: Sequence[Sequence[str]] | None = None  # edited word bags, in place of the automatic ones
    judgments: Mapping[str, bool] = field(default_factory=dict)  # by post id


def ask(
    corpus: Corpus,
    topic: str | Topic,
    entities: Entities | None,
    filters: Filters,
    like: Sequence[str],
    bags: Sequence[Sequence[str]] | None,
    feedback: bool,
) -> Question:
    """The Question for a caller's arguments, once they are checked."""
    topic, like = Topic.of(topic), [like] if isinstance(like, str) else [str(id) for id in like]
    if not (topic.text.strip() or like or bags):
        raise CrisisrankError('The query is empty. Type what you seek, as in: crisisrank search "need water"')
    if len(topic.text) > MAX_QUERY_LENGTH:
        raise CrisisrankError(f"The query is longer than {MAX_QUERY_LENGTH:,} characters. Shorten it.")
    if entities not in (None, "loc", "org", "any", "none"):
        raise CrisisrankError(f"{entities!r} is not a kind of entity. Use loc, org, any or none.")
    models = {post["id"]: post for post in corpus.documents(like)}
    if unknown := [id for id in like if id not in models]:
        raise CrisisrankError(f"{corpus.engine.name} has no post {unknown[0]}. Check the id.")
    if like and not any(post["terms"] or "embedding" in post for post in models.values()):
        raise CrisisrankError(f"Post {like[0]} has no words to compare with others. Choose another post.")
    if not topic.id:  # that of the words "like ID", under which `label` can judge the hits
        topic = replace(topic, id=Topic.of(" ".join(["like", *like])).id if like else "bags")
    judged = judgments.of_topic(corpus.engine, topic.id) if feedback else {}
    return Question(topic, entities, filters, like, bags, judged)
