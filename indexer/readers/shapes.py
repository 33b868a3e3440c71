from ..records import Post
from .options import DEFAULTS


def read_mapping(value, options=DEFAULTS, source="input", line=None):
    yield Post(str(value.get("id_str") or value["id"]), value["text"], value.get("created_at"))
