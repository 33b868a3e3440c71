"""The default ranking of fact-checkable posts."""

from collections.abc import Sequence

from ..queries import Ranking
from .corpus import Corpus


def facts_ranking(corpus: Corpus, examples: Sequence[str], judgments: dict[str, bool]) -> Ranking:
    return Ranking(fields={"factual": 1.0})
