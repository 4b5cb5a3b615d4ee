"""For agents whose threshold is written for each model, from its window."""

from collections.abc import Sequence

from slimtui.i18n import _

THRESHOLD_RANGE = (50_000, 2_000_000)
"""Below, little is left beside the latest messages, which a compaction keeps."""


def notes_for_models(passed_over: Sequence[str]) -> list[str]:
    note = _("These models stay as they are, since their window is not known: {models}")
    notes = [_("This is set for each model. Set it again when you use another.")]
    return notes + [note.format(models=", ".join(passed_over))] * bool(passed_over)
