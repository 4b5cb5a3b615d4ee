"""What `on` offers in one home: each lever's gain and harm on the user's own sessions."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from slimtui.agents.installing import Plan, Question
from slimtui.engines.options import Value
from slimtui.i18n import _
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.levers import Choice, Estimate, Lever, all_levers
from slimtui.live.targets import Target
from slimtui.report.charts import Sentence
from slimtui.report.ledger.advice import money_range, share_range
from slimtui.report.ledger.summary import hiding_sentences, saving_sentences
from slimtui.report.table import Section
from slimtui.report.words import percent
from slimtui.stores.model import Progress, no_progress


class Offer(NamedTuple):
    lever: Lever[Any]
    choice: Choice
    estimate: Estimate | None
    """None without a bill to go by, and for an engine, which has a whole forecast."""
    is_named: bool
    """By the user. If not, it is advised."""
    over_default: Estimate | None = None
    """Against today's agent with nothing set, where old logs show something else."""

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.lever.name,
            "settings": self.lever.changes(self.choice),
            "netSavedPercentOfBill": self.estimate and round(100 * self.estimate.share, 2),
            "hides": self.estimate and self.lever.hides(self.estimate),
        }


class Offers:
    """The levers that `named` sets, and those that the sessions advise beside them."""

    def __init__(
        self,
        target: Target,
        named: Choice,
        predictor: Predictor | None,
        scope: Scope,
        progress: Progress = no_progress,
    ) -> None:
        self._config, self._agent, self._engine = target.config, target.agent, named.engine
        self._forecast: Forecast | None = None
        self._simulator = None
        scope = scope._replace(home=target.home)
        if predictor and (sessions := list(filter(scope.covers, predictor.store.sessions))):
            self._simulator = predictor.simulator(scope)
            self._bill = predictor.billing.bill(sessions)
            if named.engine and target.config.can_run_live:
                self._forecast = predictor.forecast(named.engine, scope, progress)
        levers = (lever for lever in all_levers() if lever.can_switch_on(target.config))
        found = filter(None, (self._offer(lever, named) for lever in levers))
        checked = [(offer, self._obstacle(offer)) for offer in sorted(found, key=_largest_first)]
        self.offers = [offer for offer, obstacle in checked if not obstacle]
        self._obstacles = [obstacle for _offer, obstacle in checked if obstacle]
        if self._simulator:
            self._simulator.save()

    def sections(self) -> list[Section]:
        sections: list[Section] = [list(self._gain(one)) for one in self.offers if one.estimate]
        if self._forecast and self._forecast.totals.results:
            sections.insert(0, list(self._engine_gain(self._forecast)))
        sections += self._obstacles
        if self.offers and not sections:
            return [_("There is no session here yet, so no saving can be predicted.")]
        return sections

    def plan(self, answers: Mapping[str, bool], takes_advice: bool = False) -> Plan:
        """With a question for each offer. An answer is by the name of its lever."""
        questions, engine = [], None
        controls: dict[str, Value | None] = {}
        for offer in self.offers:
            lever, choice, is_named = offer.lever, offer.choice, offer.is_named
            # An engine that was declined is not switched on by the `on` that follows an upgrade.
            is_declined = choice.engine and self._config.record.answers.get(lever.name) is False
            answer = answers.get(lever.name, takes_advice or (is_named and not is_declined))
            if not is_named or (choice.engine and (len(self.offers) > 1 or not answer)):
                text = _("{action}?").format(action=lever.action(choice))
                questions.append(Question(lever.name, text, answer))
            if answer:
                engine = choice.engine or engine
                controls |= lever.changes(choice)
        plan = self._config.plan_on(engine, answers, controls)
        return plan._replace(questions=(*questions, *plan.questions))

    def for_engine(self, answer: bool) -> dict[str, bool]:
        """That answer to the engine's offer."""
        return {offer.lever.name: answer for offer in self.offers if offer.choice.engine}

    def as_json(self, plan: Plan) -> dict[str, object]:
        answers = {question.key: question.answer for question in plan.questions}
        is_taken = all(answers.get(name, True) for name in self.for_engine(True))
        return {
            "engine": self._engine.engine if self._engine and is_taken else None,
            "preview": self._forecast and self._forecast.totals.as_json(),
            "levers": [offer.as_json() for offer in self.offers if not offer.choice.engine],
        }

    def _offer(self, lever: Lever[Any], named: Choice) -> Offer | None:
        simulator = self._simulator
        if choice := lever.part_of(named):
            estimate = simulator.estimate(choice) if simulator and not choice.engine else None
            return Offer(lever, choice, estimate if estimate and estimate.bill else None, True)
        advice = simulator.advice(lever, self._agent, self._config) if simulator else None
        return advice and Offer(lever, advice.choice, advice.estimate, False, advice.over_default)

    def _obstacle(self, offer: Offer) -> str:
        """Advice that the agent cannot take now must not hold up the rest."""
        controls = {} if offer.is_named else offer.lever.changes(offer.choice)
        if controls and (refusal := self._config.plan_on(None, {}, controls).refusal):
            words = _("{action}: cannot be set yet. {cause}")
            return words.format(action=offer.lever.action(offer.choice), cause=refusal)
        return ""

    def _engine_gain(self, forecast: Forecast) -> Iterator[Sentence]:
        yield from saving_sentences(forecast)
        totals, engine = forecast.totals, forecast.settings.engine
        if engine != self._config.live_engine and totals.money_recorded > totals.money_saved * 1.1:
            words = _("So with {engine} in place of that, your bill would be higher.")
            yield Sentence(words.format(engine=engine), "warning")
        yield from hiding_sentences(forecast)

    def _gain(self, offer: Offer) -> Iterator[Sentence]:
        lever, estimate = offer.lever, offer.estimate
        assert estimate is not None
        if estimate.saved < 0:
            words = _("{action}: would cost {share} more, which is {money}.")
            share, money = percent(-estimate.share), self._bill.money(-estimate.saved)
        else:
            words = _("{action}: would save {share} of the bill, which is {money}.")
            share, money = share_range(estimate), money_range(estimate, self._bill)
        gain = words.format(action=lever.action(offer.choice), share=share, money=money)
        yield Sentence(gain, "strong bad" if estimate.saved < 0 else "strong good")
        if offer.over_default:
            words = _("Against {agent}'s default today, it would save {share}.")
            yield Sentence(
                words.format(agent=self._agent.title, share=share_range(offer.over_default))
            )
        harm = lever.harm(estimate)
        harm = _("{harm}.").format(harm=harm[:1].upper() + harm[1:])
        yield Sentence(harm, "warning" if lever.hides(estimate) else "")
        if lever.caveat and lever.hides(estimate):
            yield Sentence(_(lever.caveat), "muted")


def _largest_first(offer: Offer) -> tuple[bool, float]:
    return not offer.choice.engine, -offer.estimate.saved if offer.estimate else 0
