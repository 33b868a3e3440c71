"""The search methods by name. Each turns a Question into a Ranking."""

from collections.abc import Callable

from ..errors import CrisisrankError
from ..queries import Ranking
from .auto import auto
from .bm25 import bm25
from .corpus import Corpus
from .cosine import cosine
from .question import Question
from .wordbag import wordbag, wordbag_split

METHODS: dict[str, Callable[[Corpus, Question], Ranking]] = {
    "auto": auto,
    "cosine": cosine,
    "wordbag": wordbag,
    "wordbag-split": wordbag_split,
    "bm25": bm25,
}
PAPER_METHODS = ("cosine", "wordbag", "wordbag-split")  # their hits give S and I


def check_method(method: str) -> None:
    if method not in METHODS:
        raise CrisisrankError(f"{method!r} is not a search method. Use one of {', '.join(METHODS)}.")


def make_ranking(corpus: Corpus, method: str, question: Question) -> Ranking:
    check_method(method)
    if question.like and method != "auto":
        raise CrisisrankError(f"{method} cannot rank by other posts. Leave out --method or --like.")
    if question.bags is not None and not method.startswith("wordbag"):
        raise CrisisrankError(f"{method} has no word bags. Add --method wordbag or --method wordbag-split.")
    return METHODS[method](corpus, question)
