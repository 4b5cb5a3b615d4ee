"""The form in which a session's predictions are kept."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from slimtui.ledger.figures import Outcome, Prediction
from slimtui.ledger.findings import Finding, Kind
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.stores.model import Result

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_FINDINGS = Prediction._fields.index("findings") - 1

Row = tuple[int, int, SettingsSet, int, Any]
"""The request after which it is final, the place of a result, the settings under which it holds,
an `Effect` and its value."""


class Effect:
    """Plain numbers, since the cache can hold no enum."""

    SIZES: Final = 0
    """The fields of a `Sizes`."""
    HIDDEN: Final = 1
    """A number of tokens."""
    FINDING: Final = 2
    """The fields of an `Evidence`, then the text of its line."""


class Sizes(NamedTuple):
    outcome: str
    tokens_saved: int = 0
    omitted_lines: int = 0
    preserved_lines: int = 0
    is_guarded: bool = False
    is_over_budget: bool = False
    features_saved: tuple[int, ...] = ()
    saved_by_step: tuple[tuple[str, int], ...] = ()
    loses_lines: bool = False


def restore_prediction(results: Sequence[Result], place: int, fields: Sequence[Any]) -> Prediction:
    """`fields` are those after the result, with the values of `Effect.FINDING` for findings."""
    result = results[place]
    prediction = Prediction(result, _OUTCOMES[fields[0]], *fields[1:])
    if not prediction.findings:
        return prediction
    findings = (
        Finding(
            Kind(kind), result, lines, text, None if at is None else results[at], needed, 0, shown
        )
        for kind, lines, shown, at, needed, text in fields[_FINDINGS]
    )
    return prediction._replace(findings=tuple(findings))
