"""What the settings would do to one result, and the sums over many."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from slimtui.ledger.findings import Finding
from slimtui.stores.model import Result


class Outcome(StrEnum):
    SLIMMED = "slimmed"
    UNCHANGED = "unchanged"
    GUARDED = "guarded"
    ESCAPED = "escaped"
    """A repeated call, or no room for its snapshot."""
    RECOVERY = "recovery"
    """A read of an intact snapshot."""
    NO_ORIGINAL = "no-original"


class Prediction(NamedTuple):
    result: Result
    outcome: Outcome
    tokens_in: int
    tokens_out: int
    sends: int
    omitted_lines: int = 0
    preserved_lines: int = 0
    guarded: bool = False
    over_budget: bool = False
    findings: tuple[Finding, ...] = ()

    @property
    def saved(self) -> int:
        return self.tokens_in - self.tokens_out

    @property
    def saving(self) -> float:
        return share(self.saved, self.tokens_in)


class Totals(NamedTuple):
    """Under the names of the JSON. The first nine fields are the same under any settings."""

    sessions: int = 0
    requests: int = 0
    results: int = 0
    tokensIn: int = 0
    sentTokensIn: int = 0
    edits: int = 0
    recoveryBypassed: int = 0
    recoveryUnverified: int = 0
    fetchedAgain: int = 0
    resultsBounded: int = 0
    resultsEscaped: int = 0
    tokensSaved: int = 0
    sentTokensSaved: int = 0
    omittedLines: int = 0
    payloadLinesPreserved: int = 0
    payloadGuardResults: int = 0
    budgetExceededResults: int = 0
    blindEdits: int = 0
    otherFindings: int = 0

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
    def findings(self) -> int:
        return self.blindEdits + self.otherFindings

    def as_json(self) -> dict[str, float]:
        return self._asdict() | {
            "tokensOut": self.tokensOut,
            "sentTokensOut": self.sentTokensOut,
            "savedPercent": round(100 * self.saving, 2),
            "sentSavedPercent": round(100 * self.sent_saving, 2),
        }


def add_up(parts: Iterable[Totals]) -> Totals:
    return Totals(*map(sum, zip(*parts, strict=True)))


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
