"""What each request of a session carried, in billed tokens."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.bill.prompts import carried_sums, entry_sizes, prompts, reported_size
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.levers.context_audit.rules import HALF_FULL, Advice, advise, pressure
from slimtui.stores.model import Compaction, Entry, Progress, Session, Store, bare_id, no_progress
from slimtui.tokens import count_tokens, text_features, tokens_of
lazy from slimtui.ledger.predictor import Predictor
lazy from slimtui.levers import Choice

_STANDING = ("system", "instructions", "skill_description")


class RequestSize(NamedTuple):
    """One request. Its parts are those of a `Split`, and add up to the reported size."""

    number: int
    """From 1."""
    turn: int
    time: float | None
    fixed: int
    results: int
    reasoning: int
    rest: int
    unexplained: int
    reported: int | None
    compactions: tuple[Compaction, ...]
    """Those since the request before."""

    @property
    def size(self) -> int:
        return self.fixed + self.results + self.reasoning + self.rest + self.unexplained


class RequestContents(NamedTuple):
    step: RequestSize
    surface: int
    """The size without the tool definitions that the log holds."""
    limit: int
    pressure: int
    """The size in whole percent of `limit`."""
    largest: list[Entry]
    tokens: dict[Entry, int]
    """Of each of the `largest`."""
    compactions: list[Compaction]
    """The session's latest few."""
    compaction_count: int
    """Of all that succeeded in the session, as is `compacted`."""
    compacted: int
    """Tokens removed, net of what was put in their place."""

    @property
    def total(self) -> int:
        return self.step.size


class PredictedSizes(NamedTuple):
    sizes: Sequence[int] = ()
    """Of each request."""
    compactions: Collection[int] = ()
    """The indexes of the requests that would have followed an added one."""


class Timeline:
    """A session's requests. Building it takes one pass; any request's contents are then quick."""

    def __init__(self, session: Session, billing: Billing | None = None) -> None:
        """Without `billing`, tokens are not scaled to the store's reported usage."""
        self.session = session
        before: dict[int, tuple[Compaction, ...]] = {}
        for compaction in session.compactions:
            before[compaction.request] = *before.get(compaction.request, ()), compaction
        sizes = entry_sizes(session)
        self.steps: list[RequestSize] = []
        self._scales: list[float] = []
        for index, prompt in enumerate(prompts(session, sizes, billing.scales if billing else {})):
            request = session.requests[index]
            fields = (
                index + 1,
                request.turn,
                request.time,
                *prompt.split,
                reported_size(request.usage),
                before.get(index, ()),
            )
            self.steps.append(RequestSize._make(fields))
            self._scales.append(prompt.scale)
        self._sizes = dict(zip(session.entries, sizes, strict=True))
        surface: list[Entry] = []
        tools: list[Entry] = []
        for entry in session.entries:
            (surface if is_on_surface(entry) else tools).append(entry)
        self._tools = carried_sums(
            ((entry, self._sizes[entry]) for entry in tools), len(self.steps)
        )
        self._by_size = sorted(surface, key=self._sizes.__getitem__, reverse=True)

    @property
    def peak(self) -> RequestSize:
        """The largest request, at which a session opens."""
        reporting = [step for step in self.steps if step.reported]
        return max(reporting or self.steps, key=lambda step: step.size)

    def carried(self, number: int) -> dict[Entry, int]:
        """What step `number` carried, largest first and without the tool definitions."""
        index = number - 1
        scale = self._scales[index]
        found = (entry for entry in self._by_size if entry.first <= index < entry.stop)
        return {entry: round(scale * self._sizes[entry]) for entry in found}

    def tokens(self, entry: Entry) -> int:
        """At the first request that carried it."""
        return round(self._sizes[entry] * self._scales[min(entry.first, len(self.steps) - 1)])

    def tokens_of_text(self, text: str, entry: Entry) -> int:
        """As if the text had come with the entry."""
        index = min(entry.first, len(self.steps) - 1)
        return round(count_tokens(text, self.session.requests[index].model) * self._scales[index])

    def predicted(
        self, predictor: Predictor, settings: Settings, progress: Progress = no_progress
    ) -> list[int]:
        """Each step's size had its results been slimmed under `settings`; compactions stay put."""
        sent = [(e, e.result) for e in self.session.entries if e.result and e.sends > 0]
        changes = []
        for done, (entry, result) in enumerate(sent):
            progress(done, len(sent))
            change = -predictor.predict(result, settings).billed_saved
            if result.text is not result.logged:
                model = self.session.requests[entry.first].model
                original = tokens_of(text_features(result.text.load()), model)
                change += original - tokens_of(entry.features, model)
            changes.append((entry, change))
        shifts = carried_sums(changes, len(self.steps))
        return [
            step.size + round(scale * shift)
            for step, scale, shift in zip(self.steps, self._scales, shifts, strict=True)
        ]

    def would_be(
        self, predictor: Predictor, choice: Choice, progress: Progress = no_progress
    ) -> PredictedSizes:
        """The session under an engine and any other levers."""
        if choice.engine and not choice.values:
            return PredictedSizes(self.predicted(predictor, choice.engine, progress))
        replay = predictor.simulator().replay(self.session, choice)
        sizes = [sent.size or step.size for sent, step in zip(replay.sent, self.steps, strict=True)]
        return PredictedSizes(sizes, replay.compactions)

    def contents(self, number: int, options: Settings) -> RequestContents:
        """What request `number` carried, from 1, under context-audit's options."""
        if not 1 <= number <= len(self.steps):
            raise SlimtuiError(
                _("there is no step {number}: session {id} has {count} requests").format(
                    number=number, id=self.session.id, count=len(self.steps)
                )
            )
        index = number - 1
        step, limit, scale = self.steps[index], options["contextLimitTokens"], self._scales[index]
        carried = (entry for entry in self._by_size if entry.first <= index < entry.stop)
        largest = list(islice(carried, options["topOffenders"]))
        tracked = self.session.compactions if options["trackCompaction"] else []
        succeeded = [compaction for compaction in tracked if compaction.kind != "failed"]
        return RequestContents(
            step,
            step.size - min(round(scale * self._tools[index]), step.fixed),
            limit,
            pressure(step.size, limit),
            largest,
            {entry: round(scale * self._sizes[entry]) for entry in largest},
            tracked[max(0, len(tracked) - options["maxCompactionHistory"]) :],
            len(succeeded),
            sum(map(self.net_tokens, succeeded)),
        )

    def advice(self, options: Settings) -> list[Advice]:
        """context-audit's rules for the whole session: at its peak, and with all its turns."""
        contents = self.contents(self.peak.number, options)
        sizes = [
            tokens for entry, tokens in contents.tokens.items() if entry.label not in _STANDING
        ]
        compacted = contents.compacted if contents.compaction_count else None
        turns, limit = self.steps[-1].turn, self.window(options)
        found = advise(contents.total, contents.surface, turns, sizes, compacted, limit)
        was_full = self.session.compactions or contents.pressure >= HALF_FULL
        return [advice for advice in found if not (was_full and advice.code == "continue")]

    def window(self, options: Settings) -> int:
        """The model's own where the log gives it, unless the user has set a limit."""
        own = None if "contextLimitTokens" in options.changes() else self.session.context_window
        return own or int(options["contextLimitTokens"])

    def billed_tokens(self, compaction: Compaction) -> tuple[int, int]:
        """What it removed and what it put back."""
        index = compaction.request
        if compaction.kind == "summary" and 0 < index < len(self.steps):
            before, after = self.steps[index - 1 : index + 1]
            if before.reported and after.reported:
                return before.size - before.fixed, after.size - after.fixed
        ratio = self._billed_per_estimated
        return round(ratio * compaction.removed_tokens), round(ratio * compaction.added_tokens)

    @cached_property
    def _billed_per_estimated(self) -> float:
        """Over all that left the context, since a compaction has only the plugins' estimate."""
        gone = [entry for entry in self._sizes if entry.stop < len(self.steps)]
        estimate = sum(entry.tokens for entry in gone)
        return sum(map(self.tokens, gone)) / estimate if estimate else 1.0

    def net_tokens(self, compaction: Compaction) -> int:
        removed, added = self.billed_tokens(compaction)
        return removed - added


def is_on_surface(entry: Entry) -> bool:
    return entry.label != "tools"


def find_session(store: Store, name: str | None, scope: Scope = WHOLE_STORE) -> Session:
    """The session whose id starts with `name`; without one, the latest that a person drove."""
    if name is None:
        answered = [session for session in filter(scope.covers, store.sessions) if session.requests]
        if not answered:
            raise SlimtuiError(_("{store} has no session with a request").format(store=store.label))
        return max(answered, key=lambda s: (not s.is_subagent, s.requests[-1].time or 0))
    found = [session for session in store.sessions if session.id == name] or [
        session
        for session in store.sessions
        if session.id.startswith(name) or bare_id(session.id).startswith(name)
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
