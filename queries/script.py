"""The one Painless script, and the parameters that make it execute a Ranking."""

from ..mappings.fields import FLAGS, Json
from ..mappings.templates import Dialect
from .names import FieldNames
from .ranking import Ranking, unit

_SOURCE = """\
double score = params.offset;
if (params.vector_weight > 0 && doc[params.vector_field].size() > 0) {
  score += params.vector_weight * cosineSimilarity(params.vector, VECTOR_FIELD);
}
for (def flag : params.flags) {
  for (def name : flag.any) {
    if (doc[name].size() > 0 && !Boolean.FALSE.equals(doc[name].value)) { score += flag.weight; break; }
  }
}
for (def signal : params.signals) {
  if (doc[signal.name].size() > 0) { score += signal.weight * doc[signal.name].value; }
}
if (params.has_terms && doc[params.length_field].size() > 0) {
  score += (_score - params.term_shift) / (1 + params.length_slope * doc[params.length_field].value);
}
return Math.max(score, 0.0);"""


def script_source(dialect: Dialect = "elasticsearch") -> str:
    """The script. It never varies, so a server compiles it once."""
    field = "doc[params.vector_field]" if dialect == "opensearch" else "params.vector_field"
    return _SOURCE.replace("VECTOR_FIELD", field)


def script_params(ranking: Ranking, names: FieldNames = FieldNames()) -> Json:
    """The script's parameters for a Ranking."""
    weights = ranking.fields.items()
    return {
        "offset": _lowest(ranking),
        "vector": [] if ranking.vector is None else unit(ranking.vector).round(8).tolist(),
        "vector_weight": ranking.vector_weight,
        "vector_field": names["embedding"],
        "flags": [
            {"any": [names[stored] for stored in FLAGS[name]], "weight": float(weight)}
            for name, weight in weights
            if name in FLAGS
        ],
        "signals": [
            {"name": names[f"signals.{name}"], "weight": float(weight)}
            for name, weight in weights
            if name not in FLAGS
        ],
        "has_terms": bool(ranking.terms),
        "term_shift": _penalties(*ranking.terms.values()),
        "length_slope": float(ranking.length_slope),
        "length_field": names["length"],
    }


def score_shift(ranking: Ranking) -> float:
    """How far a server's `_score` lies above the Ranking's score. Servers refuse negative scores."""
    return _lowest(ranking) + _penalties(*set(ranking.pins.values())) - ranking.bias


def _lowest(ranking: Ranking) -> float:
    """How far below 0 the vector, fields and terms could put a post."""
    return ranking.vector_weight + _penalties(*ranking.fields.values(), *ranking.terms.values())


def _penalties(*weights: float) -> float:
    return float(sum(-weight for weight in weights if weight < 0))
