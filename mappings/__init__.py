"""The document's fields and the index templates."""
