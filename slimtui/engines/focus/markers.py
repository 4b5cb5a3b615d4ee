"""The lines that stand for what was left out. They are for the agent, and stay in English."""

import re
from collections.abc import Sequence

lazy from slimtui.engines.text.plain import line_number

OPENING = "⟪…"

_MARKER = (
    r"⟪… (?P<file>file )?lines? (?P<first>\d{1,15})(?:-(?P<last>\d{1,15}))? "
    r"(?:omitted|(?P<shortened>shortened from \d+ characters))(?:; .*)?⟫"
)
_LOSSES = r"⟪… (?:(?:colour codes|redraws|timestamps)(?:, )?)+ dropped(?:; .*)?⟫"
_EVERYTHING = r"⟪…(?: all \d+ lines omitted)?⟫\n?"


def omission(first: int, last: int, of_file: bool, remarks: Sequence[str] = ()) -> str:
    """`first` and `last` are a file's own line numbers, or positions in the block from 1."""
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return notice([f"{'file ' * of_file}{lines} omitted", *remarks])


def shortened(number: int, of_file: bool, length: int, remarks: Sequence[str] = ()) -> str:
    """Stands under what is left of a long line."""
    said = f"{'file ' * of_file}line {number} shortened from {length} characters"
    return notice([said, *remarks])


def omitted_characters(start: int, stop: int) -> str:
    return notice([f"characters {start + 1}-{stop} omitted"])


def omitted_count(count: int, noun: str) -> str:
    return notice([f"{counted(count, noun)} omitted"])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def notice(remarks: Sequence[str]) -> str:
    return f"{OPENING} {'; '.join(remarks)}⟫"


def remarks(failures: int, wanted: int, dropped: Sequence[str]) -> list[str]:
    """What a result says once: what mattered and did not fit, and what its lines have lost."""
    said = []
    if failures:
        said.append(f"{counted(failures, 'failure')} left out in all")
    if wanted:
        said.append(f"no room for {counted(wanted, 'line')} matching keepLines")
    if dropped:
        said.append(f"{', '.join(dropped)} dropped")
    return said


def last_resort(lines: int) -> tuple[str, ...]:
    """For a budget too small for any line: what to say instead, longest first."""
    return notice([f"all {lines} lines omitted"]), "⟪…⟫", ""


def has_own_marker(block: str) -> bool:
    """Whether a marker names the lines at which it stands, as a quoted one would not."""
    lines = block.split("\n")
    if re.fullmatch(_EVERYTHING, block) or (len(lines) > 1 and re.fullmatch(_LOSSES, lines[0])):
        return True
    for index, line in enumerate(lines):
        if marker := line.startswith(OPENING) and re.fullmatch(_MARKER, line):
            first, last = int(marker["first"]), int(marker["last"] or marker["first"])
            expected = first + bool(marker["shortened"])
            if marker["file"]:
                # A read numbers each line of its file, so a quoted marker never starts one.
                above = line_number(lines[index - 1]) if index else None
                below = line_number(lines[index + 1]) if index + 1 < len(lines) else None
                is_alone = not "".join(lines[:index]) or lines[index - 1] == "<content>"
                if above == expected - 1 or below == last + 1 or is_alone:
                    return True
            # An error that was drawn over gets a line of its own, which moves the marker down.
            elif expected == index + 1 or (index - 3 < expected <= index and "redraws" in line):
                return True
    return False
