"""Which part of a store a figure is about."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.model import Home, Result, Session, bare_id

_DAYS = {"d": 1, "w": 7}


class Scope(NamedTuple):
    project: str = ""
    """A part of the working directory."""
    session: str = ""
    """The start of an id."""
    since: float | None = None
    until: float | None = None
    keys: frozenset[tuple[str, str]] | None = None
    """Only these results."""
    home: Home | None = None

    def has_session(self, session: Session) -> bool:
        if self.home not in (None, session.home):
            return False
        ids = (session.id, bare_id(session.id))
        return _folded(self.project) in _folded(session.project) and any(
            name.startswith(self.session) for name in ids
        )

    def covers(self, session: Session) -> bool:
        """Whether it is one of the sessions in scope, and ran at some time that is."""
        if self.since is not None and (session.ended or 0) < self.since:
            return False
        is_early = self.until is None or (session.started or self.until) < self.until
        return is_early and self.has_session(session)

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
    """Local midnight of a date written YYYY-MM-DD, or of the day `7d` or `2w` ago."""
    try:
        if ago := re.fullmatch(r"(\d+)([dw])", text.strip().lower()):
            day = date.today() - timedelta(int(ago[1]) * _DAYS[ago[2]])
        else:
            day = date.fromisoformat(text)
        return datetime.combine(day + timedelta(days_later), time()).timestamp()
    except ValueError, OverflowError, OSError:
        problem = _("{text} is not a date like 2026-12-31, or a number of days like 7d")
        raise SlimtuiError(problem.format(text=text)) from None


def _folded(path: str) -> str:
    return path.replace("\\", "/").casefold()
