"""For agents whose threshold is written for each model, from its window."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from slimtui.agents.installing import check_range
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.logs.values import JsonObject, parse_object
lazy from slimtui.agents.installing.draft import Draft

_LEAST, _MOST = 50_000, 2_000_000


def saved_list(path: Path) -> JsonObject:
    """An agent's list of models. One that is missing or torn tells nothing."""
    with suppress(OSError, ValueError):
        return parse_object(path.read_text("utf-8")) or {}
    return {}


def models_to_change(
    draft: Draft, tokens: int, thresholds: Mapping[str, int | None], kept: int, file: Path
) -> list[str]:
    """Those that are known to compact later than at `tokens`, so that none is made worse off.

    A compaction leaves `kept` tokens of the latest messages. Windows can be given in `file`.
    """
    check_range("compactAt", tokens, max(_LEAST, 2 * kept), _MOST)
    chosen = [model for model, now in thresholds.items() if now and now > tokens]
    unknown = ", ".join(model for model, now in thresholds.items() if now is None)
    if thresholds and not (chosen or unknown):
        raise SlimtuiError(_("Each of your models is compacted by then already"))
    if not chosen:
        problem = _(
            "compactAt is set for each model, and none of yours is known to have a larger "
            "window. Use the agent once, or give the model's window in {file}"
        )
        raise SlimtuiError(problem.format(file=file))
    draft.notes.append(_("This is set for each model. Set it again when you use another."))
    if unknown:
        note = _("These models stay as they are, since their window is not known: {models}")
        draft.notes.append(note.format(models=unknown))
    return chosen
