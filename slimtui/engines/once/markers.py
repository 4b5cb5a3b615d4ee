"""The lines that `once` adds, and how to read them back. They are for the agent, so in English.

A marker is a line in brackets. Where the text itself has such brackets, markers get more of them
than any in the text, so no line ever needs escaping.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

# One token each in today's tokenizers, where the other engines' ⟪ and ⟫ cost about three.
OPENING, CLOSING = "«", "»"
REPEAT_HINT = "repeat this call to see them"

_NUMBER = "[0-9]{1,10}"
_LONGEST_NAME = 255
_NAME = f"[^;]{{1,{_LONGEST_NAME}}}"
_SUBJECT_LENGTH = 40

RUN = rf"lines (?P<first>{_NUMBER})-(?P<last>{_NUMBER}) follow(?P<numbered> with their numbers)?"
ANCHOR = rf"line (?P<first>{_NUMBER})"
HITS = rf"(?P<count>{_NUMBER}) search lines follow(?:; paths are under (?P<folder>.+))?"
HEADING = "in (?P<path>.+)"
PREFIX = rf'the next (?P<count>{_NUMBER}) lines each start with "(?P<prefix>.+)"'
REMARK = rf"(?P<count>{_NUMBER}) lines? follows?(?: as they are|, without .+)"
GAP = (
    rf"(?P<output>output )?lines? (?P<first>{_NUMBER})(?:-(?P<last>{_NUMBER}))?"
    r"(?:(?P<equal> repeat the line above, \d+ more times)"
    rf"| repeat (?:output )?lines (?P<above>{_NUMBER})-\d+"
    r"|(?P<omitted> omitted.*)"
    r"|(?P<shortened> follows, shortened.*)"
    r"| (?:unchanged since"
    rf"|(?:is|are) (?P<of_output>output )?lines? (?P<source>{_NUMBER})(?:-\d+)? of)"
    rf" (?:your (?:(?P<nth>{_NUMBER})\w\w )?last (?P<kind>read|edit|write)"
    rf"(?: of (?P<file>{_NAME}))?"
    rf"|(?:(?P<hit_file>{_NAME}?) in )?the (?:previous result|result (?P<back>{_NUMBER}) calls ago)"
    r"(?: \([^;]*\))?)(?:; .*)?)"
)


class Place(NamedTuple):
    """Where in the context some lines stand, in terms that a model can follow."""

    kind: str
    """`read`, `edit`, `write` or `result`."""
    back: int
    """1 for the latest of its kind. Reads and changes are counted among files of one name."""
    name: str
    """The file's name, without folders; empty for a result that is not about a known file."""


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


def file_name(path: str) -> str:
    name = path[max(path.rfind("/"), path.rfind("\\")) + 1 :]
    return _one_phrase(name[:_LONGEST_NAME]) or "the file"


def run(first: int, count: int, keeps_numbers: bool) -> str:
    return f"lines {first}-{first + count - 1} follow{' with their numbers' * keeps_numbers}"


def anchor(number: int) -> str:
    return f"line {number}"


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


def reference(
    first: Address, count: int, source: Address, place: Place, subject: str, own_name: str
) -> str:
    """`own_name` is that of the file which the result itself shows, and goes without saying."""
    lines, where = _lines(first, count), _place(place, subject, own_name)
    if place.kind == "read" and first == source and first.is_numbered:
        return f"{lines} unchanged since {where}"
    return f"{lines} {'is' if count == 1 else 'are'} {_lines(source, count)} of {where}"


def read_hint(name: str) -> str:
    return f"read {name} again to see them"


def place_in(gap: re.Match[str]) -> Place:
    """The place that a reference names, given its match of `GAP`. A file's name may be missing."""
    if gap["kind"]:
        return Place(gap["kind"], int(gap["nth"] or 1), gap["file"] or "")
    return Place("result", int(gap["back"] or 1), gap["hit_file"] or "")


def _lines(first: Address, count: int) -> str:
    lines = f"line {first.line}" if count == 1 else f"lines {first.line}-{first.line + count - 1}"
    return lines if first.is_numbered else f"output {lines}"


def _place(place: Place, subject: str, own_name: str) -> str:
    kind, back, name = place
    if kind != "result":
        call = f"your last {kind}" if back == 1 else f"your {_ordinal(back)} last {kind}"
        return call if name == own_name else f"{call} of {name}"
    result = "the previous result" if back == 1 else f"the result {back} calls ago"
    if name:
        return f"{name} in {result}"
    if len(subject) > _SUBJECT_LENGTH:
        subject = f"{subject[: _SUBJECT_LENGTH - 3]}..."
    return f"{result} ({_one_phrase(subject)})" if subject else result


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _one_phrase(text: str) -> str:
    return " ".join(text.replace(";", ",").split())
