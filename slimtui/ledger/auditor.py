"""Predictions for a whole store under any settings, with no piece of work done twice."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.lazy import lazy
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.whole import Whole
from slimtui.i18n import N_, _
from slimtui.ledger.cases import Case, History, Key, gather_cases
from slimtui.ledger.figures import Outcome, Prediction, Totals, add_up
from slimtui.ledger.findings import Finding, Kind
from slimtui.ledger.findings.suspects import Suspects
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.serving import PLUGIN, Studies, plugin_home, saves_snapshots, serve
from slimtui.stores.model import Original, Progress, Result, Session, Store, no_progress

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")
PREDICTIONS_KEPT = 48
"""For each result: enough for every stop of a dial and every trial of an option."""
_WHY_WHOLE = {
    Original.MISSING: N_("already slimmed in the log, and its original is missing"),
    Original.CHANGED: N_("already slimmed in the log, and its saved original has changed"),
    Outcome.RECOVERY: N_("left whole: it reads an intact snapshot"),
    Outcome.ESCAPED: N_("left whole: a repeated call, or no room under recovery.maxBytes"),
}


class Audit(NamedTuple):
    settings: Settings
    sessions: list[Session]
    cases: list[Case]
    predictions: list[Prediction]
    """One for each case."""
    totals: Totals

    @property
    def findings(self) -> list[Finding]:
        """The predicted ones and the recorded ones."""
        predicted = [finding for p in self.predictions for finding in p.findings]
        return predicted + [
            f for case in self.cases if case.facts.fetchedAgain for f in case.fetches
        ]


class _Part(NamedTuple):
    """The cases in a scope."""

    sessions: list[Session]
    cases: list[Case]
    facts: Totals


class Auditor:
    """Safe to call from several threads."""

    def __init__(self, store: Store, earlier: "Auditor | None" = None) -> None:
        """`earlier`, of the same store before it grew, hands on the work that still holds."""
        self.store = store
        self._home = plugin_home(store)
        self._studies: Studies = earlier._studies if earlier else Studies()
        known: dict[Session, History] = {h.session: h for h in earlier.histories} if earlier else {}
        self.histories: list[History] = [known.get(s) or History(s) for s in store.sessions]
        self._cases: dict[Key, Case] = gather_cases(
            self.histories, earlier._cases if earlier else {}
        )
        self._parts: dict[Scope, _Part] = {}
        self._open_cases: dict[tuple[Scope, Settings], dict[BudgetOption | None, list[Case]]] = {}
        self._escapes = lru_cache(maxsize=256)(self._find_escapes)

    def slim(self, result: Result, settings: Settings) -> Slimmed:
        """What the model would receive. Slimmed text is never slimmed again."""
        case = self._cases[result.key]
        outcome = Outcome.ESCAPED if case in self._escapes(settings) else case.outcome
        studied = self._studies.get(case.result, settings.engine)
        if outcome is Outcome.UNCHANGED:
            return serve(studied, case.result, settings, self._home)
        why = _WHY_WHOLE.get(case.result.original) or _WHY_WHOLE[outcome]
        return Whole(studied.blocks, result.text_stats.content_type, _(why))

    def predict(self, result: Result, settings: Settings) -> Prediction:
        case = self._cases[result.key]
        dial = get_engine(settings.engine).budget_option_for(case.result.origin)
        return self._predict(case, _acting(settings, dial), self._escapes(settings))[0]

    def findings(self, result: Result, settings: Settings) -> list[Finding]:
        return [*self.predict(result, settings).findings, *self._cases[result.key].fetches]

    def audit(
        self, settings: Settings, scope: Scope = WHOLE_STORE, progress: Progress = no_progress
    ) -> Audit:
        [totals] = self.totals([settings], scope, progress)
        part, escapes = self._part(scope, progress), self._escapes(settings)
        changed = {
            case: self._predict(case, acting, escapes)[0]
            for dial, cases in self._open(scope, _floor([settings]), progress).items()
            for acting in [_acting(settings, dial)]
            for case in cases
        }
        predictions = [changed.get(case) or case.whole for case in part.cases]
        return Audit(settings, part.sessions, part.cases, predictions, totals)

    def totals(
        self, many: Sequence[Settings], scope: Scope = WHOLE_STORE, progress: Progress = no_progress
    ) -> list[Totals]:
        """Under each of `many`, which differ only in their budgets.

        Each text is analysed once, and slimmed once for each value of the dial that acts on it.
        """
        sums = [[self._part(scope, progress).facts] for _settings in many]
        groups = self._open(scope, _floor(many), progress)
        done, total = 0, sum(map(len, groups.values()))
        for dial, cases in groups.items():
            views = [(_acting(settings, dial), self._escapes(settings)) for settings in many]
            effects: dict[tuple[Settings, frozenset[Case]], list[Totals]] = {v: [] for v in views}
            for case in cases:
                progress(done := done + 1, total)
                for view, found in effects.items():
                    if (effect := self._predict(case, *view)[1]) is not _NO_EFFECT:
                        found.append(effect)
            summed = {view: add_up(found) for view, found in effects.items()}
            for parts, view in zip(sums, views, strict=True):
                parts.append(summed[view])
        return list(map(add_up, sums))

    def _part(self, scope: Scope, progress: Progress) -> _Part:
        if (part := self._parts.get(scope)) is None:
            sessions = {session for session in self.store.sessions if scope.has_session(session)}
            cases = [
                case
                for case in self._cases.values()
                if case.history.session in sessions and scope.has_result(case.result)
            ]
            facts = []
            for done, case in enumerate(cases):
                progress(done, 2 * len(cases))
                facts.append(case.facts)
            requests = {s: sum(scope.has_time(r.time) for r in s.requests) for s in sessions}
            active = {case.history.session for case in cases}
            if scope.keys is None:
                active.update(s for s in sessions if requests[s] or scope.has_time(s.started))
            facts.append(Totals(len(active), sum(requests[session] for session in active)))
            part = _Part([s for s in self.store.sessions if s in active], cases, add_up(facts))
            self._parts = _with_newest(self._parts, scope, part)
        return part

    def _open(
        self, scope: Scope, floor: Settings, progress: Progress
    ) -> dict[BudgetOption | None, list[Case]]:
        """The cases that may change at `floor` or any larger budget, by their budget option."""
        if (groups := self._open_cases.get((scope, floor))) is None:
            engine, groups = get_engine(floor.engine), {}
            escapes = self._repeats if floor.values.get("fullTextOnRepeat") else frozenset()
            for case in self._part(scope, progress).cases:
                result = case.result
                if case.outcome is Outcome.UNCHANGED and (
                    case in escapes
                    or not engine.leaves_whole(result.text_stats, result.origin, floor)
                ):
                    groups.setdefault(engine.budget_option_for(result.origin), []).append(case)
            self._open_cases = _with_newest(self._open_cases, (scope, floor), groups)
        return groups

    def _predict(
        self, case: Case, acting: Settings, escapes: frozenset[Case] = frozenset()
    ) -> tuple[Prediction, Totals]:
        """A prediction, and what it adds to the totals."""
        if case in escapes:
            escaped = Totals(resultsEscaped=not case.result.inherited)
            return case.whole._replace(outcome=Outcome.ESCAPED), escaped
        if (found := case.predictions.get(acting)) is None:
            prediction = self._work_out(case, acting)
            found = prediction, _NO_EFFECT if prediction is case.whole else effect_of(prediction)
            if len(case.predictions) >= PREDICTIONS_KEPT:
                case.predictions = {}
            case.predictions[acting] = found
        return found

    def _work_out(self, case: Case, settings: Settings) -> Prediction:
        result, engine = case.result, get_engine(settings.engine)
        is_closed = case.outcome is not Outcome.UNCHANGED
        if is_closed or engine.leaves_whole(result.text_stats, result.origin, settings):
            return case.whole
        studied = self._studies.get(result, settings.engine)
        slimmed = serve(studied, result, settings, self._home)
        stats = slimmed.stats
        findings: tuple[Finding, ...] = ()
        outcome = Outcome.GUARDED if stats["payloadGuard"] else Outcome.UNCHANGED
        if slimmed.changed:
            if case.suspects is None:
                witnesses = [(copy, history.mentions) for copy, history in case.copies]
                case.suspects = Suspects(result, studied.blocks, case.reliances, witnesses)
            names_offsets = settings.engine == PLUGIN and saves_snapshots(settings)
            findings = case.suspects.check(slimmed, studied.blocks, names_offsets)
            outcome = Outcome.SLIMMED
        return Prediction(
            result,
            outcome,
            stats["tokensIn"],
            stats["tokensOut"],
            case.whole.sends,
            stats["omittedLines"],
            stats["payloadLinesPreserved"],
            stats["payloadGuard"],
            stats["budgetExceeded"],
            findings,
        )

    @lazy
    def _repeats(self) -> frozenset[Case]:
        cases = self._cases.values()
        return frozenset(
            c for c in cases if c.outcome is Outcome.UNCHANGED and c.result in c.history.repeats
        )

    @lazy
    def _roots(self) -> list[tuple[int, list[Case]]]:
        """Each session's cases with their size: a session has a recovery root of its own."""
        roots: dict[History, list[Case]] = {}
        for case in self._cases.values():
            roots.setdefault(case.history, []).append(case)
        return [(sum(c.result.text_stats.units for c in cases), cases) for cases in roots.values()]

    def _find_escapes(self, settings: Settings) -> frozenset[Case]:
        """The results that the plugin serves whole whatever their size."""
        if settings.engine != PLUGIN or not settings["enabled"]:
            return frozenset()
        escapes = set(self._repeats if settings["fullTextOnRepeat"] else ())
        quota, roots = settings["recovery.maxBytes"], self._roots
        if settings["recovery.rootDir"]:
            everything = sorted(self._cases.values(), key=lambda case: case.result.time or 0)
            roots = [(sum(size for size, _cases in roots), everything)]
        engine = get_engine(PLUGIN)
        for size, cases in roots if saves_snapshots(settings) else ():
            used = 0
            # No UTF-16 unit takes more than three bytes of UTF-8.
            for case in cases if 3 * size > quota else ():
                acting = _acting(settings, engine.budget_option_for(case.result.origin))
                if (
                    case not in escapes
                    and self._predict(case, acting)[0].outcome is Outcome.SLIMMED
                ):
                    if used + case.snapshot_bytes > quota:
                        escapes.add(case)
                    else:
                        used += case.snapshot_bytes
        return frozenset(escapes)


_NO_EFFECT = Totals()


def effect_of(prediction: Prediction) -> Totals:
    """A prediction's share of the totals that settings move."""
    blind = sum(finding.kind is Kind.BLIND_EDIT for finding in prediction.findings)
    carried = Totals(
        sentTokensSaved=prediction.saved * prediction.sends,
        blindEdits=blind,
        otherFindings=len(prediction.findings) - blind,
    )
    if prediction.result.inherited:
        return carried
    return carried._replace(
        resultsBounded=prediction.outcome is Outcome.SLIMMED,
        resultsEscaped=prediction.outcome is Outcome.ESCAPED,
        tokensSaved=prediction.saved,
        omittedLines=prediction.omitted_lines,
        payloadLinesPreserved=prediction.preserved_lines,
        payloadGuardResults=prediction.guarded,
        budgetExceededResults=prediction.over_budget,
    )


@lru_cache(maxsize=2048)
def _acting(settings: Settings, dial: BudgetOption | None) -> Settings:
    """`settings` with the other dial at its default, so that moving that one finds the same key."""
    others = (other for other in get_engine(settings.engine).budgets if dial and other != dial)
    return _shared(settings.with_values({o.key: settings.options[o.key].default for o in others}))


@lru_cache(maxsize=2048)
def _shared(settings: Settings) -> Settings:
    """One object for equal settings, which a dictionary then finds without comparing them."""
    return settings


def _floor(many: Iterable[Settings]) -> Settings:
    """The tightest budgets among `many`, in steps coarse enough to serve again. 0 is no limit."""
    first, *rest = many
    values = {}
    for dial in get_engine(first.engine).budgets:
        lowest = min((s[dial.key] for s in (first, *rest) if s[dial.key]), default=dial.stops[-1])
        values[dial.key] = max(stop for stop in (1, *dial.stops[::3]) if stop <= lowest)
    return first.with_values(values)


def _with_newest(held: dict[KeyT, ValueT], key: KeyT, value: ValueT) -> dict[KeyT, ValueT]:
    return dict([*held.items()][-7:]) | {key: value}
