"""Files to Posts."""
