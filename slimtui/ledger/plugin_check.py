"""The dsh plugin's own records, and whether it behaves as the one that slimtui predicts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.installing import Configuration
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.stores.model import Original, Progress, RecoveryRead, Result, no_progress
lazy from slimtui.agents.dsh.plugin_records import Activation, read_plugin_records
lazy from slimtui.engines.token_slimmer import ENGINE
lazy from slimtui.recovery.snapshots import parse_time


class Difference(NamedTuple):
    result: Result
    predicted_tokens: int


class Event(NamedTuple):
    """A row of the plugin's event log."""

    time: float | None
    fields: dict[str, Any]


class PluginCheck(NamedTuple):
    checked: int = 0
    differences: Sequence[Difference] = ()
    started: float | None = None
    """When the plugin last started…"""
    stats: dict[str, Any] | None = None
    """…what it has counted since…"""
    logged_stats: dict[str, int] | None = None
    """…and the same counters from the logs."""
    events: Sequence[Event] = ()
    problems: Sequence[str] = ()


def check_plugin(
    predictor: Predictor,
    forecast: Forecast,
    config: Configuration,
    progress: Progress = no_progress,
) -> PluginCheck:
    """Of the home that has this configuration."""
    homes = [h for h in predictor.store.homes if get_agent(h.agent).hosts_plugins]
    if not (
        homes := [h for h in homes if len(predictor.store.homes) == 1 or h.folder == config.home]
    ):
        return PluginCheck()
    forecast = forecast.of(homes)
    configured = config.settings_over(ENGINE.defaults(), lenient=True)
    records = read_plugin_records(config.home, configured)
    slimmed = (p.result for p in forecast.predictions) if forecast.totals.recorded_results else ()
    results = [
        result
        for result in slimmed
        if result.slimmed_by == ENGINE.name
        and result.original is Original.SNAPSHOT
        and not result.approximate
    ]
    profiles = list(dict.fromkeys(_profiles(configured, config))) if results else []
    started = records.started or 0
    own = (r for r in predictor.store.results if r.home in homes) if records.stats else ()
    since = [result for result in own if (result.time or 0) >= started]
    return PluginCheck(
        len(results),
        list(_differences(predictor, results, profiles, records.activations, progress)),
        records.started,
        records.stats or None,
        _logged_stats(since, ENGINE.name) if records.stats else None,
        [Event(parse_time(event.get("at")), event) for event in records.events],
        records.problems,
    )


def _differences(
    predictor: Predictor,
    results: Sequence[Result],
    profiles: Sequence[Settings],
    activations: Sequence[Activation],
    progress: Progress,
) -> Iterator[Difference]:
    """Slim each intact original again under the settings of its time, and compare with the log.

    The plugin logs only some of its options, and a session does not name its profile. So the other
    options come from each profile in turn, and a result differs if none of them reproduces it.
    """
    for done, result in enumerate(results):
        progress(done, len(results))
        earlier = (a.values for a in reversed(activations) if a.time <= (result.time or a.time))
        logged_values: dict[str, object] = next(earlier, {})
        logged = result.logged.load()
        sizes = []
        for settings in profiles:
            with suppress(SlimtuiError):
                settings = settings.with_values(logged_values)
            slimmed = predictor.slim(result, settings)
            if slimmed.blocks == logged:
                break
            sizes.append(slimmed.stats["tokensOut"])
        else:
            yield Difference(result, sizes[0])


def _logged_stats(since: Sequence[Result], engine: str) -> dict[str, int]:
    slimmed = [result for result in since if result.slimmed_by == engine]
    reads = [result.recovery_read for result in since]
    return {
        "resultsSeen": len(since) - reads.count(RecoveryRead.VERIFIED),
        "resultsBounded": len(slimmed),
        "tokensIn": sum(result.text_stats.tokens for result in slimmed),
        "tokensOut": sum(result.logged_tokens for result in slimmed),
        "recoveryBypassed": reads.count(RecoveryRead.VERIFIED),
        "recoveryUnverified": reads.count(RecoveryRead.UNVERIFIED),
    }


def _profiles(configured: Settings, config: Configuration) -> Iterator[Settings]:
    yield configured
    for profile in config.profiles:
        with suppress(SlimtuiError):
            yield config.with_profile(profile).settings(configured.engine)
