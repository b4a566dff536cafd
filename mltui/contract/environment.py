"""The environment variables that mltui reads. Worker processes inherit them."""

import os
from pathlib import Path

PLUGIN_FILES = "MLTUI_PLUGIN_FILES"
DISABLED_PLUGINS = "MLTUI_DISABLE_PLUGINS"
HOME = "MLTUI_HOME"
DEBUG = "MLTUI_DEBUG"
ALL_THIRD_PARTY = "all"


def plugin_files() -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, os.environ.get(PLUGIN_FILES, "").split(os.pathsep))))


def disabled_plugins() -> tuple[str, ...]:
    return tuple(filter(None, os.environ.get(DISABLED_PLUGINS, "").replace(" ", "").split(",")))


def is_debugging() -> bool:
    """Whether what a model prints, and its tracebacks, go to standard error."""
    return bool(os.environ.get(DEBUG))


def state_folder() -> Path:
    """Where run history and the app's memory of its last lesson are kept."""
    import platformdirs

    return Path(os.environ.get(HOME) or platformdirs.user_state_dir("mltui"))
