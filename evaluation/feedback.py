"""Qrels as the judgments that an index learns from."""

from urllib.parse import unquote

from ..search import Collection, Topic
from ..search.formats import trec_word
from .trec import Qrels


def record_qrels(posts: Collection, qrels: Qrels) -> tuple[int, list[str]]:
    """Record grades from 1 up as relevant. Returns how many were recorded, and the ids that the index lacks."""
    words = {word for grades in qrels.values() for word in grades}
    stored = posts.stored(words | set(map(_decoded, words)))
    ids = {word: id for word in words for id in (_decoded(word), word) if id in stored}
    recorded = 0
    for topic, grades in qrels.items():
        if relevant := {ids[word]: grade > 0 for word, grade in grades.items() if word in ids}:
            posts.label(Topic(_decoded(topic), ""), relevant)
            recorded += len(relevant)
    return recorded, sorted(words - set(ids))


def _decoded(word: str) -> str:
    """The id that `trec_word` turned into this one."""
    return unquote(word) if trec_word(unquote(word)) == word else word
