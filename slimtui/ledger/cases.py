"""A store's results, each once, with what its session did with it afterwards."""

from collections.abc import Iterable
from typing import NamedTuple

from slimtui.engines.lazy import lazy
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.figures import Outcome, Prediction, Totals
from slimtui.ledger.findings import Finding
from slimtui.ledger.findings.edits import Reliance, find_reliances
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.ledger.findings.mentions import Mentions
from slimtui.ledger.findings.suspects import Suspects
from slimtui.stores.model import Original, RecoveryRead, Result, Session

Key = tuple[str, str]


class History:
    """What one session's log says, whatever the settings. Each part is read when first needed."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.mentions = Mentions(session)
        self.gaps: list[str] = []

    @lazy
    def sends(self) -> dict[Result | None, int]:
        return {entry.result: entry.sends for entry in self.session.entries}

    @lazy
    def repeats(self) -> set[Result]:
        own = [result for result in self.session.results if not result.inherited]
        return set(own).difference({r.call.signature: r for r in reversed(own)}.values())

    @lazy
    def reliances(self) -> dict[Result, list[Reliance]]:
        """By read."""
        by_read: dict[Result, list[Reliance]] = {}
        try:
            for reliance in find_reliances(self.session):
                by_read.setdefault(reliance.read, []).append(reliance)
        except SlimtuiError as error:
            self.gaps.append(str(error))
        return by_read

    @lazy
    def fetches(self) -> dict[Result, list[Finding]]:
        """By the result that was fetched again."""
        by_result: dict[Result, list[Finding]] = {}
        for finding in find_fetches(self.session):
            by_result.setdefault(finding.result, []).append(finding)
        return by_result


class Copy(NamedTuple):
    result: Result
    history: History


class Case:
    """A result with its copies in forks. Only a fork whose parent is gone has none of its own."""

    def __init__(self, copies: list[Copy]) -> None:
        self.copies = copies
        self.result, self.history = copies[0]
        self.predictions: dict[Settings, tuple[Prediction, Totals]] = {}
        self.suspects: Suspects | None = None

    @lazy
    def whole(self) -> Prediction:
        """The prediction where the engine changes nothing, or is never asked."""
        result = self.result
        sends = sum(history.sends.get(copy, 0) for copy, history in self.copies)
        return Prediction(
            result, self.outcome, result.text_stats.tokens, result.text_stats.tokens, sends
        )

    @property
    def outcome(self) -> Outcome:
        """UNCHANGED for a result that is open to slimming."""
        if self.result.original in (Original.MISSING, Original.CHANGED):
            return Outcome.NO_ORIGINAL
        is_recovery = self.result.recovery_read is RecoveryRead.VERIFIED
        return Outcome.RECOVERY if is_recovery else Outcome.UNCHANGED

    @property
    def reliances(self) -> list[Reliance]:
        return [r for copy, history in self.copies for r in history.reliances.get(copy, ())]

    @property
    def fetches(self) -> list[Finding]:
        found = (f for copy, history in self.copies for f in history.fetches.get(copy, ()))
        return [finding._replace(result=self.result) for finding in found]

    @lazy
    def snapshot_bytes(self) -> int:
        return sum(len(block.encode("utf-8", "surrogatepass")) for block in self.result.text.load())

    @lazy
    def facts(self) -> Totals:
        """Its share of the totals that no setting moves."""
        result, own = self.result, not self.result.inherited
        return Totals(
            results=own,
            tokensIn=own * self.whole.tokens_in,
            sentTokensIn=self.whole.tokens_in * self.whole.sends,
            edits=len({reliance.edit for reliance in self.reliances}) if result.call.path else 0,
            recoveryBypassed=own and result.recovery_read is RecoveryRead.VERIFIED,
            recoveryUnverified=own and result.recovery_read is RecoveryRead.UNVERIFIED,
            fetchedAgain=len(self.fetches) if result.slimmed_by else 0,
        )


def gather_cases(histories: Iterable[History], known: dict[Key, Case]) -> dict[Key, Case]:
    """The cases by key. One whose sessions have not changed is taken from `known`."""
    copies: dict[Key, list[Copy]] = {}
    for history in histories:
        for result in history.session.results:
            found = copies.setdefault(result.key, [])
            found.insert(len(found) if result.inherited else 0, Copy(result, history))
    return {
        key: known[key] if key in known and known[key].copies == found else Case(found)
        for key, found in copies.items()
    }
