"""What the settings would do to one result, and the sums over many."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from slimtui.ledger.findings import COUNTER_OF, PREDICTED_KINDS, Finding, Kind
from slimtui.stores.model import Original, RecoveryRead, Result

COSTLIEST = 20
NANOS = 10**9
"""Money is added up in billionths, so that a sum never depends on the order of its parts."""


class Outcome(StrEnum):
    SLIMMED = "slimmed"
    UNCHANGED = "unchanged"
    GUARDED = "guarded"
    ESCAPED = "escaped"
    """A repeated call, or no room for its snapshot."""
    RECOVERY = "recovery"
    """A read of an intact snapshot."""
    NO_ORIGINAL = "no-original"


def recorded_outcome(result: Result) -> Outcome:
    """UNCHANGED for a result that is open to slimming. Slimmed text is never slimmed again."""
    if result.original in (Original.MISSING, Original.CHANGED):
        return Outcome.NO_ORIGINAL
    return Outcome.RECOVERY if result.recovery_read is RecoveryRead.VERIFIED else Outcome.UNCHANGED


class Prediction(NamedTuple):
    result: Result
    outcome: Outcome
    tokens_in: int
    tokens_out: int
    sends: int
    hidden_tokens: int = 0
    money_sent: float = 0.0
    """What the original costs over all its sends."""
    money_saved: float = 0.0
    billed_saved: float = 0.0
    """`saved` as `count_tokens` counts for the session's model."""
    findings: tuple[Finding, ...] = ()

    @property
    def saved(self) -> int:
        return self.tokens_in - self.tokens_out

    @property
    def saving(self) -> float:
        return share(self.saved, self.tokens_in)


class Totals(NamedTuple):
    """Fields in camel case have the names of the JSON. Those up to `resultsBounded` are recorded,
    and so the same under any settings."""

    sessions: int = 0
    requests: int = 0
    results: int = 0
    tokensIn: int = 0
    sentTokensIn: int = 0
    edits: int = 0
    recoveryBypassed: int = 0
    recoveryUnverified: int = 0
    fetchedAgain: int = 0
    approximateResults: int = 0
    missingOriginals: int = 0
    recorded_results: int = 0
    recorded_tokens_saved: int = 0
    recorded_sent_tokens_saved: int = 0
    recorded_nanos_saved: int = 0
    nanos_sent: int = 0
    nanos_billed: int = 0
    """What a share of the bill is a share of: the bill, had nothing been slimmed."""
    resultsBounded: int = 0
    resultsEscaped: int = 0
    tokensSaved: int = 0
    sentTokensSaved: int = 0
    omittedLines: int = 0
    hiddenTokens: int = 0
    payloadLinesPreserved: int = 0
    payloadGuardResults: int = 0
    budgetExceededResults: int = 0
    blindEdits: int = 0
    usedLater: int = 0
    droppedFailures: int = 0
    droppedHunks: int = 0
    staleReferences: int = 0
    wrongMarkers: int = 0
    nanos_saved: int = 0
    nanos_to_fetch: int = 0
    """One more request for each blind edit and each value used later."""

    @property
    def tokensOut(self) -> int:
        return self.tokensIn - self.tokensSaved

    @property
    def sentTokensOut(self) -> int:
        return self.sentTokensIn - self.sentTokensSaved

    @property
    def saving(self) -> float:
        return share(self.tokensSaved, self.tokensIn)

    @property
    def sent_saving(self) -> float:
        return share(self.sentTokensSaved, self.sentTokensIn)

    @property
    def hidden_share(self) -> float:
        return share(self.hiddenTokens, self.tokensIn)

    def count_of(self, kind: Kind) -> int:
        found: int = getattr(self, COUNTER_OF[kind])
        return found

    @property
    def findings(self) -> int:
        """The predicted ones."""
        return sum(map(self.count_of, PREDICTED_KINDS))

    @property
    def otherFindings(self) -> int:
        return self.findings - self.blindEdits

    @property
    def money_sent(self) -> float:
        return self.nanos_sent / NANOS

    @property
    def money_saved(self) -> float:
        return self.nanos_saved / NANOS

    @property
    def money_saved_net(self) -> float:
        return (self.nanos_saved - self.nanos_to_fetch) / NANOS

    @property
    def money_recorded(self) -> float:
        return self.recorded_nanos_saved / NANOS

    @property
    def bill_share(self) -> float | None:
        """None if nothing is priced."""
        return self._share_of_bill(self.nanos_saved)

    @property
    def bill_share_net(self) -> float | None:
        return self._share_of_bill(self.nanos_saved - self.nanos_to_fetch)

    def _share_of_bill(self, nanos: int) -> float | None:
        return nanos / self.nanos_billed if self.nanos_billed else None

    @property
    def recorded(self) -> Totals:
        """What did happen. A slimmed result whose original is gone counts at its logged size."""
        return self._replace(
            resultsBounded=self.recorded_results,
            tokensSaved=self.recorded_tokens_saved,
            sentTokensSaved=self.recorded_sent_tokens_saved,
            nanos_saved=self.recorded_nanos_saved,
        )

    def recorded_json(self) -> dict[str, int]:
        recorded = self.recorded
        names = "resultsBounded", "tokensIn", "tokensOut", "sentTokensIn", "sentTokensOut"
        return {name: getattr(recorded, name) for name in names}

    def as_json(self) -> dict[str, float | None]:
        is_priced = self.bill_share is not None
        return {
            "savedPercentOfBill": _in_percent(self.bill_share),
            "netSavedPercentOfBill": _in_percent(self.bill_share_net),
            "moneySaved": round(self.money_saved, 6) if is_priced else None,
            "netMoneySaved": round(self.money_saved_net, 6) if is_priced else None,
            **{name: value for name, value in self._asdict().items() if "_" not in name},
            "otherFindings": self.otherFindings,
            "tokensOut": self.tokensOut,
            "sentTokensOut": self.sentTokensOut,
            "savedPercent": _in_percent(self.saving),
            "sentSavedPercent": _in_percent(self.sent_saving),
            "hiddenPercent": _in_percent(self.hidden_share),
        }


class Group(NamedTuple):
    name: str
    totals: Totals
    breakdown: str
    currency: str
    spent: float | None
    """What was paid for its sessions or, in a group of results, for those. None without prices."""


class Summary(NamedTuple):
    """One session under one settings."""

    totals: Totals
    groups: dict[str, dict[str, tuple[int, ...]]]
    """Totals by breakdown and name."""
    saved_by_step: dict[str, int]
    costliest: list[tuple[int, int, tuple[Any, ...]]]
    """Each with its cost in nanos, its tokens times sends, and its plain prediction."""
    beyond_logged: dict[int, float]
    """By the index of a result, the billed tokens saved beyond what its log had slimmed away."""
    nanos_of_unlogged_subagents: int


def add_up(parts: Iterable[Sequence[int]]) -> Totals:
    """Each part has the fields of `Totals`."""
    return Totals(*map(sum, zip(*parts, strict=True)))


def without_money(totals: Sequence[int]) -> list[int]:
    """For adding to totals that are in another currency."""
    named = zip(Totals._fields, totals, strict=True)
    return [0 if "nanos" in name else amount for name, amount in named]


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _in_percent(part: float | None) -> float | None:
    return None if part is None else round(100 * part, 2)
