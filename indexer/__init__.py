"""Files to Posts to Documents, in batches."""
