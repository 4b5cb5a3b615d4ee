"""Lift the lines that differ from many like ones: they are what a reader looks for."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from slimtui.engines.focus.rankings.ranking import (
    DISTINCT,
    ESSENTIAL,
    LONGEST_LIFTED,
    SKIPPED,
    Ranking,
    in_turn,
)
from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.focus.traits.similar import SimilarLines
from slimtui.engines.result import Reason
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled
from slimtui.i18n import N_

_FEW = 16
_MOST = 300
_ENDS_IN_A_NAME = r"[\w)\]]\.[A-Za-z]\w{0,7}$"


def lift_odd_lines(ranking: Ranking, finder: LineFinder, similar: SimilarLines) -> None:
    lines = finder.lines
    strangest = similar.strangest(_FEW // 2)
    # Progress lines vary in many harmless ways, so only the very oddest of them stay.
    oddest = similar.strangest(4)
    strangest = [line for line in strangest if ranking.reasons[line] != SKIPPED or line in oddest]
    floors = dict.fromkeys(strangest, DISTINCT - 0.015)
    if similar.routine_share >= 0.75:
        odd = [
            line
            for line in similar.unlike(_MOST)
            if 0 < len(lines[line].strip()) < LONGEST_LIFTED
            and (ranking.reasons[line] != SKIPPED or line in oddest)
        ]
        if len(odd) <= _FEW:
            floors = dict.fromkeys(odd, ESSENTIAL - 1)
        else:
            floors = dict(in_turn(odd, finder.sizes, -0.1, pace=0.5))
            floors |= dict.fromkeys(strangest, DISTINCT + 0.3)
    # A failure that scores below DISTINCT is a repeat, and stays behind the distinct ones.
    is_failure = ranking.failures.starts_at
    kept = [(i, x) for i, x in floors.items() if not is_failure(i) or ranking.scores[i] >= DISTINCT]
    ranking.lift(N_("odd among like lines"), kept, Reason.OUTLIER)


def odd_file_names(lines: Sequence[str]) -> list[int]:
    """In a listing of files, the hidden ones and those of a rare type, the rarest first."""
    sample = sample_of(lines)
    names = [line for line in sample if compiled(_ENDS_IN_A_NAME).search(line.rstrip()[-12:])]
    if 2 * len(names) < len(sample):
        return []
    types = list(map(_file_type, lines))
    counts = Counter(types)
    if len(counts) > len(lines) / 10 + _FEW:
        return []
    rare = {
        kind
        for kind, count in counts.items()
        if count <= max(2, len(lines) // (30 if kind.startswith("/") else 150))
        and re.fullmatch(r"/\.\w[\w.-]*|\.[A-Za-z]\w*|[A-Za-z][\w-]*", kind)
    }
    odd = [(kind, line) for line, kind in enumerate(types) if kind in rare]
    odd.sort(key=lambda each: ("/." not in each[0], "." not in each[0], counts[each[0]]))
    return [line for _kind, line in odd[:_FEW]]


def _file_type(line: str) -> str:
    """A hidden file's name after a slash, or a suffix, or a name without one."""
    before, dot, suffix = line.rpartition(".")
    if dot and suffix.isalnum() and before[-1:].isalnum() and "." not in before[2:]:
        return sys.intern(f".{suffix}")
    name = line.rstrip().rpartition(" ")[2].rpartition("/")[2].rpartition("\\")[2]
    return f"/{name}" if name[:1] == "." else name[max(name.rfind("."), 0) :]
