"""The Tune tab: two curves to move along, a recommendation, and what else would change."""

from collections.abc import Sequence
from typing import Any

from textual.widget import Widget

from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_, _
from slimtui.ledger import tuning
from slimtui.ledger.selection import Selection
from slimtui.ledger.tuning import Goal, Point, Recommendation, Sweep, Trial, pair_of, with_pair
from slimtui.report import tune
from slimtui.report.findings import call_name
from slimtui.stores.model import Progress
from slimtui.ui.actions import key_label
from slimtui.ui.ink import Line, paragraph
from slimtui.ui.tabs.curves import draw_curve, legend
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.panel import Hint, Note, Panel
from slimtui.ui.widgets.sheet import SheetPart


class Curves(Panel, can_focus=True):
    def __init__(self, tab: "TuneTab") -> None:
        super().__init__("curves")
        self._tab = tab
        self.active = 0

    def draw(self, width: int, height: int) -> list[Line]:
        swept, marks = self._tab.swept, self._tab.marks()
        if not (swept and marks):
            return [[], [(f" {_('Trying budgets')}…", "muted")]]
        margin: list[Line] = [[]] * (height > 14)
        halves = [
            draw_curve(
                _(dial.label),
                index,
                swept.curve(index, marks.current),
                marks,
                self.has_focus and index == self.active,
                width // 2,
                max(height - 1 - len(margin), 6),
            )
            for index, dial in enumerate(self.bench.engine.budgets)
        ]
        return [
            *margin,
            *(left + right for left, right in zip(*halves, strict=True)),
            legend(width),
        ]

    def do_left(self) -> None:
        self._move(-1)

    def do_right(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self.active = 1 - self.active
        self.slimtui.main.sync()

    do_down = do_up

    def do_open(self) -> object:
        return self.slimtui.main.do_apply()

    def do_pick(self, place: str) -> None:
        dial, _colon, value = place.partition(":")
        self.active = int(dial)
        self._set(int(value))

    def _move(self, way: int) -> None:
        if self._tab.swept and (marks := self._tab.marks()):
            values = self._tab.swept.values[self.active]
            place = values.index(marks.current[self.active]) + way
            if 0 <= place < len(values):
                self._set(values[place])

    def _set(self, value: int) -> None:
        key = self.bench.engine.budgets[self.active].key
        self.bench.set(self.bench.settings.with_values({key: value}))


class TuneTab(PagedTab):
    PAGES = (N_("Presets"), N_("Other options"), N_("Engines"), N_("A against B"))

    def __init__(self) -> None:
        super().__init__()
        self.swept: Sweep | None = None
        self._advice: Recommendation | None = None
        self._swept_for: object = None
        self._goal = Goal()
        self._is_advice_wanted = False
        self._curves = Curves(self)
        self._reason = Note(self._draw_reason)

    def above(self) -> Sequence[Widget]:
        return self._curves, self._reason

    def hints(self) -> list[Hint]:
        on_curves = [("left right", _("move")), ("up down", _("other curve"))]
        return [
            ("recommended", _("take the recommendation")),
            ("apply", _("apply")),
            *(on_curves if self._curves.has_focus else [("open", _("take the row"))]),
            ("previous_page next_page", _("page")),
            ("next_pane", _("table") if self._curves.has_focus else _("curves")),
            ("limit", _("limit")),
            ("pin", _("pin A")),
        ]

    def take_focus(self, other: bool = False) -> None:
        self.screen.set_focus(self.sheet if other and self._curves.has_focus else self._curves)

    def dial(self) -> BudgetOption:
        return self.bench.engine.budgets[self._curves.active]

    def marks(self) -> tune.Marks | None:
        """None until there is a sweep that holds the current settings' pair."""
        swept, settings = self.swept, self.bench.settings
        if not (swept and self._advice) or swept.configured.settings.engine != settings.engine:
            return None
        if pair_of(settings) not in swept.points:
            return None
        return tune.Marks(self._advice.point.pair, swept.configured.pair, pair_of(settings))

    def sync(self) -> None:
        bench = self.bench
        settings, configured, scope = bench.settings, bench.configured, bench.scope
        # One sweep serves every pair of values that it holds.
        wanted = bench.workspace, scope, with_pair(settings, (1, 1))
        is_outside = self.swept and pair_of(settings) not in self.swept.points
        if wanted != self._swept_for or is_outside:
            self._swept_for, self.swept = wanted, None

            def work(progress: Progress) -> Sweep:
                return tuning.sweep(bench.auditor(), settings, configured, scope, (), progress)

            self.slimtui.jobs.start("sweep", work, self._take_sweep)
        self._curves.redraw()
        self._reason.redraw()
        super().sync()

    def inputs(self) -> object:
        return super().inputs(), self.bench.pinned, self._advice, self.swept is None

    def builder(self) -> Builder:
        bench, swept, marks = self.bench, self.swept, self.marks()
        settings, pinned, scope, config = bench.settings, bench.pinned, bench.scope, bench.config
        pin_key = " ".join(map(key_label, self.slimtui.keys["pin"]))

        def presets(progress: Progress) -> Sequence[SheetPart]:
            if not (swept and marks):
                return []
            pairs = dict.fromkeys([*bench.engine.presets, *marks])
            return [tune.points_table("", [swept.points[pair] for pair in pairs], marks)]

        def options(progress: Progress) -> Sequence[SheetPart]:
            trials = list(tuning.trials(bench.auditor(), settings, scope, progress))
            current = tuning.measure(bench.auditor(), settings, scope, progress)
            none = _("This engine has no other option that changes its output.")
            return [tune.trials_table(trials, current.totals) if trials else none]

        def engines(progress: Progress) -> Sequence[SheetPart]:
            points = tuning.compare_engines(bench.auditor(), settings, config, scope, progress)
            return [tune.settings_table("", points)]

        def against(progress: Progress) -> Sequence[SheetPart]:
            if pinned is None:
                return [
                    _("{key} pins the settings as A; then change them to get B.").format(
                        key=pin_key
                    )
                ]
            both = [tuning.measure(bench.auditor(), s, scope, progress) for s in (pinned, settings)]
            pairs = tuning.differing_results(bench.auditor(), pinned, settings, scope, progress)
            return [tune.settings_table("", both, "AB"), tune.differences_table(pairs)]

        return (presets, options, engines, against)[self.page]

    def open_row(self, row: Any) -> object:
        if isinstance(row, tune.Difference):
            return self.slimtui.main.inspect(Selection(call_name(row.a.result), [row.a.result]))
        point: Point = row.point if isinstance(row, Trial) else row
        self.bench.set(point.settings)
        return None

    def do_recommended(self) -> None:
        # Pressed during the sweep, the key takes effect when that ends.
        self._is_advice_wanted = not (self._advice and self.marks())
        if self._advice and not self._is_advice_wanted:
            self.bench.set(self._advice.point.settings)

    def do_limit(self) -> object:
        def accept(text: str) -> None:
            if text.endswith("%"):
                self._goal = self._goal._replace(target=tuning.parse_target(text))
            else:
                self._goal = Goal(tuning.parse_limit(text or "0"))
            if self.swept:
                self._take_sweep(self.swept)

        help = _("A number of blind edits to allow, such as 2, or a saving to reach, such as 50%.")
        return self.slimtui.ask(_("The recommendation's limit"), accept, help=help)

    def _take_sweep(self, swept: Sweep) -> None:
        self.swept, self._advice = swept, tuning.recommend(swept, self._goal)
        self.sync()
        if self._is_advice_wanted:
            self.do_recommended()

    def _draw_reason(self, width: int) -> list[Line]:
        if not (self.swept and self._advice):
            return [[]]
        lines = paragraph(
            f"★ {tune.reason(self._advice, self.swept, self._goal)}", width - 2, "good"
        )
        for caveat in tune.caveats(self.swept):
            lines += paragraph(caveat, width - 2, "warning")
        gap: list[Line] = [] if self.is_cramped else [[]]
        return [*gap, *([(" ", ""), *line] for line in lines), *gap]


TAB = TuneTab
