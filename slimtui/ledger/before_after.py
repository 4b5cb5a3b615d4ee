"""Signs that an agent struggles, counted before and after a moment. All of it is recorded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.ledger.cache_keys import code_key
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.stores.model import Progress, Result, Session, no_progress


class Conduct(NamedTuple):
    calls: int = 0
    repeated_calls: int = 0
    """With the tool and arguments of an earlier one in the session, and no file changed between."""
    edits: int = 0
    failed_edits: int = 0
    fetches: int = 0
    """Calls that went back for a slimmed result."""
    fetched_lines: int = 0

    @property
    def repeats_per_hundred(self) -> float | None:
        return 100 * self.repeated_calls / self.calls if self.calls else None

    @property
    def failed_edits_per_hundred(self) -> float | None:
        return 100 * self.failed_edits / self.edits if self.edits else None


def conduct_around(
    sessions: Sequence[Session], moment: float, progress: Progress = no_progress
) -> tuple[Conduct, Conduct]:
    """Before `moment`, and from it on. A call without a time counts as before."""
    name = f"conduct {code_key()} {moment}"
    parts = []
    for done, session in enumerate(sessions):
        progress(done, len(sessions))
        if (halves := session.cache.load(name)) is None:
            calls = list(_conduct_by_call(session))
            halves = [
                tuple(_add([one for time, one in calls if (time >= moment) == is_after]))
                for is_after in (False, True)
            ]
            session.cache.save(name, halves)
        parts.append(halves)
    return _add([before for before, _after in parts]), _add([after for _before, after in parts])


def _conduct_by_call(session: Session) -> Iterator[tuple[float, Conduct]]:
    fetching = {later for _first, later in find_fetches(session)}
    made: set[str] = set()
    for result in session.results:
        signature, is_edit = result.call.signature, _is_edit(result)
        if not result.inherited:
            conduct = Conduct(
                calls=1,
                repeated_calls=bool(signature) and signature in made,
                edits=is_edit,
                failed_edits=is_edit and result.origin.is_error,
                fetches=result in fetching,
                fetched_lines=result.text_stats.lines * (result in fetching),
            )
            yield result.time or 0, conduct
        if result.call.changes:
            made.clear()
        made.add(signature)


def _is_edit(result: Result) -> bool:
    """By its name, since a failed one has no changes."""
    return result.origin.tool in ("edit", "multiedit") or result.origin.command == "str_replace"


def _add(parts: Sequence[Sequence[int]]) -> Conduct:
    return Conduct(*map(sum, zip(*parts, strict=True)))
