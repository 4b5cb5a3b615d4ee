"""Findings: signs that slimming hid something that mattered. They are evidence, not proof."""

from enum import StrEnum
from typing import NamedTuple

from slimtui.stores.model import Result

SHOWN_LENGTH = 300


class Kind(StrEnum):
    """The gravest first."""

    BLIND_EDIT = "blind-edit"
    USED_LATER = "used-later"
    DROPPED_FAILURE = "dropped-failure"
    DROPPED_HUNK = "dropped-hunk"
    STALE_REFERENCE = "stale-reference"
    WRONG_MARKER = "wrong-marker"
    FETCHED_AGAIN = "fetched-again"


COUNTER_OF = {
    Kind.BLIND_EDIT: "blindEdits",
    Kind.USED_LATER: "usedLater",
    Kind.DROPPED_FAILURE: "droppedFailures",
    Kind.DROPPED_HUNK: "droppedHunks",
    Kind.STALE_REFERENCE: "staleReferences",
    Kind.WRONG_MARKER: "wrongMarkers",
    Kind.FETCHED_AGAIN: "fetchedAgain",
}
"""The field of the totals that counts each kind."""
PREDICTED_KINDS = tuple(kind for kind in Kind if kind is not Kind.FETCHED_AGAIN)


class Finding(NamedTuple):
    kind: Kind
    result: Result
    lines: tuple[int, ...]
    """The original lines that it concerns, from 0 and rising."""
    hidden: str
    """The text of the most telling of them, which is line `shown`."""
    later: Result | None = None
    """The later step that needed them; for a stale reference, the result that it points at."""
    needed: str = ""
    """What that step needed; for a wrong marker, the range that it names."""
    cost: int = 0
    """For a second fetch, its tokens times its sends."""
    shown: int | None = None


class Evidence(NamedTuple):
    """A finding as plain values, with results as indices in their session."""

    kind: str
    lines: tuple[int, ...]
    shown: int
    """The most telling of `lines`."""
    later: int | None = None
    needed: str = ""
    text: str = ""
    """Of line `shown`."""
