"""selective-context: once the context is large, drop old results that hold only noise."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import ClassVar

from slimtui.engines.options import Option, Value
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.levers.base import Configured, Estimate, Inputs
from slimtui.levers.plugin import PluginLever
lazy from slimtui.bill.prompts import carried_sums
lazy from slimtui.engines.noise_filter.lines import LineClass, classify_text, strip_colours
lazy from slimtui.engines.text.measure import SPACE, units
lazy from slimtui.levers.replay import Replay
lazy from slimtui.levers.rewriting import History, WhatIf
lazy from slimtui.stores.model import Result, Text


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
        _drop(options, history := History(session, inputs.billing), passed_over)
        cuts = (cut for each in history.rewrites for cut in each.cuts)
        gone = ((replace(cut.entry, first=cut.step - 1), cut.removed) for cut in cuts)
        counted = [each for each in history.rewrites if replay.sent[each.step - 1].is_counted]
        return replay.without(
            carried_sums(gone, len(replay.sent)),
            sum(each.net or 0 for each in counted),
            resultsDropped=sum(len(each.cuts) for each in counted),
        )

    def what_ifs(self, engine: Settings, configured: Configured) -> list[WhatIf]:
        options = configured(self.defaults)
        why_idle = _(
            "selective-context drops nothing: it needs a context of {surface} tokens, and a result "
            "of {size} tokens that is {age} turns old, {share:.0%} noise and free of errors."
        ).format(
            surface=f"{options['pressureThresholdTokens']:,}",
            size=f"{options['minTokens']:,}",
            age=options["minAgeTurns"],
            share=options["noiseRatioThreshold"],
        )
        note = _(
            "The published selective-context plugin never replaces old results. In dsh, "
            "`slimtui on --with selective-context` does."
        )
        name, path, act = self.name, ("selectiveContext",), partial(_drop, options)
        return [
            WhatIf(name=name, title=name, json_path=path, act=act, why_idle=why_idle, note=note)
        ]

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


def choose_drops(noisy: Iterable[tuple[int, int]], surface: int, options: Settings) -> list[int]:
    """The decision of both a replay and a running agent. `noisy` has the index and the age in
    turns of each result that `is_noise`, oldest first."""
    if surface < options["pressureThresholdTokens"]:
        return []
    old = (index for index, age in noisy if age >= options["minAgeTurns"])
    return list(islice(old, options["maxDropPerStep"]))


def is_noise(blocks: Sequence[str], options: Settings) -> bool:
    """Whether a result is large and empty enough for selective-context to drop."""
    if -(-sum(map(units, blocks)) // 4) < options["minTokens"]:
        return False
    text, _joined = strip_colours("\n".join(blocks))
    classes = classify_text(text)
    if LineClass.KEEP in classes:
        return False
    written = sum(1 for line in text.split("\n") if line.strip(SPACE))
    return bool(
        written and classes.count(LineClass.NOISE) / written >= options["noiseRatioThreshold"]
    )


def _drop(options: Settings, history: History, passed_over: Container[Result] = ()) -> None:
    entries, requests = history.session.entries, history.session.requests
    if sum(entry.tokens for entry in entries) < options["pressureThresholdTokens"]:
        return
    waiting: dict[int, Text] = {}
    is_droppable = cache(lambda position: is_noise(waiting[position].load(), options))
    for index in history.requests():
        # Our estimate is never below the plugin's four characters a token, so it can preselect.
        for position in history.came:
            result, tokens = entries[position].result, entries[position].tokens
            if result and tokens >= options["minTokens"] and result not in passed_over:
                waiting[position] = result.logged
        for position in history.went:
            waiting.pop(position, None)
        noisy = ((p, requests[index].turn - entries[p].turn) for p in waiting if is_droppable(p))
        if dropped := choose_drops(noisy, history.surface, options):
            history.rewrite(dict.fromkeys(dropped, 0))
            for position in dropped:
                del waiting[position]
