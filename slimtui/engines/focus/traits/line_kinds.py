"""What kind of thing each line is, so that a marker can say what it stands for."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from slimtui.engines.focus.markers import counted
from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled


class Kind:
    """Plain numbers, since an enum's members are slow to look up."""

    OTHER = 0
    PASSING = 1
    PROGRESS = 2
    ROUTINE = 3
    WARNING = 4
    FAILURE = 5
    FRAME = 6
    COMMIT = 7
    FILE = 8
    HUNK = 9
    DEFINITION = 10
    HIT = 11
    PATH = 12
    REPEAT = 13
    ITEM = 16
    """Of a JSON array. An indented item is this plus its depth."""


# Each kind's name, and about how many lines one such thing may take.
_NOUNS = {
    Kind.COMMIT: ("commit", 10**6),
    Kind.FILE: ("file", 10**5),
    Kind.HUNK: ("hunk", 10**3),
    Kind.DEFINITION: ("definition", 40),
    Kind.REPEAT: ("repeated failure", 12),
    Kind.WARNING: ("warning", 6),
    Kind.PASSING: ("passing test", 2),
    Kind.PROGRESS: ("progress line", 1),
    Kind.ROUTINE: ("routine log line", 1),
    Kind.FRAME: ("stack frame", 1),
    Kind.HIT: ("search hit", 1),
    Kind.PATH: ("path", 1),
}
_DEEPEST_ITEM = 60
_SAMPLE = 40
_FEWEST_ALIKE = 12
_WARNING = "warning:|warning[|: warning |  warning  |[warn|npm warn |警告"
_PASSING_START = (
    r"(?:[\w@/.:-]+: )?[ \t]*([✓✔√✅]\ufe0f? |ok |PASS(?:ED)?:? |--- PASS: |Passed "
    r"|\[ *(?:OK|PASS(?:ED)?|\+|通过) *\]|\(pass\) |通过[:： ])"
)
_PASSING_END = (
    r"[ .]( Passed |PASSED(?= |$)|\.\. ?(?:ok|OK)(?:$| \()|= \.$|passed \(\d"
    r"|(?<=[:-] )(?:PASS|passed)(?:$| \()|(?<=\.\. )通过$|(?<!\d\d )OK$)"
)
# A verb of progress opens the line, perhaps after a time, a counter or the program's name.
_PROGRESS = (
    r"(?:[\d:.,/TZ -]{8,30}|#\d+ [\d.]* ?|\[[^]]{1,24}\] |(?:npm|go:|--) |[0-9a-f]{12}: "
    r"| +[-*•](?= (?:Download|Install|Lock|Fetch)ing ))? *"
    r"((?!Warning|Missing|Failing|Pending|Nothing|String|Breaking|Delet|Remov|Destroy|Dropp|Retry)"
    r"(?:[A-Z][a-z]{2,}ing|(?:download|check|compil|copy|load|extract|creat|add|build)ing:?"
    r"|Downloaded|Compiled|Installed|Fetched|Built|Loaded|loaded|Copied|Requirement already"
    r"|http (?:fetch|cache)|=== (?:RUN|PAUSE|CONT)|\[ RUN|Start|# Subtest:) |Get:|Hit:|正在"
    r"|准备|已下载|获取[:：]|命中[:：])"
)


class LineKinds:
    def __init__(self, count: int) -> None:
        self.codes = bytearray(count)
        self._present: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._present - {Kind.FAILURE})

    def mark(self, kind: int, lines: Iterable[int]) -> None:
        codes = self.codes
        for line in lines:
            codes[line] = kind
        if kind in codes:
            self._present.add(kind)

    def mark_items(self, depth: int, lines: Iterable[int]) -> None:
        self.mark(Kind.ITEM + min(depth, _DEEPEST_ITEM), lines)

    def describe(self, start: int, stop: int) -> str:
        """What these lines mostly are, such as `412 passing tests`. Empty if nothing is known."""
        counts = {code: self.codes.count(code, start, stop) for code in sorted(self._present)}
        if items := [count for code, count in counts.items() if code >= Kind.ITEM and count]:
            return counted(items[0], "item")
        said = [
            counted(counts[kind], noun)
            for kind, (noun, lines) in _NOUNS.items()
            if 3 * lines * counts.get(kind, 0) >= stop - start
            and (kind != Kind.HUNK or counts[kind] > 1)
        ]
        return ", ".join(said[:2])


def mark_output(kinds: LineKinds, finder: LineFinder) -> tuple[Sequence[int], Sequence[int]]:
    """Mark a command's output. Returns its warnings, and the lines that only show it working."""
    lines = finder.lines
    sample = [line.rstrip() for line in sample_of(lines, _SAMPLE)]
    progress = _like(finder, filter(None, map(compiled(_PROGRESS).match, sample)))
    at_start, at_end = compiled(_PASSING_START).match, compiled(_PASSING_END).search
    signs = (at_start(line) or at_end(line, max(len(line) - 60, 0)) for line in sample)
    passing = _like(finder, filter(None, signs))
    warnings = finder.holding(_WARNING)
    kinds.mark(Kind.PROGRESS, progress)
    kinds.mark(Kind.PASSING, passing)
    kinds.mark(Kind.WARNING, warnings)
    codes = kinds.codes
    return warnings, array("i", (i for i in chain(progress, passing) if codes[i] != Kind.WARNING))


def _like(finder: LineFinder, matches: Iterable[re.Match[str]]) -> Sequence[int]:
    """The lines with the words that a sample showed, which spares trying a pattern on each."""
    phrases: Counter[str] = Counter()
    for match in matches:
        start, stop = match.span(1)
        before = "\n" if start == 0 else " " * (match.string[start - 1] == " ")
        is_last = stop == len(match.string) and not match[1].endswith("PASSED")
        phrases[before + match.string[start:stop].rstrip("0123456789") + "\n" * is_last] += 1
    found = [finder.holding(phrase) for phrase, count in phrases.items() if count > 1]
    return array("i", chain.from_iterable(x for x in found if len(x) >= _FEWEST_ALIKE))
