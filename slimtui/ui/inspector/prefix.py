"""The start that nearly all lines share, such as a path or a date, which can be folded away."""

import re
from typing import NamedTuple

from rich.cells import cell_len

from slimtui.report.words import plain
from slimtui.ui.inspector.numbering import NumberedText

LINES_SAMPLED = 120
FEWEST_LINES = 8
NEARLY_ALL = 0.85
SHORTEST_FOLD = 10
LONGEST_PREFIX = 300
# What is left must read well alone, so a fold ends with a word, a folder, a date or a file's name.
_FOLD_END = r"[ /\\]|(?<=\d{4}-\d\d-\d\d)T|(?<=\D)(?=:\d+[:-])"


class SharedPrefix(NamedTuple):
    text: str
    usual_width: int
    """Three in four lines are at most this wide."""


def find_shared_prefix(text: NumberedText) -> SharedPrefix | None:
    sample = range(0, len(text), -(-len(text) // LINES_SAMPLED) or 1)
    lines = sorted(
        filter(None, (plain(text.body(i)[: 2 * LONGEST_PREFIX]).rstrip() for i in sample))
    )
    if len(set(lines)) < FEWEST_LINES:
        return None
    # In sorted lines, the middle one has whatever most of them start with.
    middle, prefix = lines[len(lines) // 2], ""
    for match in re.finditer(_FOLD_END, middle[:LONGEST_PREFIX]):
        longer = middle[: match.end()]
        if sum(line.startswith(longer) for line in lines) < NEARLY_ALL * len(lines):
            break
        prefix = longer
    # Indentation is no prefix: it says something.
    if len(prefix.strip()) < SHORTEST_FOLD:
        return None
    return SharedPrefix(prefix, sorted(map(cell_len, lines))[len(lines) * 3 // 4])
