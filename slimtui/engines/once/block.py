"""One block of a result, tidied and divided into runs of lines."""

import re
from collections.abc import Sequence
from functools import cached_property

from slimtui.engines.context import CallDetails, Context, Origin
from slimtui.engines.once.envelopes import may_be_clipped, notice_lines, reports_failure, unwrap
from slimtui.engines.once.layout import Run, is_search, runs_of
from slimtui.engines.once.options import COLOUR_CODES, REDRAWS
from slimtui.engines.once.sources import Copy, file_of
from slimtui.engines.once.terminal import without_colour_codes, without_progress_frames
from slimtui.engines.original import Original
from slimtui.engines.settings import Settings
from slimtui.engines.steering import KEEP_LINES, matching_lines
from slimtui.engines.text.measure import tokens
from slimtui.engines.text.ranges import Ranges
lazy from slimtui.engines.text.failures import find_incidents

_CONFLICT_MARKER = r"(?<![<=>|])(?:<{7}|={7}|>{7}|\|{7})(?= |\r?$)"
_LOG_FILE = r"(?i)\.(?:log|out|output|err|txt)(?:\.\d+)?$|[\\/]logs?[\\/]"


class Call:
    """What the steps need to know of a result and its call."""

    def __init__(self, blocks: Sequence[str], origin: Origin, context: Context) -> None:
        self.original = Original(blocks)
        self.origin = origin
        self.context = context
        self.has_failed = reports_failure(origin, blocks)
        self.file = file_of(context.call)
        self.shows_a_file = origin.tool in ("read", "edit", "write") or self.file is not None
        self.is_safe_to_repeat = origin.tool in ("read", "grep", "glob")
        self._names: dict[Copy, str] = {}

    def name_of(self, source: Copy) -> str:
        if source not in self._names:
            self._names[source] = source.name(self.context)
        return self._names[source]

    def is_like(self, origin: Origin, details: CallDetails) -> bool:
        """Whether another call asked for the same."""
        # A shell call has a description too, which the agent may word anew.
        is_shell = origin.command and origin.tool in ("bash", "pwsh")
        has_same_arguments = details.signature and details.signature == self.context.call.signature
        return origin[:2] == self.origin[:2] and bool(is_shell or has_same_arguments)

    @cached_property
    def shows_a_program(self) -> bool:
        """Whether the text is a file's in which alarming words report no failure."""
        return self.file is not None and not re.search(_LOG_FILE, self.file)


class Block:
    def __init__(self, served: str, call: Call, steps: Settings, keeps_ends: bool = False) -> None:
        """With `keeps_ends`, all that a prune would leave stays as it is."""
        self.served = served
        """As the host would serve it."""
        self.tokens = tokens(served)
        self.call = call
        self.steps = steps
        self.original, self.wrapping = unwrap(served)
        self.removed: dict[str, int] = {}
        """How many characters each step took out of lines that stay."""
        self.keeps_ends = keeps_ends
        lines = self.original.split("\n")
        start, stop = self.middle = self._pruned_lines() if keeps_ends else (0, len(lines))
        """The lines that may change."""
        middle = "\n".join(lines[start:stop]) if keeps_ends else self.original
        if (tidied := self._tidied(middle)) != middle:
            lines[start:stop] = tidied.split("\n")
        self.lines = lines
        self.text = "\n".join(lines) if self.removed else self.original

    @cached_property
    def runs(self) -> list[Run]:
        lines, (start, stop) = self.lines, self.middle
        runs = runs_of(lines[start:stop], self.call.origin, self.call.context.host, start)
        return [run for run in (Run(0, lines[:start]), *runs, Run(stop, lines[stop:])) if run.lines]

    @cached_property
    def numbered_runs(self) -> list[Run]:
        return [run for run in self.runs if run.number is not None and not run.role]

    @cached_property
    def fixed(self) -> Ranges:
        """The host's notices, and the ends that it would keep."""
        ends = (0, self.middle[0]), (self.middle[1], len(self.lines))
        return Ranges([*ends, *((line, line + 1) for line in notice_lines(self.lines))])

    @cached_property
    def failures(self) -> Ranges:
        incidents = () if self.call.shows_a_program else find_incidents(self.lines)
        return Ranges((each.lines[0], each.lines[-1] + 1) for each in incidents)

    def must_show(self, start: int, stop: int) -> Ranges:
        """Of these lines, those that no marker may stand for, failures aside: the host's notices,
        conflict markers, and the user's `keepLines`."""
        lines = self.lines[start:stop]
        text = "\n".join(lines)
        kept = matching_lines(self.steps[KEEP_LINES], lines)
        if "=======" in text or "<<<<<<<" in text or ">>>>>>>" in text or "|||||||" in text:
            kept += (n for n, line in enumerate(lines) if re.search(_CONFLICT_MARKER, line))
        # A file's numbered lines are never the host's, unless it cut one short.
        is_file_alone = self.call.shows_a_file and self.numbered_runs and not may_be_clipped(text)
        notices = () if is_file_alone else self.fixed
        return Ranges([*notices, *((start + n, start + n + 1) for n in kept)])

    def can_leave_out(self, start: int, stop: int) -> bool:
        is_needed = self.must_show(start, stop).touches(start, stop)
        return not (is_needed or self.failures.touches(start, stop))

    def _pruned_lines(self) -> tuple[int, int]:
        """The start and stop of those that a prune would remove whole."""
        text, prune = self.original, self.call.context.host.prune
        assert prune
        start = text.count("\n", 0, prune.head) + 1
        return start, max(start, text.count("\n", 0, max(len(text) - prune.tail, 0)))

    def _tidied(self, text: str) -> str:
        origin = self.call.origin
        # The model copies a file's lines into edits, so they keep every byte.
        if self.call.shows_a_file or origin.tool == "grep":
            return text
        if self.steps[COLOUR_CODES]:
            text = self._after(COLOUR_CODES, text, without_colour_codes(text, origin.command))
        # Only a shell's output was meant for a terminal. Elsewhere a carriage return may be data.
        is_drawn = "\r" in text and origin.tool in ("bash", "pwsh") and not is_search(origin)
        if self.steps[REDRAWS] and is_drawn:
            text = self._after(REDRAWS, text, without_progress_frames(text))
        return text

    def _after(self, step: str, text: str, tidied: str) -> str:
        if len(tidied) < len(text):
            self.removed[step] = len(text) - len(tidied)
        return tidied
