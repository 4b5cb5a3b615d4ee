"""The few facts about a result that let an engine pass it without reading it."""

import re
from collections.abc import Sequence

from slimtui.engines.base import TextStats
from slimtui.engines.content_type import content_type
from slimtui.engines.measure import ascii_view, tokens_for, units, weigh


def measure_text(blocks: Sequence[str]) -> TextStats:
    tokens = length = line_count = longest_line = longest_blank_run = 0
    padded_blanks = False
    for block in blocks:
        wide, other = weigh(block)
        tokens += tokens_for(wide, other)
        length += wide + other
        lines = block.split("\n")
        line_count += len(lines)
        longest_line = max(
            longest_line, max(map(len if wide + other == len(block) else units, lines))
        )
        run, padded = blank_runs(block)
        longest_blank_run = max(longest_blank_run, run)
        padded_blanks |= padded
    kind = content_type(max(blocks, key=len, default=""))
    return TextStats(
        tokens,
        length,
        line_count,
        len(blocks),
        kind,
        longest_line,
        longest_blank_run,
        padded_blanks,
    )


def blank_runs(text: str) -> tuple[int, bool]:
    """The most blank lines in a row, and whether any of them is not empty."""
    runs = set(re.findall(rb"\n\s*\n", b"\n%b\n" % ascii_view(text)))
    longest = max((run.count(b"\n") - 1 for run in runs), default=0)
    return longest, any(run.strip(b"\n") for run in runs)
