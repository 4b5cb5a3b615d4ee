"""The ledger's counters, and what each means."""

from slimtui.i18n import N_

COUNTERS = {
    "resultsBounded": N_("predicted: results that would be slimmed"),
    "hiddenTokens": N_("predicted: tokens of lines that the model would see nowhere"),
    "recoveryBypassed": N_("recorded: reads of a saved original that was intact"),
    "recoveryUnverified": N_("recorded: reads of a saved original that was missing or changed"),
    "payloadLinesPreserved": N_("predicted: long lines of data that would not be shortened"),
    "payloadGuardResults": N_("predicted: results kept whole as they are mostly one line of data"),
    "budgetExceededResults": N_("predicted: results that would still be over budget"),
    "resultsEscaped": N_("predicted: results kept whole as a repeat, or with no room to save them"),
    "edits": N_("recorded: edits of text that the agent had read"),
    "blindEdits": N_("predicted: edits of lines that the agent would not have seen"),
    "usedLater": N_("predicted: calls that used a name or value from hidden lines"),
    "droppedFailures": N_("predicted: errors and failed tests with hidden lines"),
    "droppedHunks": N_("predicted: hunks of a diff with hidden changes"),
    "staleReferences": N_("predicted: references to text that the model would no longer have"),
    "wrongMarkers": N_("predicted: results with a marker that names the wrong lines"),
    "fetchedAgain": N_("recorded: times that the agent went back for a slimmed result"),
}
