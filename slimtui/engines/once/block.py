"""One block of a result, tidied and divided into its parts."""

import re
from functools import cached_property
from itertools import chain

from slimtui.engines.context import Context, Origin
from slimtui.engines.once import markers
from slimtui.engines.once.envelopes import notice_lines, unwrap
from slimtui.engines.once.layout import Part, is_search, parts_of
from slimtui.engines.once.matching import seeds_among
from slimtui.engines.once.options import COLOUR_CODES, REDRAWS, Steps
from slimtui.engines.once.sources import file_of
from slimtui.engines.once.terminal import without_colour_codes, without_progress_frames
from slimtui.engines.text.measure import tokens
from slimtui.engines.text.ranges import Ranges
lazy from slimtui.engines.text.failures import find_incidents

_LOG_FILE = r"(?i)\.(?:log|out|output|err|txt)(?:\.\d+)?$|[\\/]logs?[\\/]"


class Call:
    """What the steps need to know of the result's call."""

    def __init__(self, origin: Origin, context: Context, has_failed: bool) -> None:
        self.origin = origin
        self.context = context
        self.has_failed = has_failed
        self.file = file_of(context.call)
        self.shows_a_file = origin.tool in ("read", "edit", "write") or self.file is not None
        self.is_safe_to_repeat = origin.tool in ("read", "grep", "glob")

    @cached_property
    def file_name(self) -> str:
        return markers.file_name(self.file) if self.file else ""

    @cached_property
    def shows_a_program(self) -> bool:
        """Whether the text is a file's in which alarming words report no failure."""
        return self.file is not None and not re.search(_LOG_FILE, self.file)


class Block:
    def __init__(self, served: str, call: Call, steps: Steps) -> None:
        self.served = served
        """As the host would serve it."""
        self.tokens = tokens(served)
        self.call = call
        self.steps = steps
        self.original, self.wrapping = unwrap(served)
        self.removed: dict[str, int] = {}
        """How many characters each step took out of lines that stay."""
        self.text = self._tidied(self.original)
        self.lines = self.text.split("\n")

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.lines, self.call.origin)

    @cached_property
    def numbered_runs(self) -> list[Part]:
        return [part for part in self.parts if part.number is not None and not part.role]

    @cached_property
    def seeds(self) -> set[str]:
        """The lines in each form in which an earlier result may show them."""
        numbered = [part for part in self.parts if part.number is not None]
        rows = [part.rows(with_path=False) for part in numbered if part.path]
        printed = () if self.numbered_runs and self.call.shows_a_file else self.lines
        return seeds_among(chain(printed, *rows, *(part.lines for part in numbered)))

    @cached_property
    def notices(self) -> Ranges:
        return Ranges((line, line + 1) for line in notice_lines(self.lines))

    @cached_property
    def failures(self) -> Ranges:
        return Ranges((each.lines[0], each.lines[-1] + 1) for each in find_incidents(self.lines))

    def _tidied(self, text: str) -> str:
        origin = self.call.origin
        # The model copies a file's lines into edits, so they keep every byte.
        if self.call.shows_a_file or origin.tool == "grep":
            return text
        if self.steps.colour_codes:
            text = self._after(COLOUR_CODES, text, without_colour_codes(text, origin.command))
        # Only a shell's output was meant for a terminal. Elsewhere a carriage return may be data.
        is_drawn = "\r" in text and origin.tool in ("bash", "pwsh") and not is_search(origin)
        if self.steps.redraws and is_drawn:
            text = self._after(REDRAWS, text, without_progress_frames(text))
        return text

    def _after(self, step: str, text: str, tidied: str) -> str:
        if len(tidied) < len(text):
            self.removed[step] = len(text) - len(tidied)
        return tidied
