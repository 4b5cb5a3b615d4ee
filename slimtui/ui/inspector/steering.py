"""Questions and choices that steer the engine from the line under the cursor."""

from collections.abc import Callable, Sequence
from functools import partial

from slimtui.engines import all_engines, steering
from slimtui.engines.context import Origin
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.report.words import percent
from slimtui.ui.messages import Ask, Choice, Choose
lazy from slimtui.ledger.keep_line import WayToKeep, saved_share

_WAY_NAMES = {
    "lines": N_("Keep lines like this"),
    "calls": N_("Raise the budget of calls like this"),
    "budget": N_("Raise the budget of every result"),
    "engine": N_("Switch engine"),
}


def ways_question(
    ways: Sequence[WayToKeep], settings: Settings, change: Callable[[Settings], object]
) -> Choose:
    def choice(way: WayToKeep) -> Choice:
        what = way.settings.engine
        if way.reach != "engine":
            ((key, value),) = way.settings.changes(settings).items()
            what = value[-1] if isinstance(value, tuple) else f"{key}={spell(value)}"
        price = _("saves {share}").format(share=percent(saved_share(way.after)))
        return Choice(f"{_(_WAY_NAMES[way.reach])}: {what}", partial(change, way.settings), price)

    title = _("Ways to keep this line, cheapest first. The settings save {share} now.")
    return Choose(title.format(share=percent(saved_share(ways[0].before))), [*map(choice, ways)])


def keep_question(settings: Settings, line: str, change: Callable[[Settings], object]) -> Ask:
    def accept(pattern: str) -> None:
        if pattern:
            change(steering.with_kept_pattern(settings, pattern))

    _check(settings)
    help = _("Lines that match this regular expression stay, in every result.")
    return Ask(_("Always keep lines like this"), accept, steering.pattern_for(line), help)


def budget_question(
    settings: Settings, origin: Origin, change: Callable[[Settings], object]
) -> Ask:
    def accept(text: str) -> None:
        if text.lower() == "none":
            text = "0"
        if text and not (text.isdecimal() and len(text) < 10):
            raise SlimtuiError(_("{text} is neither a number of tokens nor none").format(text=text))
        change(steering.with_own_budget(settings, origin, int(text) if text else None))

    _check(settings)
    own = steering.own_budget(origin, settings)
    title = _("The budget for {name}").format(name=steering.budget_name(origin))
    help = _("A number of tokens, or none to cut nothing. Empty goes back to the general budget.")
    return Ask(title, accept, "" if own is None else str(own or "none"), help)


def _check(settings: Settings) -> None:
    if not steering.can_steer(settings):
        names = ", ".join(e.name for e in all_engines() if steering.can_steer(e.defaults()))
        message = _("{engine} has no such option. Switch to one of these engines: {names}")
        raise SlimtuiError(message.format(engine=settings.engine, names=names))
