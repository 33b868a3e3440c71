"""Topics, Rankings and request bodies. Importing this loads no model."""

from .bodies import filter_clauses, rescore_clause, score_query, search_body
from .candidates import shortcut_body
from .filters import Circle, Filters
from .names import FieldNames
from .ranking import Entities, Ranking, similarity_ranking
from .script import score_shift
from .templates import Template, index_template, stored_scripts, topic_template, vector_templates
from .topic import Topic

__all__ = [
    "Circle",
    "Entities",
    "FieldNames",
    "Filters",
    "Ranking",
    "Template",
    "Topic",
    "filter_clauses",
    "index_template",
    "rescore_clause",
    "score_query",
    "score_shift",
    "search_body",
    "shortcut_body",
    "similarity_ranking",
    "stored_scripts",
    "topic_template",
    "vector_templates",
]
