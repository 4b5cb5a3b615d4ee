"""Find the lines that a reader would call a failure, in the words of any common toolchain.

A failure is a head line, found by `RULES`, and the trace or assertion block that goes with it.
The findings accuse an engine with these lines, so a rule that is in doubt says no.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from slimtui.engines.failure_rules import (
    DETAIL,
    FRAME,
    PASSING,
    PASSING_START,
    ROUTINE,
    RULES,
    SOURCE,
)
from slimtui.engines.plain import LineFinder, line_number, plain_text, without_line_numbers

_LONGEST_MESSAGE = 30
_LONGEST_TEST = 150


class Failure(NamedTuple):
    kind: str
    head: int
    stop: int
    """The line after its trace or message."""


class Incident(NamedTuple):
    """Failures that a reader would take for one, such as a failed test with its whole report."""

    lines: list[int]
    """Blank ones aside."""
    heads: list[int]
    """Those that say what went wrong, as opposed to where."""


def find_incidents(lines: Sequence[str]) -> list[Incident]:
    text = plain_text("\n".join(lines))
    if sum(line_number(line) is not None for line in lines[:20]) > len(lines[:20]) / 2:
        text = without_line_numbers(text)
    finder = LineFinder(text)
    incidents: list[Incident] = []
    end = -1
    for kind, head, stop in find_failures(finder):
        joins = end == head or (end >= 0 and head == end + 1 and not finder.lines[end].strip())
        if not joins or kind == "test":
            incidents.append(Incident([], []))
        incidents[-1].heads.append(head)
        incidents[-1].lines.extend(n for n in range(head, stop) if finder.lines[n].strip())
        end = stop
    return incidents


def find_failures(finder: LineFinder) -> list[Failure]:
    """The failures of a plain text, in order and without overlap."""
    lines = finder.lines
    kinds = _heads(finder)
    for head in _heads_of_traces(finder):
        kinds.setdefault(head, "traceback")
    for head in list(_titles(lines, kinds)):
        kinds[head] = "test"
    return [
        Failure(kinds[head], head, _end_of_block(lines, head, following))
        for head, following in pairwise([*sorted(kinds), len(lines)])
    ]


def _heads(finder: LineFinder) -> dict[int, str]:
    lines = finder.lines
    kinds: dict[int, str] = {}
    for kind, phrases, pattern in RULES:
        if not (holding := finder.holding(phrases)):
            continue
        search = re.compile(pattern).search
        for index in holding:
            if index in kinds:
                continue
            line = lines[index].rstrip()
            match = search(line)
            if not match or (kind in ROUTINE and re.search(ROUTINE[kind], line)):
                continue
            at = match.end() - 1 if pattern else _place(phrases, line)
            if not _only_mentions(line, at) and not _is_documentation(lines, index):
                kinds[index] = kind
    return kinds


def _place(phrases: str, line: str) -> int:
    """Where one of `phrases` stands. It only matters in a line with quotes."""
    if '"' not in line:
        return 0
    return max(map(f"\n{line}\n".lower().find, phrases.lower().split("|")))


def _only_mentions(line: str, at: int) -> bool:
    """Whether the alarming words at `at` are a passing test's name, or part of a program."""
    if is_passing(line):
        return True
    if line.lstrip().startswith('{"'):
        return False
    in_string = line.count('"', 0, at) % 2 == 1
    if line[0] in " \t+-}" and (in_string or line.endswith((";", ",", " {", " \\"))):
        return True
    return line.endswith("*/") or bool(re.match(SOURCE, line))


def is_passing(line: str) -> bool:
    return bool(re.match(PASSING_START, line) or re.search(PASSING, line))


def _is_documentation(lines: Sequence[str], index: int) -> bool:
    """Whether an indented line belongs to a docstring's list of exceptions or to its example."""
    if not lines[index].startswith("    "):
        return False
    above = lines[max(0, index - 5) : index]
    return any(line[:80].lstrip().startswith(("Raises", ">>> ")) for line in above)


def _heads_of_traces(finder: LineFinder) -> Iterator[int]:
    """The line above each stack trace, whatever its words."""
    lines = finder.lines
    frames = finder.holding("\tat |  at |\tfrom ")
    known = set(frames)
    for index in frames:
        first_of_several = index - 1 not in known and index + 1 in known
        if index and first_of_several and _is_frame(lines[index]) and _is_frame(lines[index + 1]):
            yield index - 1 if lines[index - 1].strip() else index


def _titles(lines: Sequence[str], heads: dict[int, str]) -> Iterator[int]:
    """The numbered titles under which test runners list failures: `2) adds tax`."""
    for head in heads:
        for above in range(head - 1, max(head - 4, -1), -1):
            if above in heads:
                break
            if ") " in lines[above][:12] and re.match(r" *\d+\) \S", lines[above]):
                yield above
                break


def _is_frame(line: str) -> bool:
    return bool(re.match(FRAME, line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end_of_block(lines: Sequence[str], head: int, limit: int) -> int:
    """Where the trace or message under `head` ends; `limit`, the next head, at the latest."""
    if limit == head + 1:
        return limit
    title = lines[head].rstrip()
    leads_to_assertion = limit < len(lines) and lines[limit].startswith("E  ")
    if title.startswith("___") and leads_to_assertion and limit - head <= _LONGEST_TEST:
        return limit
    if "Traceback (" in title:
        return _end_of_python_trace(lines, head, limit)
    depth = _indent(title)
    is_go_panic = title.startswith(("panic: ", "fatal error: "))
    is_heading = title.lstrip(" 0123456789)") in ("Failure:", "Error:")
    stop = head + 1
    message_lines = 0
    for index in range(head + 1, limit):
        line = lines[index]
        if not line.strip():
            if index > stop or is_heading:
                break
            continue
        is_call = is_go_panic and index + 1 < limit and lines[index + 1].startswith("\t")
        if not (is_call or _is_frame(line)):
            message_lines += 1
            # After a blank line, indentation says little unless the failure is itself indented.
            is_under = _indent(line) > depth and (index == stop or depth > 0)
            belongs = is_heading or is_under or re.match(DETAIL, line)
            if not belongs or message_lines > _LONGEST_MESSAGE or is_passing(line):
                break
        stop = index + 1
    return stop


def _end_of_python_trace(lines: Sequence[str], head: int, limit: int) -> int:
    """The frames are indented, and the line after them is the exception, whatever its name."""
    depth = _indent(lines[head])
    for index in range(head + 1, limit):
        if _indent(lines[index]) <= depth:
            return index + (index > head + 1)
    return limit
