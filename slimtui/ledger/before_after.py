"""How an agent worked before and after a moment. All of it is recorded."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from slimtui.ledger.cache_keys import code_key
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.stores.model import Progress, Result, Session, no_progress


class Conduct(NamedTuple):
    prompts: int = 0
    """The user's own."""
    requests: int = 0
    """Those whose size is reported…"""
    context_tokens: int = 0
    """…and their sizes, added up."""
    compactions: int = 0
    timed_compactions: int = 0
    waiting_seconds: float = 0
    calls: int = 0
    failed_calls: int = 0
    repeated_calls: int = 0
    """With the tool and arguments of an earlier one in the session, and no file changed between."""
    rereads: int = 0
    """Reads of a file that the session had read before."""
    edits: int = 0
    failed_edits: int = 0
    fetches: int = 0
    """Calls that went back for a slimmed result."""
    fetched_lines: int = 0
    cost: float | None = None
    """For the caller to fill in, as it depends on the prices."""

    @property
    def waiting(self) -> float | None:
        """For summaries, in seconds; None if the logs do not time them."""
        return None if self.compactions and not self.timed_compactions else self.waiting_seconds


def conduct_around(
    sessions: Sequence[Session], moment: float, progress: Progress = no_progress
) -> tuple[Conduct, Conduct]:
    """Before `moment`, and from it on. What has no time counts as before."""
    name = f"conduct {code_key()} {moment}"
    parts = []
    for done, session in enumerate(sessions):
        progress(done, len(sessions))
        if (halves := session.cache.load(name)) is None:
            events = [*_requests_and_prompts(session), *_calls(session)]
            halves = [
                tuple(_add([one for time, one in events if ((time or 0) >= moment) == is_after]))
                for is_after in (False, True)
            ]
            session.cache.save(name, halves)
        parts.append(halves)
    return _add([before for before, _after in parts]), _add([after for _before, after in parts])


def _requests_and_prompts(session: Session) -> Iterator[tuple[float | None, Conduct]]:
    for prompt in session.prompts:
        yield prompt.time, Conduct(prompts=1)
    for request in session.requests:
        if size := request.usage.input:
            yield request.time, Conduct(requests=1, context_tokens=size)
    for each in session.compactions:
        if each.kind == "summary":
            is_timed, seconds = each.seconds is not None, each.seconds or 0
            conduct = Conduct(compactions=1, timed_compactions=is_timed, waiting_seconds=seconds)
            yield each.time, conduct


def _calls(session: Session) -> Iterator[tuple[float | None, Conduct]]:
    fetching = {later for _first, later in find_fetches(session)}
    made: set[str] = set()
    read: set[str] = set()
    for result in session.results:
        signature, is_edit = result.call.signature, _is_edit(result)
        if not result.inherited:
            conduct = Conduct(
                calls=1,
                failed_calls=result.failed,
                repeated_calls=bool(signature) and signature in made,
                rereads=len(read.intersection(result.call.reads)),
                edits=is_edit,
                failed_edits=is_edit and result.origin.is_error,
                fetches=result in fetching,
                fetched_lines=result.text_stats.lines * (result in fetching),
            )
            yield result.time, conduct
        if result.call.changes:
            made.clear()
        made.add(signature)
        read.update(result.call.reads)


def _is_edit(result: Result) -> bool:
    """By its name, since a failed one has no changes."""
    return result.origin.tool in ("edit", "multiedit") or result.origin.command == "str_replace"


def _add(parts: Sequence[Sequence[Any]]) -> Conduct:
    """The cost is left out."""
    return Conduct(*map(sum, list(zip(*parts, strict=True))[:-1]))
