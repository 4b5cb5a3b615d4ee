"""One result, analysed once and then bounded to any budget."""

from collections.abc import Sequence
from functools import cached_property

from slimtui.engines.base import Analysis
from slimtui.engines.context import Origin
from slimtui.engines.original import Original
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.token_slimmer.block import ResultBlock
from slimtui.engines.token_slimmer.body import Body
from slimtui.engines.token_slimmer.bounding import Ranking, bound_one, bound_several
from slimtui.engines.token_slimmer.budget import base_budget, budget_for
from slimtui.engines.token_slimmer.result import TokenSlimmerResult
from slimtui.engines.token_slimmer.served import ServedBlocks

_KEPT_RANKINGS = 3


class TokenSlimmerAnalysis(Original, Analysis):
    def __init__(self, texts: Sequence[str], origin: Origin) -> None:
        super().__init__(texts)
        self._origin = origin
        self._rankings: dict[object, Ranking] = {}
        self._reusable: list[ServedBlocks] = []

    @cached_property
    def _blocks(self) -> list[ResultBlock]:
        is_read, alone = self._origin.tool == "read", len(self.texts) == 1
        return [ResultBlock(text, is_read, alone) for text in self.texts]

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        blocks = self._blocks
        base = base_budget(settings, self._origin)
        if not base:
            return TokenSlimmerResult(self, settings, None, ServedBlocks(blocks, []), [])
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
            served = ServedBlocks(blocks, outcomes)
            # An answer that the budget has not shaped may be long, and is likely to come again.
            if not any(outcome.marked and any(choice) for outcome, choice in bounded):
                self._reusable = [*self._reusable[-1:], served]
        return TokenSlimmerResult(self, settings, budget, served, choices)

    def _ranking(self, bodies: Sequence[Body], settings: Settings) -> Ranking:
        key = tuple(
            (body.scored, block.rules(settings))
            for block, body in zip(self._blocks, bodies, strict=True)
        )
        ranking = self._rankings.get(key)
        if ranking is None:
            ranking = Ranking([(lines, lines.scores(rules)) for lines, rules in key])
            self._rankings = dict([*self._rankings.items(), (key, ranking)][-_KEPT_RANKINGS:])
        return ranking
