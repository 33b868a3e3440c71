"""Topics, Rankings and request bodies."""
