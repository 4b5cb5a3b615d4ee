"""Questions that steer the engine from the line under the cursor."""

from collections.abc import Callable

from slimtui.engines import all_engines, steering
from slimtui.engines.context import Origin
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ui.messages import Ask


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
