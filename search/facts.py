"""The methods that rank fact-checkable posts, by name."""

FACTS = "facts"  # their topic id
