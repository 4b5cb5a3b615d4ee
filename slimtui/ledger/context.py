"""The context audit: what each request of a session carried, and what to do about it."""

from collections.abc import Iterable
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.model import (
    Compaction,
    Entry,
    EntryKind,
    Progress,
    Session,
    Store,
    no_progress,
)

if TYPE_CHECKING:
    from slimtui.ledger.auditor import Auditor


class Step(NamedTuple):
    """One request, with the estimated tokens of what it carried."""

    number: int
    """From 1."""
    turn: int
    time: float | None
    results: int
    reasoning: int
    rest: int
    reported: int | None
    """The prompt size in the request's usage."""
    compactions: tuple[Compaction, ...]
    """Those since the request before."""

    @property
    def size(self) -> int:
        return self.results + self.reasoning + self.rest


class Advice(NamedTuple):
    code: str
    """compact, prune, clear, subagent, continue or feedback."""
    saving: int | None
    """A rule of thumb in tokens, where the advice has one."""


class ContextAudit(NamedTuple):
    step: Step
    total: int
    """The reported prompt size, or the estimate where that is larger or nothing was reported."""
    surface: int
    """The estimate without the tool definitions."""
    limit: int
    pressure: int
    """`total` in whole percent of `limit`."""
    largest: list[Entry]
    compactions: list[Compaction]
    """The latest few before the step."""
    compaction_count: int
    """Of all that succeeded before the step, as is `compacted`."""
    compacted: int
    """Tokens removed, net of what was put in their place."""
    advice: list[Advice]


class Timeline:
    """A session's requests. Building it takes one pass; an audit of any step is then quick."""

    def __init__(self, session: Session) -> None:
        self.session = session
        count = len(session.requests)
        results, reasoning, rest = (
            _carried(((e, e.tokens) for e in session.entries if e.kind is kind), count)
            for kind in (EntryKind.RESULT, EntryKind.REASONING, EntryKind.OTHER)
        )
        before: dict[int, list[Compaction]] = {}
        for compaction in session.compactions:
            before.setdefault(compaction.request, []).append(compaction)
        self.steps = [
            Step(
                index + 1,
                request.turn,
                request.time,
                results[index],
                reasoning[index],
                rest[index],
                None if usage.hit is None or usage.miss is None else usage.hit + usage.miss,
                tuple(before.get(index, ())),
            )
            for index, request in enumerate(session.requests)
            for usage in [request.usage]
        ]
        surface = [entry for entry in session.entries if is_on_surface(entry)]
        self._surface = _carried(((entry, entry.tokens) for entry in surface), count)
        self._by_size = sorted(surface, key=lambda entry: -entry.tokens)

    def predicted(
        self, auditor: "Auditor", settings: Settings, progress: Progress = no_progress
    ) -> list[int]:
        """Each step's size had its results been slimmed under `settings`; compactions stay put."""
        sent = [(e, e.result) for e in self.session.entries if e.result and e.sends > 0]
        changes = []
        for done, (entry, result) in enumerate(sent):
            progress(done, len(sent))
            tokens_out = auditor.predict(result, settings).tokens_out
            changes.append((entry, tokens_out - result.logged_tokens))
        shifts = _carried(changes, len(self.steps))
        return [step.size + shift for step, shift in zip(self.steps, shifts, strict=True)]

    def audit(self, number: int, options: Settings) -> ContextAudit:
        """The audit at step `number`, from 1, under the options of `context_options.AUDIT`."""
        if not 1 <= number <= len(self.steps):
            raise SlimtuiError(
                _("there is no step {number}: session {id} has {count} requests").format(
                    number=number, id=self.session.id, count=len(self.steps)
                )
            )
        index = number - 1
        step = self.steps[index]
        total, limit = max(step.size, step.reported or 0), options["contextLimitTokens"]
        carried = (entry for entry in self._by_size if entry.first <= index < entry.stop)
        tracked = self.session.compactions if options["trackCompaction"] else []
        past = [compaction for compaction in tracked if compaction.request <= index]
        succeeded = [compaction for compaction in past if compaction.kind != "failed"]
        audit = ContextAudit(
            step,
            total,
            self._surface[index],
            limit,
            (200 * total + limit) // (2 * limit),
            list(islice(carried, options["topOffenders"])),
            past[max(0, len(past) - options["maxCompactionHistory"]) :],
            len(succeeded),
            sum(map(net_tokens, succeeded)),
            [],
        )
        return audit._replace(advice=_advise(audit))


def is_on_surface(entry: Entry) -> bool:
    return entry.label != "tools"


def net_tokens(compaction: Compaction) -> int:
    return compaction.removed_tokens - compaction.added_tokens


def find_session(store: Store, name: str | None) -> Session:
    """The session whose id starts with `name`; without one, the latest that a person drove."""
    if name is None:
        answered = [session for session in store.sessions if session.requests]
        if not answered:
            raise SlimtuiError(_("{store} has no session with a request").format(store=store.label))
        return max(answered, key=lambda s: (not s.is_subagent, s.requests[-1].time or 0))
    found = [session for session in store.sessions if session.id == name] or [
        session
        for session in store.sessions
        if session.id.startswith(name) or session.id.removeprefix("session-").startswith(name)
    ]
    if len(found) == 1:
        return found[0]
    problem = (
        _("{name} fits {count} sessions: {ids}")
        if found
        else _("no session's id starts with {name}; there are {count}: {ids}")
    )
    listed = found or store.sessions
    ids = ", ".join(session.id for session in listed[:12]) + ", …" * (len(listed) > 12)
    raise SlimtuiError(problem.format(name=name, count=len(listed), ids=ids))


def _carried(amounts: Iterable[tuple[Entry, int]], requests: int) -> list[int]:
    """For each request, the sum of the amounts of the entries that it carried."""
    changes = [0] * (requests + 1)
    for entry, amount in amounts:
        if entry.sends > 0:
            changes[entry.first] += amount
            changes[entry.stop] -= amount
    return list(accumulate(changes[:requests]))


def _advise(audit: ContextAudit) -> list[Advice]:
    sizes = [entry.tokens for entry in audit.largest]
    top = max(sizes, default=0)
    rules = (
        (audit.pressure >= 80, Advice("compact", round(audit.surface * 0.6))),
        (top >= 1000, Advice("prune", round(top * 0.7))),
        (audit.step.turn >= 40 and audit.pressure >= 50, Advice("clear", round(audit.total / 2))),
        (sum(size >= 500 for size in sizes) >= 3, Advice("subagent", None)),
        (audit.pressure < 50, Advice("continue", None)),
        (audit.compaction_count > 0, Advice("feedback", audit.compacted)),
    )
    return [advice for applies, advice in rules if applies]
