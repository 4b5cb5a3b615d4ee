"""The noise filter's answer for one result, with the reasons behind it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from slimtui.engines.base import Analysis
from slimtui.engines.context import Origin
from slimtui.engines.noise_filter.filtering import ColourlessBlock, Filtered
from slimtui.engines.noise_filter.lines import LineClass
from slimtui.engines.noise_filter.options import COMMAND_CLASSES
from slimtui.engines.original import Original
from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Span, Verdict, stats_of
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import ascii_spaces
from slimtui.i18n import N_, _

_CLASS_NAMES = {
    LineClass.KEEP: N_("keep line"),
    LineClass.UNDECIDED: N_("undecided line"),
    LineClass.NOISE: N_("noise line"),
}


def why_passed(origin: Origin, settings: Settings) -> str:
    """Why the filter does not look at such a result; empty if it does."""
    if origin.tool != "bash":
        return _("Left whole: the filter acts only on bash.")
    if "bash" not in settings["applyToTools"]:
        return _("Left whole: bash is not in applyToTools.")
    if origin.is_error:
        return _("Left whole: the result is flagged as an error.")
    command = ascii_spaces(origin.command)
    for name, pattern in COMMAND_CLASSES.items():
        if re.search(pattern, command, re.ASCII | re.IGNORECASE):
            if name in settings["enableClasses"]:
                return ""
            return _("Left whole: its class, {name}, is not in enableClasses.").format(name=name)
    return _("Left whole: the command is not a test, build, git or list command.")


class NoiseAnalysis(Original, Analysis):
    def __init__(self, texts: Sequence[str], origin: Origin) -> None:
        super().__init__(texts)
        self.origin = origin
        self.blocks = list(map(ColourlessBlock, texts))

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        return NoiseFilterResult(self, settings)


class NoiseFilterResult(Slimmed):
    original: NoiseAnalysis

    def __init__(self, analysis: NoiseAnalysis, settings: Settings) -> None:
        self.original = analysis
        self._settings = settings
        passed = why_passed(analysis.origin, settings)
        self._tried = [] if passed else [Filtered(block, settings) for block in analysis.blocks]
        self._changes = {index: tried for index, tried in enumerate(self._tried) if tried.changed}
        self.blocks = [tried.text for tried in self._tried] or list(analysis.texts)
        self.changed = bool(self._changes)
        tokens_in = sum(block.tokens for block in analysis.blocks)
        changes = self._changes.values()
        tokens_out = tokens_in + sum(change.tokens - change.block.tokens for change in changes)
        self.stats = stats_of(tokens_in, tokens_out, sum(change.omitted for change in changes))

    def _spans(self) -> list[Span]:
        spans: list[Span] = []
        first = at = 0
        for index, size in enumerate(self.original.sizes):
            if change := self._changes.get(index):
                spans += change.spans(first, first + size, at)
                at = spans[-1].at + len(spans[-1].output)
            else:
                spans.append(Span(Fate.KEPT, first, first + size, at))
                at += size
            first += size
        return spans

    @property
    def verdict(self) -> Verdict:
        remark = why_passed(self.original.origin, self._settings)
        if not remark and not self.changed:
            if any(tried.suppressed for tried in self._tried):
                remark = _("Left whole: filtering would save less than minSavingsChars ({least}).")
                remark = remark.format(least=f"{self._settings['minSavingsChars']:,}")
            else:
                remark = _("Left whole: no line would be suppressed.")
        kind = self._settings.content_type or self.original.content_type
        return Verdict(kind, None, None, remark)

    def heat(self) -> bytes:
        return self._classes

    @cached_property
    def _classes(self) -> bytes:
        return b"".join(block.original_classes(self._settings) for block in self.original.blocks)

    def explain(self, line: int) -> LineReport:
        line_class = LineClass(self._classes[line])
        fate = self.span_at(line).fate
        reason, rule = self._rule(line, line_class, fate)
        heat = int(line_class)
        return LineReport(fate, reason, rule, heat, ((_(_CLASS_NAMES[line_class]), heat),))

    def _rule(self, line: int, line_class: LineClass, fate: Fate) -> tuple[Reason, str]:
        index, line = self.original.locate(line)
        change = self._changes.get(index)
        if change is None:
            return Reason.WHOLE, _("the text is left whole")
        if line_class is LineClass.NOISE:
            return Reason.NOISE, _("it matches a noise pattern and no keep pattern")
        undecided = change.classes.undecided
        rank = bisect_left(undecided, line, key=change.block.original)
        head, tail = self._settings["headLines"], self._settings["tailLines"]
        if fate is Fate.OMITTED:
            if line_class is LineClass.UNDECIDED and tail and head <= rank < len(undecided) - tail:
                return Reason.NO_ROOM, _("undecided, and in neither the head nor the tail")
            return Reason.REDUCED, _("a blank line after another")
        if line_class is LineClass.KEEP:
            return Reason.FAILURE, _("it matches a keep pattern, so it moves to the top")
        if rank < head:
            return Reason.OPENING, _("among the first undecided lines")
        return Reason.CLOSING, _("among the last undecided lines")
