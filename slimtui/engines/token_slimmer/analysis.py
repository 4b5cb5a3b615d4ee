"""One result, analysed once and then bounded to any budget."""

from collections.abc import Sequence
from itertools import accumulate

from slimtui.engines.base import Analysis
from slimtui.engines.context import Origin
from slimtui.engines.lazy import lazy
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.token_slimmer.block import Block
from slimtui.engines.token_slimmer.body import Body
from slimtui.engines.token_slimmer.bounding import Ranking, bound_one, bound_several
from slimtui.engines.token_slimmer.budget import base_budget, budget_for
from slimtui.engines.token_slimmer.prediction import Prediction
from slimtui.engines.token_slimmer.served import Served

_KEPT_RANKINGS = 3


class TokenSlimmerAnalysis(Analysis):
    def __init__(self, texts: Sequence[str], origin: Origin) -> None:
        self._texts = tuple(texts)
        self._origin = origin
        self._rankings: dict[object, Ranking] = {}
        self._reusable: list[Served] = []

    @lazy
    def _blocks(self) -> list[Block]:
        is_read, alone = self._origin.tool == "read", len(self._texts) == 1
        return [Block(text, is_read, alone) for text in self._texts]

    @lazy
    def lines(self) -> list[str]:
        return [line for text in self._texts for line in text.split("\n")]

    @lazy
    def first_lines(self) -> list[int]:
        """Each block's first line among those of the result."""
        return list(accumulate((block.size for block in self._blocks), initial=0))

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        blocks = self._blocks
        base = base_budget(settings, self._origin)
        if not base:
            return Prediction(self, settings, None, Served(blocks, []), [])
        notes = notes or [None] * len(blocks)
        bodies = [block.body(settings, note) for block, note in zip(blocks, notes, strict=True)]
        budget = budget_for(base, [b.content_type(settings) for b in blocks], settings.intent)
        ratio, guard = settings["headBudgetRatio"], settings["payloadLineGuardChars"]

        def ranking() -> Ranking:
            return self._ranking(bodies, settings)

        if len(bodies) == 1:
            bounded = [bound_one(bodies[0], ranking, budget, ratio, guard, notes[0])]
        else:
            bounded = bound_several(bodies, ranking, budget, ratio, guard, notes) if bodies else []
        outcomes = [outcome for outcome, _choice in bounded]
        choices = [choice for _outcome, choice in bounded]
        served = next((each for each in self._reusable if each.outcomes == outcomes), None)
        if served is None:
            served = Served(blocks, outcomes)
            # An answer that the budget has not shaped may be long, and is likely to come again.
            if not any(outcome.writing and any(choice) for outcome, choice in bounded):
                self._reusable = [*self._reusable[-1:], served]
        return Prediction(self, settings, budget, served, choices)

    def _ranking(self, bodies: Sequence[Body], settings: Settings) -> Ranking:
        key = tuple(
            (body.judged, block.rules(settings))
            for block, body in zip(self._blocks, bodies, strict=True)
        )
        ranking = self._rankings.get(key)
        if ranking is None:
            ranking = Ranking([(lines, lines.scores(rules)) for lines, rules in key])
            self._rankings = dict([*self._rankings.items(), (key, ranking)][-_KEPT_RANKINGS:])
        return ranking
