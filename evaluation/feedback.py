"""Qrels as the judgments that an index learns from."""

from urllib.parse import unquote

from ..search import Collection, Topic
from ..search.formats import trec_word
from .trec import Qrels


def record_qrels(posts: Collection, qrels: Qrels) -> tuple[int, list[str]]:
    """Record grades from 1 up as relevant. Returns how many were recorded, and the ids that the index lacks."""
    words = {word for grades in qrels.values() for word in grades}
    ids = stored_spellings(posts, words)
    recorded = 0
    for topic, grades in qrels.items():
        if relevant := {ids[word]: grade > 0 for word, grade in grades.items() if word in ids}:
            posts.label(Topic(_decoded(topic), ""), relevant)
            recorded += len(relevant)
    return recorded, sorted(words - set(ids))


def stored_spellings(posts: Collection, words: set[str]) -> dict[str, str]:
    """The id of each stored post that a TREC file names, by the word that names it."""
    stored = posts.stored(words | set(map(_decoded, words)))
    return {word: id for word in words for id in (_decoded(word), word) if id in stored}


def _decoded(word: str) -> str:
    """The id that `trec_word` turned into this one."""
    return unquote(word) if trec_word(unquote(word)) == word else word
