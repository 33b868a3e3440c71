"""`Collection`, the public entry point, and the values that it takes and returns."""

from ..engines.address import Credentials
from ..errors import CrisisrankError
from ..indexer.readers import ReadOptions
from ..indexer.summary import Summary
from ..queries import Circle, Filters, Topic
from .collection import Collection
from .hits import Hit
from .topics import load_topics

__all__ = [
    "Circle",
    "Collection",
    "Credentials",
    "CrisisrankError",
    "Filters",
    "Hit",
    "ReadOptions",
    "Summary",
    "Topic",
    "load_topics",
]
