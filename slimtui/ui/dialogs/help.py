"""The help page, made from the list of actions."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from slimtui.i18n import _
from slimtui.report.comparison.signs import SIGNS
from slimtui.report.table import Column, Table
from slimtui.ui.actions import (
    GROUPS,
    Action,
    AgentAction,
    AppAction,
    InspectAction,
    LineAction,
    Shared,
)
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


def help_page(keys: Keymap) -> list[Table[Any]]:
    """The common tasks come before the reference, and a few words after it."""
    tasks: list[tuple[Sequence[Action], str]] = [
        ([AppAction.TAB_LEDGER], _("See the best things to do about the bill, and do one")),
        ([AgentAction.ON], _("Switch it on in your agent; it shows the change and asks first")),
        ([AppAction.TAB_CONTEXT, Shared.OPEN], _("Find the session that grew largest, and why")),
        ([AppAction.COMPACTION], _("See what a compaction dropped")),
        ([AppAction.FILTER], _("Find a result by words in it: type text:WORDS")),
        (
            [InspectAction.NEXT_FINDING, LineAction.KEEP_LINE],
            _("Go to a dropped line that mattered, and bring it back"),
        ),
    ]
    words = {
        _("budget"): _("The most tokens that one result may keep. File reads have their own."),
        _("hidden"): _("Left out, and nowhere else in what the model has."),
        _("reference"): _("A short note in place of lines that the model has already."),
        _("finding"): _("A sign that a hidden line mattered."),
        _("blind edit"): _("An edit to lines that the model would not have seen."),
    }
    steps = [("  ".join(map(keys.label, actions)), text) for actions, text in tasks]
    return [
        _pairs(_("Common tasks"), steps),
        *help_parts(keys),
        _pairs(_("Words"), list(words.items())),
    ]


def _pairs(title: str, rows: Sequence[tuple[str, str]]) -> Table[tuple[str, str]]:
    columns: list[Column[tuple[str, str]]] = [
        Column("", itemgetter(0), tone=lambda _row: "accent"),
        Column("", itemgetter(1), stretch=True),
    ]
    return Table(title, columns, rows)
