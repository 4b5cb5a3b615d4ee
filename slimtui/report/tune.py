"""The tuner's tables, and its recommendation in a sentence."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from slimtui.engines import get_engine
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.figures import Prediction, Totals
from slimtui.ledger.tuning import Goal, Pair, Point, Recommendation, Sweep, Trial, pair_of
from slimtui.report.findings import call_name
from slimtui.report.heading import setting_words
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent, signed

Row = TypeVar("Row")
FEWEST_RESULTS = 10
FEWEST_EDITS = 5
MARKS = (("★", N_("recommended")), ("◆", N_("configured")), ("▲", N_("current")))


class Marks(NamedTuple):
    """The pairs that tables and curves point out, in the order of `MARKS`."""

    recommended: Pair
    configured: Pair
    current: Pair


class Difference(NamedTuple):
    a: Prediction
    b: Prediction


def pair_name(pair: Pair) -> str:
    return f"{pair[0]}/{pair[1]}"


def settings_name(settings: Settings, other: Settings) -> str:
    """Its engine and budgets, with whatever else sets it apart from `other`."""
    budgets = [dial.key for dial in get_engine(settings.engine).budgets]
    changes = settings.changes(other if other.engine == settings.engine else None)
    others = setting_words(settings, (key for key in changes if key not in budgets))
    return " ".join([settings.engine, pair_name(pair_of(settings)), *others])


def reason(advice: Recommendation, swept: Sweep, goal: Goal) -> str:
    if goal.target is None:
        opening = (
            _("{pair} saves the most with {blind_limit} and no added findings.")
            if advice.met
            else _("No pair has {blind_limit} and no added findings; {pair} comes nearest.")
        )
    else:
        opening = (
            _("{pair} saves {target} of sent tokens with the fewest findings.")
            if advice.met
            else _("No pair saves {target} of sent tokens; {pair} comes nearest.")
        )
    figures = _(
        "It saves {saving} by sends, with {blind} of {edits} edits blind and {other} other "
        "findings; the configured {was_pair} saves {was_saving}, with {was_blind} and {was_other}."
    )
    limit = _("at most {count} blind edits") if goal.max_blind_edits else _("no blind edit")
    now, was = advice.point.totals, swept.configured.totals
    return f"{opening} {figures}".format(
        pair=pair_name(advice.point.pair),
        blind_limit=limit.format(count=goal.max_blind_edits),
        target=percent(goal.target),
        saving=percent(now.sent_saving),
        blind=now.blindEdits,
        edits=now.edits,
        other=now.otherFindings,
        was_pair=pair_name(swept.configured.pair),
        was_saving=percent(was.sent_saving),
        was_blind=was.blindEdits,
        was_other=was.otherFindings,
    )


def caveats(swept: Sweep) -> list[str]:
    """Where the store is too small for the recommendation to mean much."""
    engine = get_engine(swept.configured.settings.engine)
    totals = swept.points.get(engine.presets[-1], swept.configured).totals
    warnings = []
    if totals.resultsBounded < FEWEST_RESULTS:
        warning = _("Too few large results to tell: usual settings slim only {count}.")
        warnings.append(warning.format(count=totals.resultsBounded))
    if totals.edits < FEWEST_EDITS:
        warning = _("Too few edits to tell how tight reads can be: only {count} followed a read.")
        warnings.append(warning.format(count=totals.edits))
    return warnings


def points_table(title: str, points: Sequence[Point], marks: Marks) -> Table[Point]:
    def marked(point: Point) -> str:
        return " ".join(
            f"{sign} {_(name)}"
            for (sign, name), pair in zip(MARKS, marks, strict=True)
            if pair == point.pair
        )

    budgets = get_engine(points[0].settings.engine).budgets
    columns: list[Column[Point]] = [
        Column("/".join(_(dial.label) for dial in budgets), lambda point: pair_name(point.pair)),
        *_outcome_columns(lambda point: point.totals),
        Column("", marked, stretch=True, tone=lambda _point: "accent"),
    ]
    return Table(title, columns, points)


def trials_table(trials: Sequence[Trial], current: Totals) -> Table[Trial]:
    def change(title: str, figure: str, more_is: str, less_is: str) -> Column[Trial]:
        def value(trial: Trial) -> Any:
            return getattr(trial.point.totals, figure) - getattr(current, figure)

        def tone(trial: Trial) -> str:
            return more_is if value(trial) > 0 else less_is if value(trial) else "muted"

        show = (lambda share: f"{share:+.1%}") if figure.endswith("saving") else signed
        return Column(title, value, show, tone=tone)

    columns: list[Column[Trial]] = [
        Column(_("option"), lambda trial: f"{trial.key}={spell(trial.value)}", stretch=True),
        change(_("first entry"), "saving", "good", "warning"),
        change(_("by sends"), "sent_saving", "good", "warning"),
        change(_("blind edits"), "blindEdits", "bad", "good"),
        change(_("other findings"), "otherFindings", "bad", "good"),
    ]
    note = _("Each option is changed alone; the figures are differences from the current settings.")
    return Table(_("What each other option would change"), columns, trials, note)


def settings_table(title: str, points: Sequence[Point], labels: str = "") -> Table[Point]:
    """Whole settings against each other: the engines, or A and B."""

    def name(point: Point) -> str:
        place = next(index for index, each in enumerate(points) if each is point)
        described = settings_name(point.settings, points[place - 1].settings)
        return f"{labels[place]}: {described}" if labels else described

    columns: list[Column[Point]] = [
        Column(_("settings"), name, stretch=True),
        *_outcome_columns(lambda point: point.totals),
        Column(_("over budget"), lambda p: p.totals.budgetExceededResults, count, optional=True),
    ]
    return Table(title, columns, points)


def differences_table(pairs: Sequence[tuple[Prediction, Prediction]]) -> Table[Difference]:
    columns: list[Column[Difference]] = [
        Column(_("result"), lambda row: call_name(row.a.result), stretch=True),
        Column(_("tokens"), lambda row: row.a.tokens_in, count, optional=True),
        Column("A", lambda row: row.a.tokens_out, count),
        Column("B", lambda row: row.b.tokens_out, count),
        Column(_("by sends"), lambda row: (row.a.saved - row.b.saved) * row.a.sends, signed),
        Column(_("findings"), lambda row: f"{len(row.a.findings)} → {len(row.b.findings)}", str),
    ]
    return Table(
        _("Results that A and B treat differently"), columns, [Difference(*p) for p in pairs]
    )


def point_json(point: Point) -> dict[str, Any]:
    budgets = get_engine(point.settings.engine).budgets
    return {dial.key: point.settings[dial.key] for dial in budgets} | point.totals.as_json()


def _outcome_columns(totals: Callable[[Row], Totals]) -> list[Column[Row]]:
    return [
        Column(_("slimmed"), lambda row: totals(row).resultsBounded, count, optional=True),
        Column(_("first entry"), lambda row: totals(row).saving, percent),
        Column(
            _("by sends"), lambda row: totals(row).sent_saving, percent, tone=lambda _row: "good"
        ),
        Column(_("tokens sent"), lambda row: totals(row).sentTokensOut, count, optional=True),
        Column(
            _("blind edits"),
            lambda row: totals(row).blindEdits,
            count,
            tone=lambda row: "bad" if totals(row).blindEdits else "",
        ),
        Column(_("other findings"), lambda row: totals(row).otherFindings, count),
    ]
