"""What `slim -- COMMAND` shows before the command ends: it may be a prompt, or it may hang."""

import codecs
import re
from bisect import bisect_right

from slimtui.commands.slim.slimmer import Shown, encode
from slimtui.engines.text.measure import tokens
lazy from slimtui.engines.text.failures import is_passing
lazy from slimtui.engines.text.plain import without_colours

BUDGET_SHARE = 4
TOKENS_WITHOUT_BUDGET = 500
_MOST_BYTES_IN_A_TOKEN = 12
_PASSING_SHOWN = 3


class EarlyOutput:
    """The opening, up to a share of the budget, and then one marker."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._share = budget // BUDGET_SHARE if budget else TOKENS_WITHOUT_BUDGET
        self.shown = Shown()
        self.is_full = False

    def advance(self, output: bytearray, restore_command: str | None, is_last: bool) -> bytes:
        """The bytes to print now that this much has arrived. `is_last`: nothing will follow."""
        if self.is_full:
            return b""
        marker = _marker(restore_command, is_last)
        room = self._budget - tokens(marker) - 1 if self._budget else self._share
        share = min(self._share, room) if room >= 0 else self._share
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        text = decoder.decode(output[: (share + 2) * _MOST_BYTES_IN_A_TOKEN])
        done = len(self.shown.text)
        if (wanted := _before_more_passing_tests(text)) == len(text) and tokens(text) <= share:
            self.shown = Shown(text)
            return encode(text[done:])
        fitting = bisect_right(range(len(text)), share, key=lambda size: tokens(text[:size])) - 1
        text = text[: max(done, min(wanted, text.rfind("\n", 0, fitting) + 1 or fitting))]
        if text and not text.endswith("\n"):
            marker = f"\n{marker}"
        self.shown, self.is_full = Shown(text, marker if room >= 0 else ""), True
        return encode(text[done:] + self.shown.marker)


def _before_more_passing_tests(text: str) -> int:
    """A few passing tests show that the command runs. The rest are counted when it ends."""
    lines = re.finditer(r".*\n", text)
    passing = [line.start() for line in lines if is_passing(without_colours(line[0]).rstrip())]
    return passing[_PASSING_SHOWN] if len(passing) > 4 * _PASSING_SHOWN else len(text)


def _marker(restore_command: str | None, is_last: bool) -> str:
    """For the agent, so in English, like the engines' markers."""
    said = "slim was stopped here" if is_last else "the rest follows when the command ends"
    note = f"; get lines back: {restore_command} --lines FIRST-LAST" if restore_command else ""
    return f"⟪… {said}{note}⟫\n"
