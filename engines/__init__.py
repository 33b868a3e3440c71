"""Engines store Documents and execute Rankings."""
