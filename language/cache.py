"""Where downloaded and prepared models are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`CRISISRANK_CACHE`, or else the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("CRISISRANK_CACHE") or user_cache_path("crisisrank")).expanduser()
