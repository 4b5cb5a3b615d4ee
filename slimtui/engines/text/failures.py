"""Find the lines that a reader would call a failure, in the words of any common toolchain.

A failure is a head line, found by `RULES`, and the trace or assertion block that goes with it.
The findings accuse an engine with these lines, so a rule that is in doubt says no.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, compress, pairwise
from typing import NamedTuple

from slimtui.engines.text.failure_rules import (
    CHINESE_PROSE,
    DETAIL,
    FRAME,
    MARKDOWN,
    PASSING,
    PASSING_START,
    POWERSHELL_PLACE,
    ROUTINE,
    RULES,
    SOURCE,
    TEST_CLASS_EVENT,
    TEST_EVENT,
    Rule,
)
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled, line_number, plain_text, without_line_numbers

_LONGEST_MESSAGE = 30
_LONGEST_PARAGRAPH = 6
_LONGEST_TEST = 400
_LONGEST_JSON_MESSAGE = 300
_REMEMBERED_LINES = 1024
_MARKED = ("E  ", "E")


class FailureList:
    """A list that takes a tenth of the memory: a log may fail on each of a million lines."""

    def __init__(self) -> None:
        self.kinds: list[str] = []
        self.heads = array("i")
        self.stops = array("i")

    def append(self, kind: str, head: int, stop: int) -> None:
        self.kinds.append(kind)
        self.heads.append(head)
        self.stops.append(stop)

    def __len__(self) -> int:
        return len(self.kinds)

    def __iter__(self) -> Iterator[tuple[str, int, int]]:
        """Each failure's kind, its head, and the line after its trace or message."""
        return zip(self.kinds, self.heads, self.stops, strict=True)

    def lines(self) -> Iterator[int]:
        return chain.from_iterable(map(range, self.heads, self.stops))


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
    finder = LineFinder(text.split("\n"))
    incidents: list[Incident] = []
    end = -1
    for kind, head, stop in find_failures(finder):
        if kind == "printed":
            continue
        joins = end == head or (end >= 0 and head == end + 1 and not finder.lines[end].strip())
        if not joins or kind == "test":
            incidents.append(Incident([], []))
        incidents[-1].heads.append(head)
        incidents[-1].lines.extend(n for n in range(head, stop) if finder.lines[n].strip())
        end = stop
    return incidents


def find_failures(finder: LineFinder) -> FailureList:
    """The failures of a plain text, in order and without overlap."""
    lines = finder.lines
    kinds = _heads(finder)
    for head in _heads_of_traces(finder):
        kinds[head] = kinds[head] or "traceback"
    _follow_test_verdicts(finder, kinds)
    for start, stop in _passing_classes(finder):
        kinds[start:stop] = [""] * (stop - start)
    for title in _titles(finder, kinds):
        kinds[title] = "test"
    stops = dict(_powershell_records(finder))
    for head, stop in stops.items():
        kinds[head:stop] = ["record"] + [""] * (stop - head - 1)
    for start, stop in _documents(finder) if any(kinds) else ():
        kinds[start:stop] = [""] * (stop - start)
    found = FailureList()
    for head, following in pairwise(chain(compress(range(len(lines)), kinds), [len(lines)])):
        found.append(kinds[head], head, stops.get(head) or _end_of_block(lines, head, following))
    return found


def _heads(finder: LineFinder) -> list[str]:
    """For each line, the kind of failure that it opens, or nothing."""
    lines = finder.lines
    kinds = [""] * len(lines)
    for rule in RULES:
        if not (holding := finder.holding(rule.phrases)):
            continue
        # Logs repeat themselves.
        is_failure = lru_cache(_REMEMBERED_LINES)(partial(_follows_rule, rule))
        for index in holding:
            line = lines[index]
            # pytest marks each line of one message.
            if kinds[index] or (line[:3] == "E  " and index and lines[index - 1][:3] in _MARKED):
                continue
            if is_failure(line) and not _is_documentation(lines, index):
                kinds[index] = rule.kind
    return kinds


def _follows_rule(rule: Rule, line: str) -> bool:
    kind, phrases, pattern = rule
    line = line.rstrip()
    match = compiled(pattern).search(line)
    if not match or (kind in ROUTINE and compiled(ROUTINE[kind]).search(line)):
        return False
    return not _only_mentions(line, match.end() - 1 if pattern else _place(phrases, line))


def _place(phrases: str, line: str) -> int:
    """Where one of `phrases` stands. It only matters in a line with quotes."""
    if '"' not in line:
        return 0
    return max(map(f"\n{line}\n".lower().find, phrases.lower().split("|")))


def _only_mentions(line: str, at: int) -> bool:
    """Whether the alarming words at `at` are a passing test's name, or part of a program."""
    if is_passing(line) or (not line.isascii() and compiled(CHINESE_PROSE).search(line)):
        return True
    if line.lstrip().startswith('{"'):
        return at > _LONGEST_JSON_MESSAGE
    in_string = line.count('"', 0, at) % 2 == 1
    if line.count("`", 0, at) % 2 == 1 and line.count("`") % 2 == 0 and line[at] != "`":
        return True
    if line[0] in " \t+-}" and (in_string or line.endswith((";", ",", " {", " \\"))):
        return True
    return line.endswith("*/") or " // " in line[:at] or bool(compiled(SOURCE).match(line))


def is_passing(line: str) -> bool:
    if compiled(PASSING_START).match(line):
        return True
    may_pass = (
        "ED" in line or " PASS" in line or " passed" in line or "XFAIL" in line or "..." in line
    )
    return may_pass and bool(compiled(PASSING).search(line))


def _is_documentation(lines: Sequence[str], index: int) -> bool:
    """Whether an indented line belongs to a docstring's list of exceptions or to its example."""
    if not lines[index].startswith("    "):
        return False
    above = lines[max(0, index - 5) : index]
    return any(line[:80].lstrip().startswith(("Raises", ">>> ")) for line in above)


def _documents(finder: LineFinder) -> Iterator[tuple[int, int]]:
    """Where Markdown starts and stops. It only talks of errors, or quotes them."""
    lines = finder.lines
    headings = finder.holding("\n# |\n## |\n### |\n#### ") if finder.has("\n## |\n### ") else ()
    if len(headings) < 2:
        return
    is_markdown = compiled(MARKDOWN).match
    last = -1
    for start in headings:
        if start <= last or lines[start + 1 : start + 2] not in ([""], ["\r"]):
            continue
        # A command's output may follow a document, so it ends where its marks do.
        last, unmarked, is_quoted = start, 0, False
        for at in range(start + 1, len(lines)):
            is_quoted ^= lines[at].lstrip().startswith("```")
            if is_quoted or is_markdown(lines[at]):
                last, unmarked = at, 0
            elif (unmarked := unmarked + bool(lines[at].strip())) > _LONGEST_PARAGRAPH:
                break
        yield start, last + 1


def _heads_of_traces(finder: LineFinder) -> Iterator[int]:
    """The line above each stack trace, whatever its words."""
    lines = finder.lines
    frames = finder.holding("\tat |  at |\tfrom ")
    for before, index, after in zip(chain([-2], frames), frames, frames[1:], strict=False):
        first_of_several = before + 1 < index == after - 1
        if index and first_of_several and is_frame(lines[index]) and is_frame(lines[index + 1]):
            yield index - 1 if lines[index - 1].strip() else index
    for index in finder.holding("    #0 |\nstack traceback:"):
        if index and lines[index - 1].strip() and lines[index].startswith(("    #0 ", "stack")):
            yield index - 1


def _follow_test_verdicts(finder: LineFinder, kinds: list[str]) -> None:
    """What a test prints is no failure if it passes.

    If it fails, its last message is probably the cause. That gets the kind `printed`, which is
    sure enough to keep the line, but not to accuse an engine that dropped it.
    """
    lines = finder.lines
    if not any(kinds) or not finder.has("\n=== RUN |--- PASS: |\n[ RUN  "):
        return
    places = finder.holding("\n=== |--- PASS: |--- SKIP: |--- FAIL: |\n[ RUN  |\n[  ")
    events = [(at, event) for at in places if (event := compiled(TEST_EVENT).match(lines[at]))]
    passed = {event["name"] for _at, event in events if event["passes"]}
    failed = {event["name"] for _at, event in events if not (event["passes"] or event["starts"])}
    for (start, event), (stop, _next) in pairwise([*events, (len(lines), None)]):
        if not event or stop == start + 1:
            continue
        if event["name"] in failed:
            messages = [at for at in range(start + 1, stop) if "_test.go:" in lines[at][:200]]
            if messages and event["starts"]:
                kinds[messages[-1]] = kinds[messages[-1]] or "printed"
        elif event["name"] in passed:
            for head in compress(range(start, stop), kinds[start:stop]):
                is_its_own = event["starts"] or lines[head].startswith("    ")
                if is_its_own and kinds[head] != "crash" and not lines[head].startswith("FAIL"):
                    kinds[head] = ""


def _passing_classes(finder: LineFinder) -> Iterator[tuple[int, int]]:
    """Where the output of each Java test class that passed starts and stops."""
    places = finder.holding("Running |Tests run: ") if finder.has("Failures: 0, Errors: 0") else ()
    events = ((at, compiled(TEST_CLASS_EVENT).match(finder.lines[at])) for at in places)
    running: list[int] = []
    for at, event in events:
        if event and event["starts"]:
            running.append(at)
        elif event:
            # Of classes that run side by side, one cannot tell which printed a line.
            if event["passes"] and len(running) == 1:
                yield running[0], at
            del running[:1]


def _powershell_records(finder: LineFinder) -> Iterator[tuple[int, int]]:
    """Where each error record starts and stops. Its message may be in any words."""
    lines = finder.lines
    stop = 0
    for place in finder.holding(" char:|所在位置|\nLine "):
        if place <= stop or not compiled(POWERSHELL_PLACE).match(lines[place]):
            continue
        # A long message is wrapped, and starts with the command's name.
        above = range(place - 1, max(place - 5, stop - 1), -1) if lines[place][0] != "L" else ()
        head = next((at for at in above if re.match(r"\S+ : ", lines[at])), place - 1)
        stop = place + 1
        while stop < len(lines) and re.match(r" *(?:\d* *\||\+ )|   +\S", lines[stop]):
            stop += 1
        yield head, stop


def _titles(finder: LineFinder, kinds: Sequence[str]) -> Iterator[int]:
    """The numbered titles under which test runners list failures: `2) adds tax`."""
    lines = finder.lines
    for head in array("i", compress(range(len(lines)), kinds)):
        for above in range(head - 1, max(head - 4, -1), -1):
            if kinds[above]:
                break
            if ") " in lines[above][:12] and re.match(r" *\d+\) \S", lines[above]):
                yield above
                break


def is_frame(line: str) -> bool:
    return bool(compiled(FRAME).match(line))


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
        if not (is_call or is_frame(line)):
            message_lines += 1
            # After a blank line, indentation says little unless the failure is itself indented.
            is_under = _indent(line) > depth and (index == stop or depth > 0)
            belongs = is_heading or is_under or compiled(DETAIL).match(line)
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
