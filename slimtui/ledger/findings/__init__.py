"""Findings: signs that slimming hid something that mattered. They are evidence, not proof."""

from enum import StrEnum
from typing import NamedTuple

from slimtui.stores.model import Result


class Kind(StrEnum):
    BLIND_EDIT = "blind-edit"
    USED_LATER = "used-later"
    DROPPED_FAILURE = "dropped-failure"
    WRONG_MARKER = "wrong-marker"
    FETCHED_AGAIN = "fetched-again"


class Finding(NamedTuple):
    kind: Kind
    result: Result
    lines: tuple[int, ...]
    """The original lines that it concerns, from 0 and rising."""
    hidden: str
    """The first of them or, of a failure, the first that says what went wrong."""
    later: Result | None = None
    """The later step that needed them."""
    needed: str = ""
    """What that step needed; for a wrong marker, the range that it names."""
    cost: int = 0
    """For a second fetch, its tokens times its sends."""


class Need(NamedTuple):
    """A text that a later step needed from a result. It is hidden if no line with it is kept."""

    text: str
    homes: tuple[int, ...]
    """Every line that holds it."""
    line: int
    """The one to show."""
