"""Slims one result. `slim`, the ledger's predictions and the live agents all come through here."""

from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from slimtui.engines import get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.whole import Whole
from slimtui.errors import describe
from slimtui.i18n import _
from slimtui.recovery.base import Recovery, saves_snapshots
from slimtui.recovery.locations import fetches_snapshot


class Bypass(StrEnum):
    """Why a result goes to the model whole, whatever the engine would make of it."""

    SNAPSHOT_READ = "snapshot-read"
    REPEATED_CALL = "repeated-call"
    NOT_SAVED = "not-saved"


class SlimResult(NamedTuple):
    slimmed: Slimmed
    """Its `blocks` are what the model receives."""
    bypass: Bypass | None = None
    is_saved: bool = False
    save_error: str | None = None


def slim_result(
    blocks: Sequence[str],
    origin: Origin,
    settings: Settings,
    context: Context = NO_CONTEXT,
    recovery: Recovery | None = None,
    *,
    analysis: Analysis | None = None,
    is_repeat: bool | None = None,
) -> SlimResult:
    """Slim the text blocks of one result. With `recovery`, they change only once they are saved.

    `analysis` is the engine's of these same blocks, origin and context, kept for another budget.
    `is_repeat` says whether the same call was made before, if `context` does not show it.
    """
    engine = get_engine(settings.engine)
    if fetches_snapshot(origin, context.call):
        return _whole(blocks, Bypass.SNAPSHOT_READ, _("left whole: it reads a snapshot"))
    is_unseen = origin.is_error and context.host.passes_failures
    if is_unseen or (engine.plugin_row is None and context.host.needs_whole(origin.tool, blocks)):
        return SlimResult(Whole(blocks, None, _("left whole: the agent needs it as it is")))
    if engine.serves_repeats_whole(settings) and (
        _repeats_a_call(context) if is_repeat is None else is_repeat
    ):
        return _whole(blocks, Bypass.REPEATED_CALL, _("left whole: it repeats an earlier call"))
    analysis = analysis or engine.analyse(blocks, origin, context)
    if recovery is None or not saves_snapshots(settings):
        recovery, slimmed = None, analysis.select(settings)
    else:
        slimmed = engine.select_with_notes(
            analysis, settings, partial(recovery.notes, engine, blocks)
        )
    # The agent's own copy of the full result would hold markers.
    spills = partial(context.host.spills, origin.tool)
    if engine.plugin_row is None and spills(blocks) and slimmed.changed and spills(slimmed.blocks):
        remark = _("left whole: it is so large that the agent will cut it and save the rest")
        return SlimResult(Whole(blocks, None, remark))
    if recovery is None or not slimmed.changed:
        return SlimResult(slimmed)
    try:
        recovery.save(engine, settings, blocks, slimmed)
    except Exception as error:
        remark = _("left whole: the original could not be saved")
        return _whole(blocks, Bypass.NOT_SAVED, remark)._replace(save_error=describe(error))
    return SlimResult(slimmed, is_saved=True)


def _whole(blocks: Sequence[str], bypass: Bypass, remark: str) -> SlimResult:
    return SlimResult(Whole(blocks, None, remark), bypass)


def _repeats_a_call(context: Context) -> bool:
    signature = context.call.signature
    return bool(signature) and any(each.call.signature == signature for each in context.earlier)
