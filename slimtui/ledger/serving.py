"""What the plugin does around the engine: recovery notes, and the results that it lets through."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from slimtui.agents.homes import SNAPSHOT_FOLDER, usual_homes
from slimtui.engines import get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.markers import recovery_note, restore_note
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.recovery.snapshots import session_folder
from slimtui.stores.model import Result, Store

CACHED_CHARACTERS = 60_000_000
ANY_ID = "00000000-0000-4000-8000-000000000000"
"""A snapshot's id is random, but its length is not."""
PLUGIN = "token-slimmer"


class Studied(NamedTuple):
    blocks: list[str]
    analysis: Analysis
    line_counts: list[int]


class Studies:
    """The most recently used analyses, up to a bound on their texts."""

    def __init__(self) -> None:
        self._held: dict[tuple[Result, str], Studied] = {}
        self._size = 0
        self._lock = threading.Lock()

    def get(self, result: Result, engine: str) -> Studied:
        with self._lock:
            studied = self._held.pop((result, engine), None)
            if studied is None:
                blocks = result.text.load()
                analysis = get_engine(engine).analyse(blocks, result.origin)
                studied = Studied(blocks, analysis, [block.count("\n") + 1 for block in blocks])
                self._size += sum(map(len, blocks))
                while self._size > CACHED_CHARACTERS and self._held:
                    self._size -= sum(map(len, self._held.pop(next(iter(self._held))).blocks))
            self._held[result, engine] = studied
            return studied


def saves_snapshots(settings: Settings) -> bool:
    return bool(settings.values.get("recovery.enabled"))


def serve(studied: Studied, result: Result, settings: Settings, home: Path) -> Slimmed:
    """The plugin slims, saves the original, and slims again with the note that names it."""
    first = studied.analysis.select(settings)
    if not (first.changed and saves_snapshots(settings)):
        return first
    second = studied.analysis.select(settings, _notes(studied, result, settings, home))
    return second if second.changed else first


def plugin_home(store: Store) -> Path:
    """Where the plugin would keep its snapshots: other agents' stores borrow dsh's usual home."""
    is_own = store.agent == "dsh" and not store.is_demo
    return store.home if is_own and store.home else usual_homes()[0]


def _notes(studied: Studied, result: Result, settings: Settings, home: Path) -> Sequence[str]:
    if settings.engine != PLUGIN:
        return [restore_note(ANY_ID)] * len(studied.blocks)
    chosen = settings["recovery.rootDir"]
    root = home / chosen if chosen else home / SNAPSHOT_FOLDER / session_folder(result.session_id)
    logged = dict(enumerate(result.logged_notes))
    return [
        logged.get(index) or recovery_note(str(root / ANY_ID / f"block-{index}.txt"), lines)
        for index, lines in enumerate(studied.line_counts)
    ]
