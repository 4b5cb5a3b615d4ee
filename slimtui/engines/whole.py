"""A text that no engine gets to slim, in the form that the screens draw."""

from collections.abc import Sequence

from slimtui.engines.original import Original
from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Verdict, stats_of
from slimtui.i18n import _


class Whole(Slimmed):
    def __init__(self, blocks: Sequence[str], content_type: str | None, remark: str) -> None:
        """Without a `content_type`, it is detected if the verdict is asked for."""
        self.original = Original(blocks or [""])
        self.blocks, self.changed = list(blocks), False
        self.stats = stats_of(self.original.tokens, self.original.tokens)
        self._content_type, self._remark = content_type, remark

    @property
    def verdict(self) -> Verdict:
        return Verdict(self._content_type or self.original.content_type, None, None, self._remark)

    def heat(self) -> bytes:
        return b""

    def explain(self, line: int) -> LineReport:
        return LineReport(Fate.KEPT, Reason.WHOLE, _("the text passes whole"), 0, ())
