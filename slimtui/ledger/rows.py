"""The form in which a session's predictions are kept."""

from typing import Any, Final, NamedTuple

from slimtui.ledger.settings_sets import SettingsSet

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
