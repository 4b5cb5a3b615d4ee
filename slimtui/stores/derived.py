"""The place where other layers keep the figures that they derive from one session."""

from collections.abc import Callable
from typing import Any

from slimtui.stores.cache import DERIVED, hashed
from slimtui.stores.cached_log import CachedLog
from slimtui.stores.model import SessionCache


class DerivedValues(SessionCache):
    """They lie among what is kept of the session's log, which a rewrite of it deletes."""

    def __init__(
        self, log: CachedLog, identity: str, snapshot_files: Callable[[], list[str]]
    ) -> None:
        self._log = log
        self._identity = identity
        self._snapshot_files: Callable[[], list[str]] | None = snapshot_files

    def load(self, name: str) -> Any:
        saved = self._log.cache.load(DERIVED + hashed(name), self._log.version)
        identity, value = saved or (None, None)
        return value if identity == self._identity else None

    def save(self, name: str, value: Any) -> None:
        if not self._log.is_kept():
            return
        cache = self._log.cache
        if files := self._snapshot_files:
            cache.set_originals(self._identity, files())
            self._snapshot_files = None
        cache.save(DERIVED + hashed(name), (self._identity, value), self._log.version)
