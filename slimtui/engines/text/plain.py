"""Terminal output as a reader sees it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

# Patterns here and in the modules that use this one stay strings, for `re` to compile on first
# use: the `slim` command would otherwise spend longer compiling them than running them.
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_SPELLED_COLOUR = r"\^\[\[[0-9;?]*[A-Za-z]"
_STAMP = r"\n\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z(?: |(?=\r?\n))"
# `gh run view --log` puts the job and the step before the stamp.
_JOB_AND_STEP = r"\n[^\t\n]{1,200}\t[^\t\n]{1,200}\t(?=\ufeff?\d{4}-\d\d-\d\dT)"
_LINE_NUMBER = r" {0,9}([0-9]{1,9})(?:: |\t|→|  |:\r?$)"

compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
"""For a pattern that is tried on many lines, where `re`'s own look-up would take longest."""


def without_colours(text: str) -> str:
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def without_redraws(text: str) -> str:
    """Keep of each line only what follows its last carriage return. Line ends stay."""
    lines = text.split("\n")
    return "\n".join([x[x.rstrip().rfind("\r") + 1 :] if "\r" in x else x for x in lines])


def without_stamps(text: str) -> str:
    """Drop the UTC timestamp with which CI services and container runtimes start each line."""
    return re.sub(_STAMP, "\n", f"\n{text}")[1:]


def without_digits(text: str) -> bytes:
    """What two lines share if they differ only in their numbers."""
    return text.encode("utf-8", "surrogatepass").translate(None, b"0123456789")


def plain_text(text: str) -> str:
    """The same lines with nothing but what they say."""
    text = without_colours(text)
    if "^" in text and "^[" in text:
        text = re.sub(_SPELLED_COLOUR, "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:
        text = without_redraws(text).replace("\r", "")
    if "\t" in text[:500] and re.search(_JOB_AND_STEP, f"\n{text[:500]}"):
        text = re.sub(_JOB_AND_STEP, "\n", f"\n{text}")[1:]
    is_stamped = re.search(_STAMP, f"\n{text[:2000]}\n{text[-2000:]}")
    return without_stamps(text) if is_stamped else text


def line_number(line: str) -> int | None:
    """The number that a read put before `line`: `12: `, `12→`, or `12` and a tab or two spaces."""
    match = compiled(_LINE_NUMBER).match(line)
    return int(match[1]) if match else None


def without_line_numbers(text: str) -> str:
    return re.sub(rf"(?m)\n{_LINE_NUMBER}", "\n", f"\n{text}")[1:]


def lines_at(text: str, places: Iterable[int]) -> Iterator[int]:
    """The line that each of `places`, which rise, is on."""
    line = counted = 0
    for place in places:
        line += text.count("\n", counted, place)
        counted = place
        yield line
