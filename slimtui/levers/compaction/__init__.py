"""`compactAt`: have the agent summarise its context before it has grown large."""

from collections.abc import Sequence
from typing import ClassVar

from slimtui.engines.options import Option
from slimtui.i18n import N_, _
from slimtui.levers.base import Choice, Estimate, Evidence, Inputs, Lever, Values
from slimtui.levers.compaction.calibration import Calibration, Survey, calibrate, survey
lazy from slimtui.agents.base import Agent
lazy from slimtui.levers.compaction.checking import mismatches
lazy from slimtui.levers.compaction.prediction import compact
lazy from slimtui.levers.replay import Replay
lazy from slimtui.stores.model import Session

KEY = "compactAt"
_THOUSANDS = (*range(100, 200, 10), *range(200, 300, 20), 300, 350, 400, 500, 600, 800)
"""The thresholds to try. Below the first, an agent has too little room to work in."""
_ENOUGH_OF_THE_BEST = 0.8
_LEAST_BEST_SHARE = 0.15
"""Of the bill. Below this, a few more requests after each summary would undo the gain."""
_LEAST_CHANGE = 0.05


class CompactAt(Lever[Survey]):
    name = KEY
    title = N_("Compact earlier")
    hiding_name = N_("earlier compaction")
    options = (
        Option(
            KEY,
            0,
            N_("The size of the prompt, in tokens, at which the agent compacts."),
            minimum=10_000,
            trials=tuple(1000 * each for each in _THOUSANDS),
        ),
    )
    harms: ClassVar = {
        "compactions": N_("compactions added"),
        "minutes": N_("minutes waiting"),
        "editsAtRisk": N_("edits at risk"),
    }
    caveat = N_(
        "A summary loses detail. The high end assumes that the agent works as before; the low "
        "end, that it needs a quarter more requests in the sessions affected."
    )
    acts_last = True

    def applies_to(self, agent: Agent) -> bool:
        return agent.facts().compaction is not None

    def survey(self, logged: Replay) -> Survey | None:
        return survey(logged)

    def calibrate(self, agent: Agent, surveys: Sequence[Survey]) -> Calibration | None:
        facts = agent.facts().compaction
        return facts and calibrate(facts, surveys)

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        facts, threshold = replay.facts.compaction, inputs.choice.values[KEY]
        assert facts is not None and isinstance(threshold, int)
        return compact(replay, threshold, facts, inputs.calibration, inputs.texts)

    def agent_default(self, agent: Agent, session: Session) -> Values:
        facts = agent.facts().compaction
        threshold = facts and facts.default_threshold(session.context_window)
        return {KEY: threshold} if threshold else {}

    def advise(self, evidence: Evidence[Survey]) -> Choice | None:
        """The highest threshold that gets most of the best gain, and beats the agent's default."""
        shares = [(trial, evidence.estimate(trial).share) for trial in self.trials()]
        best = max(share for _trial, share in shares)
        above_default = 0 if evidence.in_force else evidence.share_now + _LEAST_CHANGE
        enough = max(_ENOUGH_OF_THE_BEST * best, above_default)
        highest = next((trial for trial, share in reversed(shares) if share >= enough), None)
        is_worth_it = highest and evidence.is_worth(highest, _LEAST_CHANGE)
        return highest if is_worth_it and best >= _LEAST_BEST_SHARE else None

    def signs_of_being_ignored(self, choice: Choice, sessions: Sequence[Session]) -> list[str]:
        threshold = choice.values[KEY]
        assert isinstance(threshold, int)
        return list(mismatches(threshold, sessions))

    def hides(self, estimate: Estimate) -> bool:
        return bool(estimate.harm.get("compactions") or estimate.harm.get("prunings"))

    def action(self, choice: Choice) -> str:
        return _("Compact at {tokens:,} tokens").format(tokens=choice.values[KEY])

    def harm(self, estimate: Estimate) -> str:
        if not self.hides(estimate):
            return _("adds no compaction")
        words = _(
            "loses detail in {compactions:,.0f} more summaries; {minutes:,.0f} minutes of waiting"
        )
        if "editsAtRisk" in estimate.harm:
            words += _("; {editsAtRisk:,.0f} edits at risk")
        if estimate.harm.get("prunings"):
            words += _("; prunings of large results: {prunings:,.0f}")
        return words.format(**estimate.harm)

    def notes(self, evidence: Evidence[Survey]) -> list[str]:
        price: Calibration = evidence.calibration
        if not price.measured_on:
            return []
        note = _(
            "Measured on your {measured_on} compactions, one keeps {kept:,} tokens, takes "
            "{seconds} seconds, and is followed by {read_again:,} tokens of extra reading."
        )
        return [note.format(**price._asdict())]
