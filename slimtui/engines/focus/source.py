"""Rank a source file or a document: its outline first, then whole regions."""

import re
from collections.abc import Sequence
from math import log2

from slimtui.engines.failures import Failure
from slimtui.engines.focus.ranking import ESSENTIAL, Ranking, lines_of
from slimtui.engines.plain import LineFinder, lines_at
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_KEYWORDS = (
    "def|defp|defmacro|defmodule|class|function|func|fn|fun|impl|trait|struct|enum|interface|module"
    "|namespace|object|record|sub|export|public|protected|private|internal|describe"
)
_DEFINITION = (
    r"\n(?=[ \t]{0,12}+(?:(?:pub|pub\(\w+\)|async|static|abstract|final|override|data|unsafe) )*+"
    rf"(?:(?:{_KEYWORDS})[ (<](?!.*;\n)[\w\"'(<*]|(?:test|it)[ (][\"']"
    r"|(?:const|let|var) \w+ = (?:async )?(?:function|\(.*=> \{\n))"
    # A type, or a function in a language that has no word for one.
    r"|type \w+ |(?!if|for|while|switch|else)\w[\w:<>*& ]++\([^\n;]*(?:\{\n|\)\n\{))"
)
_HEADING = r"\n#{1,4} \S"
_PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")


def outline_of(lines: Sequence[str], path: str = "") -> list[int]:
    """The lines that define something, or a document's headings."""
    text = "\n".join(["", *lines, ""])
    found = [] if path.lower().endswith(_PROSE_SUFFIXES) else _lines_matching(_DEFINITION, text)
    headings = _lines_matching(_HEADING, text) if "\n## " in text else []
    return max(found, headings, key=len)


def _lines_matching(pattern: str, text: str) -> list[int]:
    return list(lines_at(text, (match.start() for match in re.finditer(pattern, text))))


def rank_source(finder: LineFinder, outline: list[int], failures: Sequence[Failure]) -> Ranking:
    lines, ends = finder.lines, finder.ends
    ranking = Ranking(len(lines))
    ranking.verbatim = True
    points: list[float] = []
    starts = sorted({0, *outline})
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        points += [6 - log2(1 + ends[start] / 400) - 1e-6 * line for line in range(start, stop)]
    ranking.add(N_("place in the file"), points)
    floors = {}
    size = 0
    for line in sorted(outline, key=lambda line: len(lines[line]) - len(lines[line].lstrip())):
        size += len(lines[line]) + 30
        floors[line] = 7.5 - log2(1 + size / 400)
    ranking.lift(N_("outline"), floors, Reason.STRUCTURE)
    ranking.failures = failures
    ranking.lift(N_("failure"), dict.fromkeys(lines_of(failures), ESSENTIAL - 4), Reason.FAILURE)
    return ranking
