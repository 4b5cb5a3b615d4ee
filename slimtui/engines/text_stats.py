"""The few facts about a result that let an engine pass it without reading it."""

import re
from collections.abc import Sequence

from slimtui.engines.base import TextStats
from slimtui.engines.text.content_type import content_type
from slimtui.engines.text.measure import ascii_view, tokens_for, units, weigh


def measure_text(blocks: Sequence[str]) -> TextStats:
    tokens = length = line_count = longest_line = longest_blank_run = 0
    padded_blanks = False
    largest, largest_lines = max(blocks, key=len, default=""), None
    for block in blocks:
        wide, other = weigh(block)
        tokens += tokens_for(wide, other)
        length += wide + other
        view = ascii_view(block)
        lines = view.split(b"\n")
        if block is largest:
            largest_lines = lines
        line_count += len(lines)
        has_pairs = wide + other > len(block)
        lengths = map(units, block.split("\n")) if has_pairs else map(len, lines)
        longest_line = max(longest_line, max(lengths))
        run, padded = blank_runs(view)
        longest_blank_run = max(longest_blank_run, run)
        padded_blanks |= padded
    kind = content_type(largest, largest_lines)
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


def blank_runs(view: bytes) -> tuple[int, bool]:
    """The most blank lines in a row in an `ascii_view`, and whether any of them is not empty."""
    runs = set(re.findall(rb"\n\s*\n", b"\n%b\n" % view))
    longest = max((run.count(b"\n") - 1 for run in runs), default=0)
    return longest, any(run.strip(b"\n") for run in runs)
