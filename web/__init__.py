"""The triage page and its JSON API."""
