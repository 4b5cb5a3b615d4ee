"""Which part of a store a figure is about."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.model import Result, Session


class Scope(NamedTuple):
    project: str = ""
    """A part of the working directory."""
    session: str = ""
    """The start of an id."""
    since: float | None = None
    until: float | None = None
    keys: frozenset[tuple[str, str]] | None = None
    """Only these results."""

    def has_session(self, session: Session) -> bool:
        ids = (session.id, session.id.removeprefix("session-"))
        return _folded(self.project) in _folded(session.project) and any(
            name.startswith(self.session) for name in ids
        )

    def has_time(self, moment: float | None) -> bool:
        if moment is None:
            return self.since is None and self.until is None
        return (self.since is None or self.since <= moment) and (
            self.until is None or moment < self.until
        )

    def has_result(self, result: Result) -> bool:
        """Of a session that is in scope."""
        return self.has_time(result.time) and (self.keys is None or result.key in self.keys)


WHOLE_STORE = Scope()


def day_start(text: str, days_later: int = 0) -> float:
    """Local midnight of a date written YYYY-MM-DD."""
    try:
        return datetime.combine(
            date.fromisoformat(text) + timedelta(days_later), time()
        ).timestamp()
    except ValueError, OverflowError, OSError:
        raise SlimtuiError(_("{text} is not a date like 2026-12-31").format(text=text)) from None


def _folded(path: str) -> str:
    return path.replace("\\", "/").casefold()
