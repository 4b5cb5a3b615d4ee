"""What a replay finds, in records that the cache can hold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slimtui.ledger.figures import Outcome, Prediction
from slimtui.ledger.findings import Evidence, Finding, Kind
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.stores.model import Result

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


class Sizes(NamedTuple):
    outcome: str
    tokens_saved: int = 0
    omitted_lines: int = 0
    preserved_lines: int = 0
    is_guarded: bool = False
    is_over_budget: bool = False
    features_saved: tuple[int, ...] = ()
    saved_by_step: tuple[tuple[str, int], ...] = ()
    has_references: bool = False


class Effect(NamedTuple):
    """One thing that some settings do to a result: new sizes, hidden tokens or a finding."""

    result: int
    chosen: SettingsSet
    sizes: Sizes | None = None
    hidden_tokens: int = 0
    evidence: Evidence | None = None


def restore_prediction(results: Sequence[Result], plain: Sequence[Any]) -> Prediction:
    """`plain` has the fields of a `Prediction`, with an index and each finding's `Evidence`."""
    index, outcome, *figures, evidence = plain
    result = results[index]
    findings = tuple(_finding(result, each, results) for each in evidence) if evidence else ()
    return Prediction._make((result, _OUTCOMES[outcome], *figures, findings))


def _finding(result: Result, found: Evidence, results: Sequence[Result]) -> Finding:
    later = None if found.later is None else results[found.later]
    kind = Kind(found.kind)
    return Finding(kind, result, found.lines, found.text, later, found.needed, shown=found.shown)
