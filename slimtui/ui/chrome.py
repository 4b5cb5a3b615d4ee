"""The lines around every tab: the header, the ledger strip and the hints."""

from collections.abc import Callable, Sequence

from slimtui.i18n import N_, _
from slimtui.report.strip import Figure, strip_figures
from slimtui.report.words import plain
from slimtui.ui.actions import key_label
from slimtui.ui.ink import DOT, Line, fit, joined, spread, width_of
from slimtui.ui.widgets.panel import Hint, Panel

TABS = {
    "inspect": N_("Inspect"),
    "ledger": N_("Ledger"),
    "findings": N_("Findings"),
    "tune": N_("Tune"),
    "context": N_("Context"),
}
TWO_LINE_STRIP = 140
"""The width from which the strip needs only two lines."""


class Header(Panel):
    GROUND = "bar"

    def draw(self, width: int, height: int) -> list[Line]:
        bench, shown = self.bench, self.slimtui.main.tab_name
        left: Line = [(" slimtui ", "key")] if width >= 100 else []
        for name, title in TABS.items():
            left.append(
                (f" {_(title)} ", f"{'selected' if name == shown else 'muted'} @tab_{name}")
            )
        problems = (
            len(bench.store.problems) + len(bench.config.warnings) + bool(bench.config_problem)
        )
        badges: list[Line] = [
            [(f" {_('demo data')} ", "badge")] * bench.store.is_demo,
            [(f" {_('problems')} {problems} ", "badge @problems")] * bool(problems),
        ]
        source: Line = [(plain(bench.config.source(bench.settings.engine)), "muted")]
        engine: Line = [(bench.settings.engine, "accent @engine")]
        room = width - width_of(left) - 2
        label = "" if bench.store.is_demo else plain(bench.store.label)
        spare = room - width_of(joined([*badges, source, engine])) - len(DOT[0])
        place: Line = [(label if len(label) <= spare else f"…{label[1 - spare :]}", "")]
        right = joined([*badges, place if label and spare > 8 else [], source, engine])
        if width_of(right) > room:
            # The strip names an unusual engine, but nothing else names the settings' source.
            right = joined([*badges, source], (" ", ""))
            right = fit(right, min(room, width_of(right)))
        return [spread(left, [*right, (" ", "")], width)]


class Strip(Panel):
    """The settings, and the whole store's totals under them."""

    GROUND = "bar"

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return 2 if width >= TWO_LINE_STRIP else 3

    def draw(self, width: int, height: int) -> list[Line]:
        audit = self.bench.audit
        is_stale = "audit" in self.slimtui.jobs.progress
        figures = strip_figures(audit.totals if audit else None)

        def inked(group: Sequence[Figure]) -> Line:
            return joined(
                [
                    (f"{figure.label} ", f"muted @behind:{figure.counter}"),
                    (
                        figure.value,
                        f"{'muted' if is_stale else figure.tone} @behind:{figure.counter}",
                    ),
                ]
                for figure in group
            )

        counters = inked(figures.counters)
        if height < 3:
            lines = [
                spread(self._settings(), inked(figures.sizes), width - 2),
                spread(counters, inked(figures.harms), width - 2),
            ]
        else:
            lines = [
                spread(self._settings(), inked(figures.sizes[:1]), width - 2),
                inked([*figures.sizes[1:], *figures.harms[:2]]),
                counters,
            ]
        return [[(" ", ""), *line] for line in lines]

    def _settings(self) -> Line:
        bench, active = self.bench, self.slimtui.main.budgets()[0]
        settings = bench.settings
        groups: list[Line] = []
        for dial in bench.engine.budgets:
            action = "budget" if dial == active else "other"
            is_changed = settings[dial.key] != bench.configured[dial.key]
            groups.append(
                [
                    (f"{_(dial.label)} ", "title" if dial == active else "muted"),
                    ("◂ ", f"muted @{action}_down"),
                    (str(settings[dial.key]), "strong warning" if is_changed else "strong"),
                    (" ▸", f"muted @{action}_up"),
                ]
            )
        dial_keys = {dial.key for dial in bench.engine.budgets}
        others = len(settings.changes(bench.configured).keys() - dial_keys)
        others += settings.content_type is not None
        is_unusual = settings.engine != "token-slimmer"
        groups += [
            [(settings.engine, "accent @engine")] * is_unusual,
            [(_("A pinned"), "accent @pin")] * bool(bench.pinned),
            [(_("+{count} options").format(count=others), "warning @options")] * bool(others),
            [
                (_("intent on"), "warning @intent")
                if settings.intent
                else (_("intent off"), "muted @intent")
            ],
        ]
        return joined(groups, ("  ", ""))


class Hints(Panel):
    """The keys that matter most here, as many as fit; the last three always show."""

    def __init__(self, hints: Callable[[], Sequence[Hint]]) -> None:
        super().__init__()
        self._hints = hints

    def draw(self, width: int, height: int) -> list[Line]:
        keys, working = self.slimtui.keys, self.slimtui.jobs.progress
        groups: list[Line] = []
        for actions, word in self._hints():
            names = [name for name in actions.split() if keys[name]]
            pieces = [(f"{key_label(keys[name][0])} ", f"key @{name}") for name in names]
            groups.append([*pieces, (word, f"muted @{names[0]}")] if names else [])
        busy: Line = (
            [(_("working {share:.0%} ").format(share=min(working.values())), "warning")]
            if working
            else []
        )
        while len(groups) > 3 and width_of([*joined(groups, ("  ", "")), *busy]) > width - 2:
            del groups[-4]
        return [spread([(" ", ""), *joined(groups, ("  ", ""))], busy, width)]
