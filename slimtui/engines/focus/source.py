"""Rank a source file or a document: its outline first, then whole regions."""

import re
from collections.abc import Sequence
from math import log2

from slimtui.engines.failures import Failure
from slimtui.engines.focus.ranking import ESSENTIAL, Ranking, lines_of
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_KEYWORDS = (
    "def|defp|defmacro|defmodule|class|function|func|fn|fun|impl|trait|struct|enum|interface|module"
    "|namespace|object|record|sub|export|public|protected|private|internal|describe|test|it"
)
_DEFINITION = (
    rf"\n[ \t]{{0,12}}+(?:(?:pub|pub\(\w+\)|async|static|abstract|final|override|data|unsafe) )*"
    rf"(?:(?:{_KEYWORDS})[ (<](?![^\n]{{0,200}};\n)[\w\"'(<*]"
    r"|(?:const|let|var) \w+ = (?:async )?(?:function|\([^\n]{0,200}=> \{\n))"
    r"|\n(?:type \w+ |(?!if|for|while|switch|else|return)\w[\w:<>*& ]{2,120}\([^\n;]{0,200}[){]\n(?:(?<=\{\n)|(?=\{)))"
)
_HEADING = r"\n#{1,4} \S"
_PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")


def outline_of(finder: LineFinder, path: str) -> list[int]:
    """The lines that define something, or a document's headings."""
    text = "\n".join(["", *finder.lines, ""])
    found = [] if path.lower().endswith(_PROSE_SUFFIXES) else _lines_matching(_DEFINITION, text)
    headings = _lines_matching(_HEADING, text)
    if not found or (len(headings) > len(found) and "\n## " in text):
        return headings if "\n## " in text else []
    return found


def _lines_matching(pattern: str, text: str) -> list[int]:
    found = []
    line = at = 0
    search = re.compile(pattern).search
    while match := search(text, at + bool(found)):
        line += text.count("\n", at, match.start())
        at = match.start()
        found.append(line)
    return found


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
