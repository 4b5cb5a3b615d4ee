"""What stood in the model's context, as a reader records it and the cache keeps it."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from slimtui.stores.model import NEVER


class NewEntry(NamedTuple):
    """A text or an image that has yet to enter the context, perhaps more than once."""

    label: str
    tokens: int
    text: int
    """The number of a text in the log, or -1."""
    result: int
    """The index of the result that it is or was pruned from, or -1."""
    features: tuple[int, ...]
    name: str = ""


class EntryRecord(Struct, array_like=True, gc=False):
    """A `NewEntry` for one stay in the context. Requests are counted with the inherited ones."""

    label: str
    tokens: int
    text: int
    result: int
    features: tuple[int, ...]
    name: str
    position: int
    turn: int
    first: int
    results_before: int
    stop: int = -1
    """-1 while it is there."""
    results_until: int = NEVER


def total_tokens(entries: Iterable[NewEntry]) -> int:
    return sum(entry.tokens for entry in entries)
