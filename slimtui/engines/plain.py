"""Terminal output as a reader sees it, and a quick way to find the lines that hold a phrase."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import stringzilla

# Patterns here and in the modules that use this one stay strings, for `re` to compile on first
# use: the `slim` command would otherwise spend longer compiling them than running them.
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_SPELLED_COLOUR = r"\^\[\[[0-9;?]*[A-Za-z]"
_STAMP = r"\n\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z(?: |(?=\r?\n))"
_LINE_NUMBER = r" {0,9}([0-9]{1,9})(?:: |[→\t]|:\r?$)"


def without_colours(text: str) -> str:
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def without_redraws(text: str) -> str:
    """Keep of each line only what follows its last carriage return. Line ends stay."""
    if "\r" not in text or text.count("\r") == text.count("\r\n"):
        return text
    lines = text.split("\n")
    return "\n".join([line[line.rstrip().rfind("\r") + 1 :] for line in lines])


def without_stamps(text: str) -> str:
    """Drop the UTC timestamp with which CI services and container runtimes start each line."""
    return re.sub(_STAMP, "\n", f"\n{text}")[1:]


def plain_text(text: str) -> str:
    """The same lines with nothing but what they say."""
    text = without_colours(text)
    if "^" in text:
        text = re.sub(_SPELLED_COLOUR, "", text)
    if "\r" in text:
        text = without_redraws(text).replace("\r", "")
    return without_stamps(text)


def line_number(line: str) -> int | None:
    """The number that a read put before `line`: `12: `, `12→` or `12` and a tab."""
    match = re.match(_LINE_NUMBER, line)
    return int(match[1]) if match else None


def without_line_numbers(text: str) -> str:
    return re.sub(rf"(?m)\n{_LINE_NUMBER}", "\n", f"\n{text}")[1:]


class LineFinder:
    """A text indexed for many searches, each of which costs little more than its hits."""

    def __init__(self, text: str) -> None:
        self.lines: Sequence[str] = text.split("\n")
        self._exact = b"".join((b"\n", text.encode("utf-8", "surrogatepass"), b"\n"))
        self.folded = self._exact.lower()
        """In lower case, as UTF-8, between two line feeds."""
        rows = self.lines if text.isascii() else self._exact.split(b"\n")[1:-1]
        self.sizes = [len(row) + 1 for row in rows]
        """Each line's length in bytes, with its line feed."""
        self.ends = list(accumulate(self.sizes))

    def holding(self, phrase: str) -> list[int]:
        """The lines with `phrase`, whose case counts only if it has a capital.

        A line feed at its start or end stands for the start or end of the line.
        """
        needle = phrase.encode()
        data = self.folded if needle == needle.lower() else self._exact
        find, ends = stringzilla.find, self.ends
        found = []
        at = find(data, needle)
        while at >= 0:
            line = bisect_right(ends, at)
            found.append(line)
            at = find(data, needle, ends[line])
        return found
