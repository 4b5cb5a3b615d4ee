"""selective-context: once the context is large, drop old results that hold only noise."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from slimtui.engines.options import Option, Value
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.levers.base import Estimate, Inputs
from slimtui.levers.plugin import PluginLever
lazy from slimtui.levers.replay import Replay
lazy from slimtui.levers.rewriting import tokens_removed
lazy from slimtui.levers.selective_context.decision import choose_drops, is_noise
lazy from slimtui.levers.selective_context.prediction import drops


class _Ratio(Option):
    """A ratio that may also be exactly 0 or 1."""

    def expected(self) -> str:
        return _("a number from 0 to 1")

    def _convert(self, value: object) -> Value | None:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return value if isinstance(value, int | float) and is_number and 0 <= value <= 1 else None


SELECTIVE = Settings(
    "selective-context",
    (
        Option("enabled", False, N_("Whether the plugin drops results; the what-if always does.")),
        Option("pressureThresholdTokens", 150_000, N_("Drop only once the surface is this large.")),
        Option("minTokens", 2000, N_("The smallest result to drop, at 4 characters a token.")),
        Option("minAgeTurns", 3, N_("How many turns old a result must be.")),
        _Ratio("noiseRatioThreshold", 0.95, N_("The share of its lines that must be noise.")),
        Option("maxDropPerStep", 2, N_("How many results one step may drop.")),
    ),
)


class SelectiveContext(PluginLever):
    title = N_("Drop old results that hold only noise")
    defaults = SELECTIVE
    harms: ClassVar = {"resultsDropped": N_("results dropped")}
    drops_results = True

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        options = self.settings(inputs.choice)
        if not (inputs.texts and options["enabled"]):
            return replay
        session, engine = replay.session, inputs.choice.engine
        # What an engine has shortened is not saved a second time.
        slimmed = inputs.texts.engine_saving(session, engine).tokens if engine else {}
        passed_over = {session.results[index] for index, tokens in slimmed.items() if tokens}
        rewrites = drops(session, options, inputs.billing, passed_over=passed_over)
        counted = [each for each in rewrites if replay.sent[each.step - 1].is_counted]
        return replay.without(
            tokens_removed(rewrites, len(replay.sent)),
            sum(each.net or 0 for each in counted),
            resultsDropped=sum(len(each.cuts) for each in counted),
        )

    def results_to_drop(
        self, options: Settings, aged: Iterable[tuple[Sequence[str], int]], message_tokens: int
    ) -> list[int]:
        noisy = ((at, age) for at, (blocks, age) in enumerate(aged) if is_noise(blocks, options))
        return choose_drops(noisy, message_tokens, options)

    def hides(self, estimate: Estimate) -> bool:
        return bool(estimate.harm.get("resultsDropped"))

    def harm(self, estimate: Estimate) -> str:
        dropped = estimate.harm.get("resultsDropped", 0)
        return _("old results dropped: {count:,.0f}").format(count=dropped)
