"""The lines that stand for what was left out. They are for the agent, so they are not translated."""

from collections.abc import Sequence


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


def last_resort(lines: int) -> tuple[str, ...]:
    """For a budget too small for any line: what to say instead, longest first."""
    return notice([f"all {lines} lines omitted"]), "⟪…⟫", ""
