"""Rankings in Kibana: a results index, and the saved objects that show it."""

from .publishing import Publication, publish

__all__ = ["Publication", "publish"]
