"""The lines without which a line would mislead: its headings, and the rest of its diagnostic.

Only the lines that a selection tries are asked about, so nothing here walks the whole text twice.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from slimtui.engines.focus.traits.failure_groups import FailureGroups
from slimtui.engines.focus.traits.line_kinds import Kind, LineKinds
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled

BLANK = 255
"""The indent of a blank line."""

_NO_HEADINGS = (Kind.PROGRESS, Kind.ROUTINE, Kind.PASSING)
_LONGEST_HEADING = 300
_LONGEST_DIAGNOSTIC = 40
_LONGEST_RECORD = 14
_LONGEST_PARAGRAPH = 10
_FEW_FAILURES = 12
_CARET = r"[ \t]*\^[~^ -]*(?:$| SC\d)|[ \t]*~+\^*~* *$"
_SNIPPET = (
    r"[ \t]*+(?:>? *\d* *[|│](?: |$)|\d+ [+~-] |--> |::: |= (?:note|help|warning)|\.\.\.$)"
    rf"|(?:note|help): |\S+: note: |{_CARET}"
)
_SCOPE = r"\S+: In (?:\w+ )*(?:function|constructor|instantiation)|In file included"
_RULE = r"[ |+│├┼]*[-=─]{3,}[-=─ |+:┼┤]*$"
TABLE_HEADER = (
    r" *+(?:[A-Z%#][A-Za-z%/()_#.-]*+(?: [A-Za-z()]++)?+(?:  ++|\t|$)){3}"
    r"| *+(?:[A-Z][A-Z%/()_-]++(?: ++|$)){2,}+$"
    r'|(?:"?[A-Za-z_ ]++"?[,\t]){2,}+"?[A-Za-z_ ]++"?$'
)
FOLDER = r"[\w./\\@~-][^\s:]*:$| *(?:Directory|目录): "
_PARAGRAPH_HEADING = (
    rf"{FOLDER}|{TABLE_HEADER}|(?:[A-Z]:)?[\w./\\@~ -]*[./\\]\w+$|.*:$| *# |In .* line \d|FILE: "
    r"|>> |\[[\w. \"-]+\]$|@@ "
)
_FIELD = r"[\w -]{1,40}: "
_SECTION_PHRASES = "\n==> |\n*****|***\n|\n## |\n### |Directory: |目录: |\n---\n|\nFILE: "
_SECTION = r"==> .* <==$|\*{5,} \w|\w.* \*{3,}$|#{2,3} \S| *(?:Directory|目录): |---$|FILE: "
_BUILD_STEP_PHRASES = " ---\n| ===\n|\n> |\nStep |\n::group::|\n# |ing directory |\n【|\n▶ "
_BUILD_STEP = (
    r"(?:\[\w+\] )?(---|===) \w.* \1$|> (?:Task :|\S+@\d)|Step \d+/\d|::group::|# [\w.-]+/\S+$"
    r"|\S+: (?:Entering|Leaving) directory |【[^】]+】$|▶ "
)
_IDENTITY = (
    r"(?i)[ \t-]*\"?(?:kind|name|id|title|path|file(?:name|path)?|key|address)\"? ?: +[^{\[ ]"
)


class Structure:
    def needs(self, line: int) -> Sequence[int]:
        """The lines that stay whenever `line` does. They may need others in turn."""
        return ()


class Sections(Structure):
    """A text whose headings are known. Any other line belongs to the last heading above it."""

    def __init__(self, parents: Mapping[int, Sequence[int]]) -> None:
        """`parents` has each heading, in order, with the lines that it needs."""
        self._parents = parents
        self._headings = list(parents)

    def needs(self, line: int) -> Sequence[int]:
        if line in self._parents:
            return self._parents[line]
        index = bisect_right(self._headings, line)
        return self._headings[index - 1 : index] if index else ()


class Layout(Structure):
    """Any output, read by its indentation, paragraphs and table rules."""

    def __init__(
        self, finder: LineFinder, indents: bytes, kinds: LineKinds, failures: FailureGroups
    ) -> None:
        self._lines = lines = finder.lines
        self._indents = indents
        self._depths = sorted(set(indents) - {BLANK}, reverse=True)
        self._kinds = kinds.codes
        self._failures = failures
        self._diagnostics: dict[int, range] = {}
        self._paragraph_headings: dict[int, Sequence[int]] = {}
        titles = finder.holding(_SECTION_PHRASES)
        self._sections = [i for i in titles if compiled(_SECTION).match(lines[i])]
        # Where much failed, the room is better spent on the failures than on naming their steps.
        has_few_failures = failures.heads and failures.count <= _FEW_FAILURES
        steps = finder.holding(_BUILD_STEP_PHRASES) if has_few_failures else ()
        self._steps = [i for i in steps if compiled(_BUILD_STEP).match(lines[i])]
        rules = finder.holding("---|─┼─")
        self._headers = [
            i - 1 for i in rules if i and self._heads(i) and compiled(_RULE).match(lines[i])
        ]

    def needs(self, line: int) -> Sequence[int]:
        if self._indents[line] == BLANK:
            return ()
        return [*self._diagnostic(line), *self._headings(line)]

    def _heads(self, rule: int) -> bool:
        """Whether the line above a rule names columns, and is not the last row of a table."""
        is_first = rule < 3 or BLANK in self._indents[rule - 3 : rule - 1]
        return is_first and bool(re.search(r"\w(?:  | ?[|│\t])", self._lines[rule - 1].strip()))

    def _diagnostic(self, line: int) -> Sequence[int]:
        """A compiler's message with the source that it quotes, or a PowerShell error record."""
        start = max(0, line - _LONGEST_DIAGNOSTIC)
        kinds = self._kinds
        head = max(
            kinds.rfind(Kind.WARNING, start, line + 1), kinds.rfind(Kind.FAILURE, start, line + 1)
        )
        if head < 0:
            return ()
        if head not in self._diagnostics:
            self._diagnostics[head] = range(head, self._end_of_diagnostic(head))
        whole = self._diagnostics[head]
        return whole if line in whole else ()

    def _end_of_diagnostic(self, head: int) -> int:
        lines, failures = self._lines, self._failures
        if (index := failures.around(head)) is not None and failures.kinds[index] == "record":
            return failures.stops[index]
        is_snippet, is_caret = compiled(_SNIPPET).match, compiled(_CARET).match
        if is_snippet(lines[head]):  # A row of a table.
            return head + 1
        last = min(head + _LONGEST_DIAGNOSTIC, len(lines) - 1)
        stop = head + 1
        while stop <= last and self._kinds[stop] not in (Kind.WARNING, Kind.FAILURE):
            if not (is_snippet(lines[stop]) or (stop < last and is_caret(lines[stop + 1]))):
                break
            stop += 1
        return stop

    def _headings(self, line: int) -> Iterator[int]:
        lines, failures = self._lines, self._failures
        text = lines[line]
        if (index := failures.around(line)) is not None:
            if line > failures.heads[index]:
                yield failures.heads[index]
            elif failures.partners[index] >= 0:
                yield failures.partners[index]
        if "^" in text and line and compiled(_CARET).match(text):
            yield line - 1
        if line and ": In " in lines[line - 1] and compiled(_SCOPE).match(lines[line - 1]):
            yield line - 1
        if text[-1] in "{[":
            yield from self._record(line)
        parent = self._parent(line)
        # Within a failure's report, what stands further up is quoted source.
        if parent >= 0 and (index is None or line == failures.heads[index] or line - parent < 3):
            yield parent
        paragraph = self._indents.rfind(BLANK, 0, line) + 1
        if parent < paragraph < line or (parent < 0 and paragraph < line):
            yield from self._paragraph_heading(paragraph)
            count = bisect_right(self._headers, line)
            if count and self._headers[count - 1] >= paragraph:
                yield self._headers[count - 1]
        if parent < 0 and (count := bisect_right(self._sections, line)):
            section = self._sections[count - 1]
            if lines[section] == "---":
                yield from self._identity(section)
            elif index is None or section >= paragraph:
                yield section
        # Every line of a build is in some step, but only for a failure is it worth saying which.
        if index is not None and (count := bisect_right(self._steps, line)):
            step = self._steps[count - 1]
            if step >= paragraph and ": Leaving " not in lines[step]:
                yield step

    def _parent(self, line: int) -> int:
        """The nearest line above with less indentation, or -1."""
        indents, lines = self._indents, self._lines
        depth = indents[line]
        if not depth or self._kinds[line] in (Kind.PROGRESS, Kind.ROUTINE):
            return -1
        parent = -1
        for smaller in self._depths:
            if smaller < depth:
                parent = max(parent, indents.rfind(smaller, parent + 1, line))
        if parent < 0 or (self._kinds[parent] in _NO_HEADINGS and lines[parent][0] != "="):
            return -1
        # Numbers that are aligned to the right only look indented.
        are_numbers = lines[line][depth].isdigit() and lines[parent][indents[parent]].isdigit()
        return -1 if are_numbers or len(lines[parent]) > _LONGEST_HEADING else parent

    def _paragraph_heading(self, start: int) -> Sequence[int]:
        """A paragraph's first line, if it names a file, a table's columns or a record."""
        if start not in self._paragraph_headings:
            lines = self._lines
            first = lines[start].rstrip()
            is_heading = bool(
                len(first) < _LONGEST_HEADING and compiled(_PARAGRAPH_HEADING).match(first)
            )
            second = lines[start + 1]
            # In a list of paths, the first is no heading.
            if is_heading and " " not in first + second and not first.endswith(":"):
                is_heading = "," in first or "\t" in first or second[:1].isdigit()
            is_short = BLANK in self._indents[start : start + _LONGEST_RECORD]
            is_record = (
                is_short and compiled(_FIELD).match(second) and len(first) < _LONGEST_HEADING
            )
            self._paragraph_headings[start] = [start] if is_heading or is_record else []
        return self._paragraph_headings[start]

    def _record(self, opener: int) -> Iterator[int]:
        """What goes with a line that opens a bracket: a small object whole, or its name and end."""
        indents = self._indents
        closer = indents.find(indents[opener], opener + 1)
        if closer > 0 and self._lines[closer].lstrip()[:1] in "}]":
            yield closer
            if self._lines[opener].strip() == "{":
                is_small = closer - opener <= _LONGEST_RECORD
                yield from range(opener, closer) if is_small else self._identity(opener)

    def _identity(self, start: int) -> list[int]:
        """The fields that tell a record from its neighbours."""
        near = range(start + 1, min(start + _LONGEST_RECORD, len(self._lines)))
        return [line for line in near if compiled(_IDENTITY).match(self._lines[line])][:2]


def short_paragraph(lines: Sequence[str], line: int) -> range:
    """The lines around `line` up to a blank line or a rule on either side, if they are few."""

    def is_edge(other: int) -> bool:
        text = lines[other] if other >= 0 else ""
        return not text.strip() or bool(compiled(_RULE).match(text))

    above = range(line - 1, line - _LONGEST_PARAGRAPH - 1, -1)
    start = next(filter(is_edge, above), above.stop) + 1
    below = range(line + 1, min(start + _LONGEST_PARAGRAPH + 1, len(lines)))
    return range(start, next(filter(is_edge, below), start))


def indents_of(lines: Sequence[str]) -> bytes:
    return bytes(
        [
            0
            if line >= "!"
            else (len(line) - len(rest)) % BLANK
            if (rest := line.lstrip())
            else BLANK
            for line in lines
        ]
    )
