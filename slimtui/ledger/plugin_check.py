"""Whether the plugin that ran behaves as the one that slimtui predicts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from slimtui.agents.dsh.cordis import Config, load_config
from slimtui.agents.dsh.plugin_records import Activation
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.ledger.auditor import Audit, Auditor
from slimtui.ledger.serving import PLUGIN
from slimtui.stores.model import Original, Progress, Result, no_progress


class Difference(NamedTuple):
    result: Result
    predicted_tokens: int


class PluginCheck(NamedTuple):
    checked: int
    differences: list[Difference]


def check_plugin(
    auditor: Auditor,
    audit: Audit,
    config: Config,
    activations: Sequence[Activation],
    progress: Progress = no_progress,
) -> PluginCheck:
    """Slim each intact original again under the settings of its time, and compare with the log.

    The plugin logs only some of its options, and a session does not name its profile. So the other
    options come from each profile in turn, and a result differs if none of them reproduces it.
    """
    results = [c.result for c in audit.cases if c.result.original is Original.SNAPSHOT]
    results = [result for result in results if not result.approximate]
    profiles = list(dict.fromkeys(_profiles(config))) if results else []
    differences = []
    for done, result in enumerate(results):
        progress(done, len(results))
        earlier = (a.values for a in reversed(activations) if a.time <= (result.time or a.time))
        logged_values: dict[str, object] = next(earlier, {})
        logged = result.logged.load()
        sizes = []
        for settings in profiles:
            with suppress(SlimtuiError):
                settings = settings.with_values(logged_values)
            slimmed = auditor.slim(result, settings)
            if slimmed.blocks == logged:
                break
            sizes.append(slimmed.stats["tokensOut"])
        else:
            differences.append(Difference(result, sizes[0]))
    return PluginCheck(len(results), differences)


def _profiles(config: Config) -> Iterator[Settings]:
    yield config.settings(PLUGIN)
    for profile in config.profiles:
        with suppress(SlimtuiError):
            yield load_config(config.home, profile).settings(PLUGIN)
