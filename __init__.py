"""Search posts written during disasters. Start with `crisisrank.search.Collection`."""
