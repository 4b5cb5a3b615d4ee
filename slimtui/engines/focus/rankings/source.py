"""Rank a source file or a document: its outline first, then whole regions."""

import re
from collections.abc import Sequence

from slimtui.engines.focus.rankings.failure_order import lift_failures
from slimtui.engines.focus.rankings.ranking import Ranking, fading, in_turn
from slimtui.engines.focus.traits.danger import dangers
from slimtui.engines.focus.traits.line_kinds import Kind
from slimtui.engines.focus.traits.structure import Sections
from slimtui.engines.result import Reason
from slimtui.engines.text.failure_rules import DOCUMENT_SUFFIXES
from slimtui.engines.text.failures import FailureList
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import lines_at
from slimtui.i18n import N_

_BODY = 4.0
_OUTLINE = 5.0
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


def outline_of(lines: Sequence[str], path: str = "") -> list[int]:
    """The lines that define something, or a document's headings."""
    text = "\n".join(["", *lines, ""])
    found = [] if path.lower().endswith(DOCUMENT_SUFFIXES) else _lines_matching(_DEFINITION, text)
    headings = _lines_matching(_HEADING, text) if "\n## " in text else []
    return max(found, headings, key=len)


def _lines_matching(pattern: str, text: str) -> list[int]:
    return list(lines_at(text, (match.start() for match in re.finditer(pattern, text))))


def rank_source(finder: LineFinder, outline: list[int], failures: FailureList) -> Ranking:
    lines, ends = finder.lines, finder.ends
    ranking = Ranking(len(lines))
    ranking.is_file_text = True
    ranking.structure = Sections(_nesting(lines, outline))
    is_document = bool(outline) and lines[outline[0]].startswith("#")
    ranking.kinds.mark(Kind.DEFINITION, () if is_document else outline)
    points: list[float] = []
    starts = sorted({0, *outline})
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        points += [_BODY + fading(ends[start])] * (stop - start)
    ranking.start_with_one(N_("closeness to the start"), points)
    # A signature that many classes share is shown once.
    firsts = {lines[line]: line for line in reversed(outline)}.values()
    outer_first = sorted(firsts, key=lambda line: (_depth(lines[line]), line))
    ranking.lift(N_("outline"), in_turn(outer_first, finder.sizes, _OUTLINE), Reason.STRUCTURE)
    if is_document:
        notes = in_turn(dangers(finder), finder.sizes, _OUTLINE + 1)
        ranking.lift(N_("warns of a loss or a break"), notes, Reason.SCORE)
    lift_failures(ranking, finder, failures)
    return ranking


def _nesting(lines: Sequence[str], outline: Sequence[int]) -> dict[int, Sequence[int]]:
    """Each definition or heading, with the one that it stands in."""
    parents: dict[int, Sequence[int]] = {}
    around: list[int] = []
    for line in outline:
        while around and _depth(lines[around[-1]]) >= _depth(lines[line]):
            around.pop()
        parents[line] = around[-1:]
        around.append(line)
    return parents


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t#"))
