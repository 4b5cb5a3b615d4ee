"""What an engine would have saved on the user's own sessions, shown before it is switched on."""

from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.auditor import Auditor
from slimtui.report.summary import hiding_sentences, saving_sentences
from slimtui.report.table import Part
from slimtui.stores.model import Progress, no_progress


def saving_preview(
    auditor: Auditor | None, settings: Settings, progress: Progress = no_progress
) -> list[Part]:
    audit = auditor.audit(settings, progress=progress) if auditor else None
    if not (audit and audit.totals.results):
        return [_("There is no session here yet, so no saving can be predicted.")]
    return [[*saving_sentences(audit), *hiding_sentences(audit)]]
