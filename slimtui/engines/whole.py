"""A text that no engine gets to slim, in the form that the screens draw."""

from collections.abc import Sequence
from functools import cached_property

from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Span, Verdict
from slimtui.engines.text.measure import tokens
from slimtui.i18n import _
lazy from slimtui.engines.text.content_type import content_type


class Whole(Slimmed):
    def __init__(self, blocks: Sequence[str], content_type: str | None, remark: str) -> None:
        """Without a `content_type`, it is detected if the verdict is asked for."""
        size = sum(map(tokens, blocks))
        self.blocks = list(blocks)
        self.changed = False
        self.stats = {
            "tokensIn": size,
            "tokensOut": size,
            "omittedLines": 0,
            "budgetExceeded": False,
            "payloadLinesPreserved": 0,
            "payloadGuard": False,
        }
        self._content_type = content_type
        self._remark = remark

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def lines(self) -> Sequence[str]:
        return self._lines

    @property
    def spans(self) -> Sequence[Span]:
        return [Span(Fate.KEPT, 0, len(self.lines), 0)]

    @property
    def verdict(self) -> Verdict:
        kind = self._content_type or content_type(max(self.blocks, key=len, default=""))
        return Verdict(kind, None, None, self._remark)

    def heat(self) -> bytes:
        return b""

    def explain(self, line: int) -> LineReport:
        return LineReport(Fate.KEPT, Reason.WHOLE, _("the text passes whole"), 0, ())
