"""Many settings are predicted in one pass. A set of them is an integer, with a bit for each."""

from collections.abc import Iterable
from functools import lru_cache

SettingsSet = int


@lru_cache(maxsize=4096)
def members(chosen: SettingsSet) -> tuple[int, ...]:
    """The index of each of its settings."""
    return tuple(index for index in range(chosen.bit_length()) if chosen >> index & 1)


def partition[T](marked: Iterable[tuple[SettingsSet, T]]) -> dict[SettingsSet, list[T]]:
    """Each largest set of settings under which the same items apply, with those items in order."""
    items = list(marked)
    parts: list[SettingsSet] = []
    seen = 0
    for chosen in {chosen for chosen, _item in items}:
        halves = [half for part in parts for half in (part & chosen, part & ~chosen)]
        parts = list(filter(None, [*halves, chosen & ~seen]))
        seen |= chosen
    return {part: [item for chosen, item in items if chosen & part] for part in parts}
