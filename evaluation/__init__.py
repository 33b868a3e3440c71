"""TREC files and measures."""
