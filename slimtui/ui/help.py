"""The help page, made from the list of actions."""

from typing import Any

from slimtui.i18n import _
from slimtui.report.signs import SIGNS
from slimtui.report.table import Column, Table
from slimtui.ui.actions import GROUPS, Action
from slimtui.ui.keymap import Keymap


def key_tables(keys: Keymap) -> list[Table[Action]]:
    columns: list[Column[Action]] = [
        Column(_("keys"), lambda a: "  ".join(keys.labels(a)), tone=lambda _a: "accent"),
        Column(_("action"), lambda a: _(a.title), stretch=True),
        Column("id", lambda a: a.id, optional=True, tone=lambda _a: "muted"),
    ]
    return [Table(_(group), columns, actions) for group, actions in GROUPS.items()]


def sign_table() -> Table[tuple[str, str, str]]:
    rows = [(sign.glyph, sign.tone, _(sign.meaning)) for sign in SIGNS.values() if sign.tone]
    rows += [
        ("▁▄█", "warning", _("importance, from least to most")),
        ("…", "marker", _("a start that most lines share, folded away")),
        ("▸", "good", _("before the number: the reference that led here stands for it")),
        ("!", "bad", _("a finding concerns this line")),
        (
            "+ -",
            "good",
            _("before the number: the last change, or B against A, added or dropped it"),
        ),
        ("█▒░", "muted", _("in the strip at the right edge: kept, partly kept, omitted")),
    ]
    columns: list[Column[tuple[str, str, str]]] = [
        Column(_("sign"), lambda row: row[0], tone=lambda row: row[1]),
        Column(_("meaning"), lambda row: row[2], stretch=True),
    ]
    return Table(_("Signs"), columns, rows)


def help_parts(keys: Keymap) -> list[Table[Any]]:
    return [*key_tables(keys), sign_table()]
