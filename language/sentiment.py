"""Whether a post is free of sentiment, by VADER (Hutto and Gilbert 2014)."""

from functools import cache
from typing import Any

from .cleaning import without_links

NEUTRAL_BAND = 0.05  # VADER's own threshold on its compound score
_READ = 1000  # characters: VADER's time grows with the square of the length


def is_neutral(text: str) -> bool:
    return abs(_analyzer().polarity_scores(without_links(text)[:_READ])["compound"]) < NEUTRAL_BAND


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
