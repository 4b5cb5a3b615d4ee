"""A line's score, by which the lines that are not protected are chosen."""

import re
from array import array
from functools import cache
from itertools import compress, count
from math import floor, log2
from operator import add
from typing import NamedTuple

from slimtui.engines.text.content_type import HUNK_HEADER, STAMP
from slimtui.engines.text.measure import ascii_view, slabs, units
from slimtui.engines.token_slimmer.novelty import Novelty
from slimtui.i18n import N_, _

BLANK = -(2**15)
"""Stands for the score of a blank line, which is never chosen by score."""


class Rule(NamedTuple):
    name: str
    points: int
    pattern: bytes
    """Matched at the start of a line's `ascii_view`."""


_KEY = rb'"[^"]++"\s*+:'
_STRUCTURAL = Rule(
    N_("structural"),
    600,
    rb"\[?+%b|diff --git |%b|[+-]{3,}+\s|(?:={3,}+|-{3,}+)\s*+$" % (STAMP, HUNK_HEADER)
    + rb'|\s*+(?:%b|[>#]{1,3}+\s++\S|at\s++\S[^\s(]*+\(|File\s++"[^"]++",\s++line\s++\d' % _KEY
    + rb"|(?:class|def|function|interface|type|export|import|package|namespace|public|private"
    + rb"|protected|static|async|const|let|var|func)\s)",
)
_UNINDENTED = Rule(N_("unindented line of a read"), 150, rb"\S")
_BOOSTS = {
    "diff": (
        Rule(N_("hunk header"), 3000, HUNK_HEADER),
        Rule(N_("file header"), 2500, rb"diff --git |\+\+\+ |--- "),
        Rule(N_("changed line"), 400, rb"[+-](?![+-])"),
    ),
    "search": (Rule(N_("search hit"), 600, rb"[^\s:](?:[^:]*+:)+?\d++:"),),
    "json": (
        Rule(N_("JSON key"), 300, rb"\s*+" + _KEY),
        Rule(
            N_("status or message key"),
            2000,
            rb'(?i)(?:[^"]*+")+?(?=[^"]*+"\s*+:)[^"]*?(?:error|message|detail|reason|status)',
        ),
    ),
    "log": (Rule(N_("timestamp"), 100, rb"\s*+\[?+" + STAMP),),
    "table": (
        Rule(
            N_("table heading"),
            500,
            rb"(?:\s*+\|)?(?:\s*+[A-Za-z_][A-Za-z_ ]*+|[^\S ]*+ )\s*+\|",
        ),
    ),
    "code": (
        Rule(
            N_("declaration"),
            600,
            rb"\s*+(?:class|def|function|interface|type|export|public|private|protected|static"
            rb"|func|fn|impl|struct|enum)\s",
        ),
        Rule(N_("signature"), 500, rb"\s*+(?:async\s++)?(?:function|def|fn)\s++\w++\s*+[(:]"),
        Rule(N_("comment"), 150, rb"\s*+(?://|/\*|--|[#*;])"),
    ),
    "text": (),
}


def rules_for(content_type: str, is_read: bool) -> tuple[Rule, ...]:
    return (_STRUCTURAL, *_BOOSTS[content_type], *[_UNINDENTED] * is_read)


def score_lines(text: str, rules: tuple[Rule, ...]) -> array[int]:
    """Each line's score, without the points of an error or an outlier."""
    scores = array("h")
    novelty = Novelty()
    for slab in slabs(text):
        lines = _unit_view(slab).split(b"\n")
        lengths = map(len, map(bytes.strip, lines))
        points = list(map(add, map(_length_points, lengths), novelty.points(slab)))
        for rule in rules:
            for line in compress(count(), map(re.compile(rule.pattern).match, lines)):
                points[line] += rule.points
        scores.fromlist(points)
    return scores


def score_parts(line: str, score: int, rules: tuple[Rule, ...]) -> list[tuple[str, float]]:
    """The terms of a line's `score`, by their translated names."""
    if score == BLANK:
        return []
    view = _unit_view(line)
    parts = [(_(rule.name), rule.points) for rule in rules if re.match(rule.pattern, view)]
    length = _length_points(len(view.strip()))
    novelty = score - length - sum(points for _name, points in parts)
    if novelty:
        parts.append((_("novelty") if novelty > 0 else _("no new word"), novelty))
    return [*parts, (_("length"), length)]


def _unit_view(text: str) -> bytes:
    """An `ascii_view` with a byte for each UTF-16 unit."""
    if units(text) > len(text):
        text = re.sub("[\U00010000-\U0010ffff]", "??", text)
    return ascii_view(text)


@cache
def _length_points(length: int) -> int:
    return min(200, floor(20 * log2(length + 1) + 0.5)) if length else BLANK
