"""Finding the rollout that a fork takes its history from."""

import glob
import re
from contextlib import suppress
from pathlib import Path

from slimtui.agents.codex.folders import LOG_FOLDERS
from slimtui.stores.logs.values import as_dict, parse_object

_MAX_HEADER_BYTES = 2**20


def find_rollout(thread_id: str, near: str) -> str | None:
    """By its name in the same home, or else by its header in the same folder."""
    if not re.fullmatch(r"[\w-]+", thread_id):
        return None
    fork = Path(near)
    home = next((f.parent for f in fork.parents if f.name in LOG_FOLDERS), None)
    pattern = f"*{glob.escape(thread_id)}*.jsonl*"
    folders = [home / name for name in LOG_FOLDERS] if home else []
    named = [path for folder in folders for path in folder.rglob(pattern)]
    beside = (path for path in sorted(fork.parent.glob("*.jsonl")) if _id_of(path) == thread_id)
    for candidates in (sorted(named or fork.parent.glob(pattern)), beside):
        if found := next((path for path in candidates if path != fork), None):
            return str(found)
    return None


def _id_of(path: Path) -> object:
    with suppress(OSError), path.open("rb") as file:
        header = parse_object(file.readline(_MAX_HEADER_BYTES).decode(errors="replace"))
        return as_dict(as_dict(header).get("payload")).get("id")
    return None
