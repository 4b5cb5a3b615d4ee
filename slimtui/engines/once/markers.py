"""The lines that `once` adds, and how to read them back. They are for the agent, so in English.

A marker is a line in brackets. Where the text itself has such brackets, markers get more of them
than any in the text, so no line ever needs escaping.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slimtui.engines.context import Origin
lazy from slimtui.engines.text.shell import main_commands

# One token each in today's tokenizers, where the other engines' ⟪ and ⟫ cost about three.
OPENING, CLOSING = "«", "»"
REPEAT_HINT = "repeat this call to see them"
READ_HINT = "read the file again to see them"

_NUMBER = "[0-9]{1,10}"
_LONGEST_LABEL = 80
BETWEEN = "between the lines above and below"

RUN = (
    rf"lines (?P<first>{_NUMBER})-(?P<last>{_NUMBER})(?: follow)?(?P<numbered> with their numbers)?"
)
ANCHOR = rf"(?P<output>output )?line (?P<first>{_NUMBER})"
HITS = rf"(?P<count>{_NUMBER}) search lines follow(?:; paths are under (?P<folder>.+))?"
HEADING = "in (?P<path>.+)"
PREFIX = rf'the next (?P<count>{_NUMBER}) lines each start with "(?P<prefix>.+)"'
REMARK = rf"(?P<count>{_NUMBER}) lines? follows?(?: as they are|, without .+)"
LOSS = (
    "(?:changed: it now|this result) ends here, where more lines followed before"
    rf"|(?:changed: )?{_NUMBER} lines? that you saw here before (?:is|are) (?:gone|absent)"
)
# Logs hold these: they counted calls back.
_REFERENCE_OF_VERSION_0_2 = (
    r"(?:unchanged since|(?:is|are) (?:output )?lines? \d+(?:-\d+)? of) "
    r"(?:your (?:\d+\w\w )?last (?:read|edit|write)(?: of [^;]+)?"
    r"|(?:[^;]{1,255}? in )?the (?:previous result|result \d+ calls ago)(?: \([^;]*\))?)"
)
GAP = (
    rf"(?P<output>output )?lines? (?P<first>{_NUMBER})(?:-(?P<last>{_NUMBER}))?"
    r"(?:(?P<equal> repeat the line above, \d+ more times)"
    rf"| repeat (?:output )?lines (?P<above>{_NUMBER})-\d+"
    r"|(?P<omitted> omitted.*)"
    r"|(?P<shortened> follows, shortened.*)"
    rf"| (?:match (?P<source>[^;]+), {BETWEEN}|{_REFERENCE_OF_VERSION_0_2})(?:; .*)?)"
)


class Address(NamedTuple):
    """A line, by the number that it has in its file or else by its position in the output."""

    line: int
    is_numbered: bool

    def plus(self, lines: int) -> Address:
        return Address(self.line + lines, self.is_numbered)


def depth_for(text: str) -> int:
    """How many brackets set a marker apart from everything in `text`."""
    return 1 + max(map(len, re.findall(f"{OPENING}+", text))) if OPENING in text else 1


def bracket(words: str, depth: int) -> str:
    return f"{OPENING * depth}{words}{CLOSING * depth}"


def run(first: int, count: int, all_follow: bool, keeps_numbers: bool) -> str:
    lines = f"lines {first}-{first + count - 1}"
    return f"{lines}{' follow' * all_follow}{' with their numbers' * keeps_numbers}"


def anchor(line: Address) -> str:
    return _lines(line, 1)


def hits(count: int, folder: str) -> str:
    return f"{count} search lines follow" + (f"; paths are under {folder}" if folder else "")


def heading(path: str) -> str:
    return f"in {path}"


def common_prefix(count: int, prefix: str) -> str:
    return f'the next {count} lines each start with "{prefix}"'


def remark(count: int, removed: Sequence[str]) -> str:
    """With nothing removed, it says that the marks in the text are only quoted."""
    lines = "1 line follows" if count == 1 else f"{count} lines follow"
    return f"{lines}, without {' and '.join(removed)}" if removed else f"{lines} as they are"


def repeated_block(first: Address, count: int, source: Address) -> str:
    return f"{_lines(first, count)} repeat {_lines(source, count)}"


def equal_lines(first: Address, count: int) -> str:
    return f"{_lines(first, count)} repeat the line above, {count} more times"


def omission(first: Address, count: int, remarks: str) -> str:
    return f"{_lines(first, count)} omitted{remarks}"


def shortening(line: Address, remarks: str) -> str:
    return f"{_lines(line, 1)} follows, shortened{remarks}"


def reference(first: Address, count: int, source: str) -> str:
    return f"{_lines(first, count)} match {source}, {BETWEEN}"


def removal(count: int, is_change: bool) -> str:
    """Unless it `is_change`, the call itself may have passed over the lines."""
    lines, verb = ("1 line", "is") if count == 1 else (f"{count} lines", "are")
    said = f"{lines} that you saw here before {verb}"
    return f"changed: {said} gone" if is_change else f"{said} absent"


def early_end(is_change: bool) -> str:
    subject = "changed: it now" if is_change else "this result"
    return f"{subject} ends here, where more lines followed before"


def file_source(path: str, is_written: bool) -> str:
    return f"{'what you wrote to' if is_written else 'an earlier read of'} {_one_phrase(path)}"


def short_path(path: str, others: Iterable[str]) -> str:
    """Its name with one folder, and as many more as tell it from the other paths."""
    starts = [match.end() for match in re.finditer(r"[\\/]", path)][1:-1]
    endings = (path[start:] for start in reversed(starts))
    rivals = [other for other in others if other != path]
    return next((end for end in endings if not any(each.endswith(end) for each in rivals)), path)


def result_source(origin: Origin, subject: str) -> str:
    """Any of a call's commands may have printed the lines, so it names all of them or none."""
    labels = [f"{origin.tool} {subject}"]
    if origin.command:
        commands = main_commands(origin.command)
        labels = [", ".join(" ".join(words[:most]) for words in commands) for most in (None, 2)]
    label = next((each for each in labels if 0 < len(each) <= _LONGEST_LABEL), origin.tool)
    return f"an earlier result ({_one_phrase(label)})"


def _lines(first: Address, count: int) -> str:
    lines = f"line {first.line}" if count == 1 else f"lines {first.line}-{first.line + count - 1}"
    return lines if first.is_numbered else f"output {lines}"


def _one_phrase(text: str) -> str:
    return " ".join(text.replace(";", ",").split())
