"""`Collection`, the public entry point, and the values that it takes and returns."""

from ..engines.address import Credentials
from ..errors import CrisisrankError
from ..indexer.enrichment import Enrichment
from ..indexer.host_fields import HostFields
from ..indexer.readers import ReadOptions
from ..indexer.summary import Summary
from ..queries import Circle, Filters, Topic
from .collection import Collection
from .enriching import enrich_index, enrich_lines
from .fact_training import FactOptions
from .facts import read_examples
from .hits import Hit
from .hosting import install_templates, make_templates, query_vector
from .topics import load_topics

__all__ = [
    "Circle",
    "Collection",
    "Credentials",
    "CrisisrankError",
    "Enrichment",
    "FactOptions",
    "Filters",
    "Hit",
    "HostFields",
    "ReadOptions",
    "Summary",
    "Topic",
    "enrich_index",
    "enrich_lines",
    "install_templates",
    "load_topics",
    "read_examples",
    "make_templates",
    "query_vector",
]
