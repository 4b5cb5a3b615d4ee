"""The lines that stand for what was left out. They are for the agent, and stay in English."""

import re
from collections.abc import Sequence

from slimtui.engines.measure import weigh

_UNBROKEN = bytes(range(0x21, 0x7F)).decode()
_OPAQUE = r"(?<![!-~])[!-~]{80}|[\x00-\x08\x0b-\x1f]"


def omission(first: int, last: int, of_file: bool, remarks: Sequence[str] = ()) -> str:
    """`first` and `last` are a file's own line numbers, or positions in the block from 1."""
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return notice([f"{'file ' * of_file}{lines} omitted", *remarks])


def notice(remarks: Sequence[str]) -> str:
    return f"⟪… {'; '.join(remarks)}⟫"


def remarks(failures: int, dropped: Sequence[str]) -> list[str]:
    """What a result says once: the failures that did not fit, and what its lines have lost."""
    said = []
    if failures:
        said.append(f"{failures} failure{'s' * (failures > 1)} left out in all")
    if dropped:
        said.append(f"{', '.join(dropped)} dropped")
    return said


def long_line(number: int, tokens: int, opening: str) -> str:
    """Describe a line that no choice could fit. Words are quoted; opaque data is never in part."""
    said = f"line {number} has about {tokens} tokens"
    words = re.split(_OPAQUE, opening, maxsplit=1)[0]
    if words == opening:
        words = words.rstrip(_UNBROKEN)
    breaks = words.count(" ") + weigh(words)[0]
    return f"{said} and begins: {words.rstrip()} …" if 10 * breaks > len(words) else said


def last_resort(lines: int) -> tuple[str, ...]:
    """For a budget too small for any line: what to say instead, longest first."""
    return notice([f"all {lines} lines omitted"]), "⟪…⟫", ""
