"""Slimming tool results with an engine. The engine has the options, and the ledger replays it."""

from typing import ClassVar

from slimtui.engines import LIVE_DEFAULT, get_engine
from slimtui.i18n import N_, _
from slimtui.levers.base import Choice, Estimate, Inputs, Lever
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.bill.prompts import carried_sums
lazy from slimtui.levers.replay import Replay


class Slimming(Lever[None]):
    name = "slimming"
    title = N_("Slim tool results")
    harms: ClassVar = {"hiddenTokens": N_("hidden tokens"), "findings": N_("findings")}

    def part_of(self, choice: Choice) -> Choice | None:
        return Choice(engine=choice.engine) if choice.engine else None

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        session, engine = replay.session, inputs.choice.engine
        if not (inputs.texts and engine):
            return replay
        saving = inputs.texts.engine_saving(session, engine)
        by_result = {session.results[index]: tokens for index, tokens in saving.tokens.items()}
        amounts = ((e, by_result[e.result]) for e in session.entries if e.result in by_result)
        return replay.without(
            carried_sums(amounts, len(replay.sent)),
            saving.money,
            hiddenTokens=saving.hidden_tokens,
            findings=saving.findings,
        )

    def trials(self) -> list[Choice]:
        return [Choice(engine=get_engine(LIVE_DEFAULT).defaults())]

    def can_switch_on(self, config: Configuration) -> bool:
        return config.can_run_live

    def in_force(self, config: Configuration) -> Choice | None:
        return Choice(engine=config.settings(config.live_engine)) if config.live_engine else None

    def hides(self, estimate: Estimate) -> bool:
        return bool(estimate.harm.get("hiddenTokens"))

    def action(self, choice: Choice) -> str:
        return _("Slim results with {engine}").format(engine=choice.engine and choice.engine.engine)

    def harm(self, estimate: Estimate) -> str:
        hidden, findings = (estimate.harm.get(key, 0) for key in self.harms)
        if hidden:
            words = _("hides {hidden:,.0f} tokens; findings: {findings:,.0f}")
        else:
            words = _("findings: {findings:,.0f}") if findings else super().harm(estimate)
        return words.format(hidden=hidden, findings=findings)
