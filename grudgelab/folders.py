"""Where grudgelab keeps its own files."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "GRUDGELAB_HOME"


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("grudgelab"))


def cache_folder() -> Path:
    """For files that can be written again at any time."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home, "cache") if home else platformdirs.user_cache_path("grudgelab")
