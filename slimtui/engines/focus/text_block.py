"""One text block: the part that a read numbered, and the lines as they would be sent."""

import re
from functools import cached_property

from slimtui.engines.text.failures import find_failures
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import (
    line_number,
    lines_at,
    plain_text,
    without_colours,
    without_line_numbers,
    without_redraws,
    without_stamps,
)

# How far from either end of a read its numbered lines may start and stop.
_ENVELOPE_LINES = 30
# A stamp this fine was put there by a log collector. A program's own stamps are kept.
_COLLECTOR_STAMP = r"\ufeff?[\d-]{10}T[\d:]{8}\.\d{6,9}Z "
_BAR = b"0123456789#=>.- "
_MOST_HIDDEN = 3
_RED = r"\[(?:\d\d?;){0,3}(?:31|91|41)(?:;\d\d?)?m"


class TextBlock:
    def __init__(self, text: str, is_read: bool) -> None:
        self.text = text
        self.is_read = is_read
        self.lines = text.split("\n")
        numbered = _numbered_lines(self.lines)
        self.is_numbered = numbered is not None
        self.body = numbered or range(len(self.lines) - (not self.lines[-1]))
        """The lines that compete for room: not a read's envelope, nor the empty last line."""

    @cached_property
    def path(self) -> str:
        """The file that a read's envelope names, or nothing."""
        match = re.match(r"<path>(.{1,1000})</path>", self.lines[0])
        return match[1] if match else ""

    def content_lines(self) -> list[str]:
        """The body without line numbers, colours and the like.

        An error that was drawn over stands in place of what covered it.
        """
        if self.is_numbered:
            body = "\n".join(self.lines[self.body.start : self.body.stop])
            body = plain_text(without_line_numbers(body))
            return body.split("\n")
        plain = plain_text(self.text)
        if plain is self.text:
            return self.lines[: self.body.stop]
        lines = plain.split("\n")
        del lines[self.body.stop :]
        for line, errors in self._hidden_errors.items():
            lines[line] = errors[0]
        return lines

    @cached_property
    def _hidden_errors(self) -> dict[int, list[str]]:
        """By line, the failures that a carriage return drew over."""
        if "redraws" not in self.droppable:
            return {}
        covered: dict[bytes, tuple[int, str]] = {}
        for index, line in enumerate(self.lines):
            if "\r" in line and line.find("\r", 0, -1) >= 0:
                *earlier, last = without_colours(line).rstrip().split("\r")
                for text in earlier:
                    if len(text) > 5 and text.strip() not in last:
                        wording = text.encode("utf-8", "surrogatepass").translate(None, _BAR)
                        covered.setdefault(wording, (index, text))
        if not covered:
            return {}
        places = list(covered.values())
        errors: dict[int, list[str]] = {}
        for kind, head, _stop in find_failures(LineFinder([text for _line, text in places])):
            index, text = places[head]
            if kind != "summary" and len(errors.setdefault(index, [])) < _MOST_HIDDEN:
                errors[index].append(without_stamps(text).rstrip())
        return errors

    def red_lines(self) -> list[int]:
        """The lines of the body that a terminal shows in red, at least in part."""
        text = self.text
        if "\x1b" not in text and ("^" not in text or "^[" not in text):
            return []
        places = (match.start() for match in re.finditer(_RED, text))
        red = dict.fromkeys(lines_at(text, places))
        return [line - self.body.start for line in red if line in self.body]

    def file_lines(self, start: int, stop: int) -> tuple[int, int] | None:
        """The file's own numbers for the first and last of these lines, if a read gave them."""
        if self.is_read and self.is_numbered and start in self.body and stop - 1 in self.body:
            first, last = line_number(self.lines[start]), line_number(self.lines[stop - 1])
            if first is not None and last == first + stop - 1 - start:
                return first, last
        return None

    @cached_property
    def _is_stamped(self) -> bool:
        sample = self.lines[: -1 : len(self.lines) // 20 + 1]
        return 2 * sum(bool(re.match(_COLLECTOR_STAMP, line)) for line in sample) > len(sample) > 2

    def tidied(self, index: int) -> tuple[str, tuple[str, ...]]:
        """A line without what only a terminal or a log collector needs, and what it lost.

        An error that was drawn over comes first, on a line of its own.
        """
        line = self.lines[index]
        dropped: tuple[str, ...] = ()
        if "\x1b" in line and (bare := without_colours(line)) != line:
            line, dropped = bare, ("colour codes",)
        if "\r" in line and "redraws" in self.droppable and (last := without_redraws(line)) != line:
            line, dropped = last, (*dropped, "redraws")
        if self._is_stamped and (unstamped := without_stamps(line)) != line:
            line, dropped = unstamped, (*dropped, "timestamps")
        if errors := self._hidden_errors.get(index):
            line = "\n".join([*errors, line])
        return line, dropped

    @cached_property
    def droppable(self) -> tuple[str, ...]:
        """All that `tidied` might drop. A file's text is never touched: edits must match it."""
        if self.is_read:
            return ()
        text = self.text
        # Where carriage returns are the only line ends, they part records, unless a bar fills up.
        may_redraw = "\r" in text and (len(self.body) > 1 or "%" in text[-200:])
        present = {
            "colour codes": "\x1b" in text,
            "redraws": may_redraw and bool(re.search(r"\r(?!\n)", text)),
            "timestamps": self._is_stamped,
        }
        return tuple(name for name in present if present[name])


def _numbered_lines(lines: list[str]) -> range | None:
    """The run of consecutively numbered lines that fills a read, if there is one."""
    ends = range(min(len(lines), _ENVELOPE_LINES))
    for first in ends[:6]:
        if (number := line_number(lines[first])) is not None:
            for back in ends:
                last = len(lines) - 1 - back
                if (
                    last >= first + (first == 0)
                    and line_number(lines[last]) == number + last - first
                ):
                    return range(first, last + 1) if first or last > back else None
    return None
