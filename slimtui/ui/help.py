"""The help page and the command palette, both made from the list of actions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from slimtui.i18n import _
from slimtui.report.signs import SIGNS
from slimtui.report.table import Column, Table
from slimtui.report.words import plain
from slimtui.ui.actions import ACTIONS, GROUPS, Action, key_label

if TYPE_CHECKING:
    from slimtui.ui.app import SlimtuiApp


def key_tables(keys: Mapping[str, Sequence[str]]) -> list[Table[Action]]:
    columns: list[Column[Action]] = [
        Column(
            _("keys"), lambda a: "  ".join(map(key_label, keys[a.id])), tone=lambda _a: "accent"
        ),
        Column(_("action"), lambda a: _(a.title), stretch=True),
        Column("id", lambda a: a.id, optional=True, tone=lambda _a: "muted"),
    ]
    return [Table(_(group), columns, actions) for group, actions in GROUPS.items()]


def sign_table() -> Table[tuple[str, str, str]]:
    rows = [(sign.glyph, sign.tone, _(sign.meaning)) for sign in SIGNS.values() if sign.tone]
    rows += [
        ("▁▄█", "warning", _("importance, from least to most")),
        ("!", "bad", _("a finding concerns this line")),
        (
            "+ -",
            "good",
            _("before the number: the last change, or B against A, added or dropped it"),
        ),
        ("█▒░", "muted", _("in the minimap: kept, partly kept, omitted")),
    ]
    columns: list[Column[tuple[str, str, str]]] = [
        Column(_("sign"), lambda row: row[0], tone=lambda row: row[1]),
        Column(_("meaning"), lambda row: row[2], stretch=True),
    ]
    return Table(_("Signs"), columns, rows)


def help_parts(keys: Mapping[str, Sequence[str]]) -> list[Table[Any]]:
    return [*key_tables(keys), sign_table()]


class Commands(Provider):
    """Every action that applies here, and the choices that have no key of their own."""

    def _commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        app = cast("SlimtuiApp", self.app)
        start = self.focused or self.screen
        for action in ACTIONS.values():
            if action.id != "palette" and app.handler(action.id, start):
                keys = "  ".join(map(key_label, app.keys[action.id]))
                yield _(action.title), keys, partial(app.perform, action.id, start)
        for title, action_id in app.main.choices():
            yield plain(title), "", partial(app.perform, action_id, start)

    async def discover(self) -> Hits:
        for title, keys, command in self._commands():
            yield DiscoveryHit(_label(title, keys), command, title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, keys, command in self._commands():
            if score := matcher.match(title):
                yield Hit(score, _label(title, keys), command, title)


def _label(title: str, keys: str) -> Content:
    return Content.assemble(title, (f"  {keys}", "dim"))
