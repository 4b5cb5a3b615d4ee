"""Find the numbered lines and the search hits in a text, in the forms of every agent."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import eq
from typing import NamedTuple

from slimtui.engines.context import Origin
from slimtui.engines.host import Host

MATCH, NEARBY = ":", "-"
SEPARATORS = frozenset(("--", "--\r", "", "\r"))
"""The lines that stand between a search's hits."""

_SHORTEST_RUN = 3
_PAGE = 64
_PADDED = r"(?=[ 0-9]{6}) *([0-9]{1,9})"
_NUMBERS_OF_A_READ = r" {0,9}([0-9]{1,9})(?:→|\t|: |:(?=\r?$)|(?<=[ 0-9]{6})  )"
_NUMBERS_OF_AN_ECHO = r" {0,9}([0-9]{1,9})(?:→|\t)"
_NUMBERS_OF_AN_EDITOR = rf"{_PADDED}(?:→|\t|  )"
_NUMBERS_OF_A_COMMAND = rf"{_PADDED}\t"
_NUMBERING_COMMAND = r"(?:^|[;&|(\n'\"]|\bdo |\bthen )\s*(?:nl(?!\S)|cat\s+(?:-\w*n|--number))"
_SEARCH_COMMAND = r"(?i)\b(?:[efz]?grep|rg|ag|ack|findstr|select-string|sls)\b"
_NUMBERING_SEARCH = (
    r"""\b(?:[efz]?grep|rg)\b(?:"[^"]*"|'[^']*'|[^|;&\n"']){0,400}?"""
    r"\s(?:-[A-Za-z]*n|--line-number|--vimgrep)"
    r"|(?i:(?<![^\s;&|(])(?:ag|ack|select-string|sls|findstr(?: /\w+)* /n)\s)"
)
_SELECT_STRING = r"(?i)\b(?:select-string|sls)\b"
_ROW = r"([1-9][0-9]{0,8})([:-])"
# An extension has a letter, or `pkg-1.2-3-x/a.c` and `10.0.0.1:80:` would be taken for hits.
_EXTENSION = r"\.\d{0,3}[^\W\d][\w+]{0,11}(?:\.\d{1,3})?"
_FILE = rf"[^\s:]{{1,400}}?{_EXTENSION}([:-])[0-9]+\1"
_DRIVE = r"(?:(?:\\\\\?\\)?[A-Za-z]:[\\/])?"
# `Makefile-12-cp a.txt-3-b` is a line near a hit in a file without an extension.
_NO_EARLIER_NUMBER = r"(?![^\s:.]{1,400}?-[0-9]+-[^\s:/\\]{0,400}+\s)"
_HIT = (
    rf"{_NO_EARLIER_NUMBER}({_DRIVE}[^\s:][^:\t]{{0,400}}?{_EXTENSION})([:-])([1-9][0-9]{{0,8}})\2"
    # A compiler's message has the same form, and stays as the compiler wrote it.
    r"(?!(?:\d+:)? (?:error|warning|fatal)\b)"
)


class Run(NamedTuple):
    """Consecutive lines of one kind."""

    start: int
    lines: Sequence[str]
    """Without their numbers and paths."""
    number: int | None = None
    """Of the first line; None for plain text."""
    role: str = ""
    """`MATCH` or `NEARBY` for the lines of a search."""
    path: str = ""
    """The file that a search names before each line."""

    @property
    def stop(self) -> int:
        return self.start + len(self.lines)

    def between(self, start: int, stop: int) -> Run:
        if stop - start == len(self.lines):
            return self
        skipped = start - self.start
        number = None if self.number is None else self.number + skipped
        return Run(start, self.lines[skipped : stop - self.start], number, self.role, self.path)

    def rows(self, with_path: bool) -> list[str]:
        """A search's lines as grep prints them."""
        role = self.role or NEARBY
        path = f"{self.path}{role}" if with_path and self.path else ""
        return [f"{path}{n}{role}{line}" for n, line in enumerate(self.lines, self.number or 0)]


def is_search(origin: Origin) -> bool:
    return origin.tool == "grep" or bool(re.search(_SEARCH_COMMAND, origin.command))


def runs_of(lines: Sequence[str], origin: Origin, host: Host, start: int = 0) -> list[Run]:
    """Every line once, in order. `start` is the position of the first."""
    runs: list[Run] = []
    done = 0
    for run in _numbered_runs(lines, _numbering(origin, host.numbered_tools)):
        runs += _unnumbered_runs(lines[done : run.start], origin, start + done)
        runs.append(run._replace(start=start + run.start) if start else run)
        done = run.stop
    return runs + _unnumbered_runs(lines[done:], origin, start + done)


def split_row(line: str) -> tuple[int, str, str] | None:
    """The number, role and text of `12:text` or `13-text`."""
    row = re.match(_ROW, line)
    return (int(row[1]), row[2], line[row.end() :]) if row else None


def without_number(line: str) -> str:
    """For a line that is known to have a read's number, or that of a line near a hit."""
    number = re.match(f"{_NUMBERS_OF_A_READ}|[0-9]+{NEARBY}", line)
    return line[number.end() :] if number else line


def _numbering(origin: Origin, numbered_tools: Sequence[str]) -> str | None:
    """A column of numbers may be data, unless the tool or command is known to number lines."""
    if origin.command and origin.tool in ("bash", "pwsh", "read"):
        may_number = "nl" in origin.command or "cat" in origin.command
        numbers = may_number and re.search(_NUMBERING_COMMAND, origin.command)
        return _NUMBERS_OF_A_COMMAND if numbers else None
    if origin.tool not in numbered_tools:
        return None
    if origin.tool == "read":
        return _NUMBERS_OF_A_READ
    return _NUMBERS_OF_AN_ECHO if origin.tool in ("edit", "write") else _NUMBERS_OF_AN_EDITOR


def _numbered_runs(lines: Sequence[str], pattern: str | None) -> Iterator[Run]:
    if not pattern:
        return
    find_number = re.compile(pattern).match
    texts: list[str] = []
    first = start = index = 0
    while index < len(lines):
        if not (match := find_number(lines[index])):
            index += 1
            continue
        number = int(match[1])
        if (index, number) != (start + len(texts), first + len(texts)):
            if len(texts) >= _SHORTEST_RUN:
                yield Run(start, texts, first)
            start, first, texts = index, number, []
        texts += _lines_numbered_like(match, lines, index)
        index = start + len(texts)
    if len(texts) >= _SHORTEST_RUN:
        yield Run(start, texts, first)


def _lines_numbered_like(match: re.Match[str], lines: Sequence[str], start: int) -> list[str]:
    """Without their numbers. After the first, plain comparisons do, which is much quicker."""
    width, separator = match.end(1) if match.start(1) else 0, match[0][match.end(1) :]
    texts = [lines[start][match.end() :]]
    number = int(match[1]) + 1
    # A bare colon stands only before an empty line.
    while separator != ":":
        prefixes = _prefixes(number // _PAGE, width, separator)[number % _PAGE :]
        page = lines[start + len(texts) : start + len(texts) + len(prefixes)]
        if not page or not page[0].startswith(prefixes[0]):
            break
        bare = list(map(str.removeprefix, page, prefixes))
        count = [*map(eq, page, bare), True].index(True)
        texts += bare[:count]
        number += count
    return texts


@lru_cache(maxsize=256)
def _prefixes(page: int, width: int, separator: str) -> list[str]:
    return [f"{n:>{width}}{separator}" for n in range(page * _PAGE, (page + 1) * _PAGE)]


def _unnumbered_runs(lines: Sequence[str], origin: Origin, start: int) -> list[Run]:
    if not lines:
        return []
    if re.search(_NUMBERING_SEARCH, origin.command) if origin.command else origin.tool == "grep":
        return _search_runs(lines, bool(re.search(_SELECT_STRING, origin.command)), start)
    return [Run(start, lines)]


def _search_runs(lines: Sequence[str], has_arrows: bool, start: int) -> list[Run]:
    find_hit, find_row, find_file = (re.compile(each).match for each in (_HIT, _ROW, _FILE))
    runs: list[Run] = []
    texts: list[str] = []
    last_path, last_role, last_number = "", "", -1
    for index, line in enumerate(lines, start):
        # With -Context, Select-String marks a match with `> ` and its neighbours with two spaces.
        arrow = line[:2] if has_arrows and line.startswith(("> ", "  ")) else ""
        path, role, number, text = "", "", -1, line
        row = None if arrow else find_row(line)
        # `1-intro.md:7:` names a file, unless the lines so far have had no path.
        if row and row[2] == NEARBY and (last_path or not last_role):
            row = None if find_file(line) else row
        if row:
            number, role, text = int(row[1]), row[2], line[row.end() :]
        elif hit := find_hit(line, len(arrow)):
            path, role, number, text = hit[1], hit[2], int(hit[3]), line[hit.end() :]
            role = NEARBY if arrow == "  " else role
            if path != last_path and number == last_number + 1 and _is_spelling(path, last_path):
                path = last_path
        goes_on = not role or (path == last_path and number == last_number + 1)
        if runs and role == last_role and goes_on:
            texts.append(text)
        else:
            texts = [text]
            runs.append(Run(index, texts, number if role else None, role, path))
        last_path, last_role, last_number = path, role, number
    if not any(run.role == MATCH for run in runs):
        return [Run(start, lines)]
    return [
        run
        if run.role != NEARBY or _has_a_hit(run, runs[max(index - 1, 0) : index + 2])
        else Run(run.start, lines[run.start - start : run.stop - start])
        for index, run in enumerate(runs)
    ]


def _has_a_hit(run: Run, neighbours: Sequence[Run]) -> bool:
    """Lines near a hit number on from it, or up to it. Dates in a row only look like them."""
    offset = (run.number or 0) - run.start
    return any(each.role == MATCH and each.number == offset + each.start for each in neighbours)


def _is_spelling(path: str, other: str) -> bool:
    """Claude Code gives one file's path in full on some lines and relative on others."""
    short, full = sorted((path, other), key=len)
    is_absolute = full.startswith("/") or full[1:3] in (":\\", ":/")
    return bool(short) and is_absolute and full.endswith((f"/{short}", f"\\{short}"))
