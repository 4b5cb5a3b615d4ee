"""One text block of a result: its type, its envelope and its lines."""

import re
from collections.abc import Sequence
from functools import cached_property
from operator import add

from slimtui.engines.settings import Settings
from slimtui.engines.text.content_type import content_type
from slimtui.engines.text.envelope import READ_SEPARATOR
from slimtui.engines.text.measure import tokens_for, weigh
from slimtui.engines.token_slimmer.body import Body
from slimtui.engines.token_slimmer.lines import Lines
from slimtui.engines.token_slimmer.reductions import ReductionOptions, reduce_lines, untouched
from slimtui.engines.token_slimmer.scoring import Rule, rules_for

_KEPT_BODIES = 4


class ResultBlock:
    def __init__(self, text: str, is_read: bool, alone: bool) -> None:
        self.text = text
        self._is_read = is_read
        self._alone = alone
        start, stop = (is_read and _find_body(text)) or (0, len(text))
        self.prefix, self.suffix = text[:start], text[stop:]
        self.source = Lines(text[start:stop])
        """The lines within the envelope, before any reduction."""
        self._bodies: dict[tuple[ReductionOptions, str | None], Body] = {}
        self._heat: tuple[object, bytes] | None = None
        wide, other = map(add, self.source.weight, weigh(self.prefix + self.suffix))
        self.units = wide + other
        self.tokens = tokens_for(wide, other)

    @cached_property
    def _detected_type(self) -> str:
        return content_type(self.text)

    def content_type(self, settings: Settings) -> str:
        return settings.content_type or self._detected_type

    def rules(self, settings: Settings) -> tuple[Rule, ...]:
        as_read = bool(self.prefix) if self._alone else self._is_read
        return rules_for(self.content_type(settings), as_read)

    def body(self, settings: Settings, note: str | None) -> Body:
        log_mode = self._alone and not self._is_read and self.content_type(settings) == "log"
        options = ReductionOptions.of(settings, log_mode, bool(self.prefix))
        key = options, note if options.ceiling else None
        body = self._bodies.get(key)
        if body is None:
            reduction = reduce_lines(self.source, *key)
            scored = reduction.lines if self._alone else self.source
            body = Body(reduction, scored, numbered=bool(self.prefix))
            # Replaced whole, as another thread may be reading it.
            self._bodies = dict([*self._bodies.items(), (key, body)][-_KEPT_BODIES:])
        return body

    @cached_property
    def untouched(self) -> Body:
        """The body when slimming is off."""
        return Body(untouched(self.source), self.source, numbered=bool(self.prefix))

    def heat(self, body: Body, settings: Settings) -> bytes:
        """Of each original line, the envelope's included."""
        key = body.scored, self.rules(settings)
        known = self._heat
        if known is None or known[0] != key:
            heat = body.scored.heat(key[1])
            if body.scored is not self.source:
                heat = _spread(heat, body.reduction.places)
            before, after = bytes(self.prefix.count("\n")), bytes(self.suffix.count("\n"))
            known = self._heat = key, before + heat + after
        return known[1]


def _spread(heat: bytes, places: Sequence[int]) -> bytes:
    """From reduced lines to original ones: each gets the highest heat of what stands for it."""
    spread = bytearray()
    for line, level in enumerate(heat):
        if places[line] % 2:
            spread[-1] = max(spread[-1], level)
        spread += bytes([level]) * ((places[line + 1] + 1) // 2 - len(spread))
    return bytes(spread)


def _find_body(text: str) -> tuple[int, int] | None:
    """The numbered lines of a read: from the envelope's opening through the last of them."""
    start = text.find(READ_SEPARATOR)
    if start < 0 or not text.startswith("<path>") or not text.endswith("</content>"):
        return None
    start += len(READ_SEPARATOR)
    numbered = re.compile("[0-9]++:").match
    stop = len(text)
    while stop >= start:
        previous_end = text.rindex("\n", 0, stop)
        if numbered(text, previous_end + 1):
            return start, stop
        stop = previous_end
    return None
