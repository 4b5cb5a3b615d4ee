"""The ledger's counters: what each means, and the results behind it."""

from slimtui.i18n import N_
from slimtui.ledger.auditor import Audit, effect_of
from slimtui.stores.model import Result

COUNTERS = {
    "resultsBounded": N_("predicted: results that would be slimmed"),
    "recoveryBypassed": N_("recorded: reads of an intact snapshot, served whole"),
    "recoveryUnverified": N_("recorded: reads of a missing or changed snapshot"),
    "payloadLinesPreserved": N_("predicted: dense lines that a line ceiling left whole"),
    "payloadGuardResults": N_("predicted: results left whole by the guard"),
    "budgetExceededResults": N_("predicted: results over budget"),
    "resultsEscaped": N_("predicted: served whole as a repeat, or over the quota"),
    "edits": N_("recorded: edits whose old text stands in an earlier read"),
    "blindEdits": N_("predicted: those of them that aimed at hidden lines"),
    "otherFindings": N_("predicted: every other finding"),
    "fetchedAgain": N_("recorded: second fetches of a slimmed result"),
}


def results_behind(counter: str, audit: Audit) -> list[Result]:
    return [
        case.result
        for case, prediction in zip(audit.cases, audit.predictions, strict=True)
        if getattr(case.facts, counter)
        or (prediction is not case.whole and getattr(effect_of(prediction), counter))
    ]
