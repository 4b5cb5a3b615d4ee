"""What an engine would have saved on the user's own sessions, shown before it is switched on."""

from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.predictor import Predictor
from slimtui.report.ledger.summary import hiding_sentences, saving_sentences
from slimtui.report.table import Section
from slimtui.stores.model import Progress, no_progress


def saving_preview(
    predictor: Predictor | None, settings: Settings, progress: Progress = no_progress
) -> list[Section]:
    forecast = predictor.forecast(settings, progress=progress) if predictor else None
    if not (forecast and forecast.totals.results):
        return [_("There is no session here yet, so no saving can be predicted.")]
    return [[*saving_sentences(forecast), *hiding_sentences(forecast)]]
