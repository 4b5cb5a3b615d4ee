"""Apply and undo in the app: show the diff, ask, write."""

from typing import TYPE_CHECKING

from slimtui.agents.dsh.cordis.plan import Plan, plan_change, plan_undo, write
from slimtui.i18n import _
from slimtui.report.words import plain
from slimtui.ui.actions import key_label
from slimtui.ui.dialogs import Page
from slimtui.ui.ink import Line, paragraph, split
from slimtui.ui.widgets.sheet import Drawing, SheetPart

if TYPE_CHECKING:
    from slimtui.ui.app import SlimtuiApp

_DIFF_ROLES = {"+": "good", "-": "bad", "@": "accent"}


async def offer_apply(app: "SlimtuiApp") -> None:
    await _offer(
        app, _("Apply to cordis.patch.yml"), plan_change(app.bench.config, app.bench.settings)
    )


async def offer_undo(app: "SlimtuiApp") -> None:
    await _offer(app, _("Undo the last apply"), plan_undo(app.bench.config.reload()))


async def _offer(app: "SlimtuiApp", title: str, plan: Plan) -> None:
    def carry_out() -> None:
        backup = write(plan)
        app.bench.use_config(plan.config.reload())
        if backup:
            message = _("Written to {file}. {key} takes it back.")
            key = " ".join(map(key_label, app.keys["undo_apply"]))
            app.tell(message.format(file=plan.path, key=key))
        else:
            app.tell(_("Restored {file}.").format(file=plan.path))

    parts: list[SheetPart] = ["\n".join(f"{k}: {old} → {new}" for k, old, new in plan.changes)]
    if plan.refusal:
        parts += [lambda width: paragraph(plan.refusal, width, "warning"), _code(plan.snippet, {})]
    elif plan.can_write:
        parts.append(_code(plan.diff, _DIFF_ROLES))
    else:
        parts.append(_("Nothing to change: the config already has these settings."))
    confirm = (_("write"), carry_out) if plan.can_write else None
    await app.push_screen(Page(title, [*filter(None, parts), *plan.notes], confirm, plan.snippet))


def _code(text: str, roles: dict[str, str]) -> Drawing:
    def draw(width: int) -> list[Line]:
        rows = text.removesuffix("\n").split("\n")
        return [
            line for row in rows for line in split([(plain(row), roles.get(row[:1], ""))], width)
        ]

    return draw
