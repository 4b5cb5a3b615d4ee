"""Where slimtui keeps its own files."""

import os
from pathlib import Path
from typing import Literal

lazy import platformdirs


def user_folder(kind: Literal["cache", "config", "data"]) -> Path:
    """The platform's folder of that kind, unless `SLIMTUI_<KIND>_DIR` names another."""
    if chosen := os.environ.get(f"SLIMTUI_{kind.upper()}_DIR"):
        return Path(chosen).expanduser()
    folders = platformdirs.PlatformDirs("slimtui", appauthor=False)
    return Path(getattr(folders, f"user_{kind}_dir"))
