"""The methods that rank fact-checkable posts, by name."""

from collections.abc import Sequence

from ..queries import Ranking
from .corpus import Corpus

FACTS = "facts"  # their topic id


def facts_ranking(corpus: Corpus, examples: Sequence[str], judgments: dict[str, bool]) -> Ranking:
    return Ranking(fields={"factual": 1.0})
