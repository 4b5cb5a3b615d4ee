"""The tuner's tables, and its recommendation in a sentence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slimtui.bill.money import Bill
from slimtui.engines import get_engine
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.figures import Totals
from slimtui.ledger.tuning import (
    Difference,
    Goal,
    Pair,
    Point,
    Recommendation,
    Sweep,
    Trial,
    pair_of,
)
from slimtui.report.findings import call_name, predicted_counts
from slimtui.report.heading import setting_words
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent, signed, small_percent

FEWEST_RESULTS = 10
FEWEST_EDITS = 5
MARKS = (("★", N_("recommended")), ("◆", N_("configured")), ("▲", N_("current")))

LEGEND = N_(
    "Net: after one more request for each blind edit or value used later. "
    "Hidden: of the tool results' text. A budget of 0 is no limit."
)


class Marks(NamedTuple):
    """The pairs that tables and curves point out, in the order of `MARKS`."""

    recommended: Pair
    configured: Pair
    current: Pair


def pair_name(pair: Pair) -> str:
    return "{}/{}".format(*pair) if any(pair) else _("no budget")


def _engine_and_pair(settings: Settings) -> str:
    pair = pair_of(settings)
    return f"{settings.engine} {pair_name(pair)}" if any(pair) else settings.engine


def settings_name(settings: Settings, other: Settings) -> str:
    """Its engine and budgets, with whatever else sets it apart from `other`."""
    budgets = [budget.key for budget in get_engine(settings.engine).budgets]
    changes = settings.changes(other if other.engine == settings.engine else None)
    others = setting_words(settings, (key for key in changes if key not in budgets))
    return " ".join([_engine_and_pair(settings), *others])


def reason(advice: Recommendation, swept: Sweep, goal: Goal, bill: Bill | None = None) -> str:
    """The recommendation in a few sentences. With `bill`, they give money too."""
    sentences, (settings, totals) = reason_sentences(advice, swept, goal, bill), swept.configured
    if advice.point.settings != settings:
        words = _("The configured {pair} {effect}.")
        sentences.append(
            words.format(pair=_engine_and_pair(settings), effect=_effect(totals, bill))
        )
    return " ".join(sentences)


def reason_sentences(
    advice: Recommendation, swept: Sweep, goal: Goal, bill: Bill | None = None
) -> list[str]:
    """The same without the configured settings, for a screen that has them in a table."""
    point, configured = advice.point, swept.configured
    sentences = []
    if better := advice.better_engine:
        words = _("{other} beats every budget of {engine}: it {effect}.")
        names = {"other": better.settings.engine, "engine": point.settings.engine}
        sentences.append(words.format(**names, effect=_effect(better.totals, bill)))
    if goal.target is None and point == configured and not point.totals.hiddenTokens:
        opening = _("Keep {pair}: no budget saves much more without added findings.")
    elif goal.target is None:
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
    limit = _("at most {count} blind edits") if goal.max_blind_edits else _("no blind edit")
    sentences.append(
        opening.format(
            pair=_engine_and_pair(point.settings),
            blind_limit=limit.format(count=goal.max_blind_edits),
            target=percent(goal.target),
        )
    )
    sentences.append(_("It {effect}.").format(effect=_effect(point.totals, bill)))
    return sentences


def saving_and_hiding(totals: Totals, bill: Bill | None = None) -> str:
    """The end of a sentence about some settings."""
    if totals.bill_share is None:
        saving = _("{share} of the results' tokens").format(share=percent(totals.sent_saving))
    else:
        saving = _("{share} of the bill").format(share=percent(totals.bill_share))
        saving += f" ({bill.money(totals.money_saved)})" if bill else ""
    if not (totals.hiddenTokens or totals.staleReferences):
        return _("would save {saving} and hide nothing").format(saving=saving)
    if not totals.hiddenTokens:
        return _("would save {saving} and cut no line").format(saving=saving)
    return _("would save {saving} and hide {share} of the results' text").format(
        saving=saving, share=small_percent(totals.hidden_share)
    )


def _effect(totals: Totals, bill: Bill | None) -> str:
    found = predicted_counts(totals)
    words = _("{effect} (findings: {findings})") if found else "{effect}"
    return words.format(effect=saving_and_hiding(totals, bill), findings=found)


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


def points_table(
    title: str, points: Sequence[Point], marks: Marks, bill: Bill | None = None
) -> Table[Point]:
    # Settings that are in force are current too, which needs no second mark.
    pairs = (*marks[:2], None if marks.current == marks.configured else marks.current)
    shown = [(mark, pair) for mark, pair in zip(MARKS, pairs, strict=True) if pair]

    def name(point: Point) -> str:
        signs = "".join(sign for (sign, _name), pair in shown if pair == point.pair)
        return f"{pair_name(point.pair)} {signs}".rstrip()

    budgets = get_engine(points[0].settings.engine).budgets
    columns: list[Column[Point]] = [
        Column(
            "/".join(_(budget.label) for budget in budgets),
            name,
            tone=lambda point: "accent" * (point.pair == marks.recommended),
        ),
        *_outcome_columns(bill),
    ]
    listed = {point.pair for point in points}
    legend = (f"{sign} {_(name)}" for (sign, name), pair in shown if pair in listed)
    return Table(title, columns, points, "  ".join(legend))


def trials_table(trials: Sequence[Trial], current: Totals) -> Table[Trial]:
    def change(title: str, figure: str, more_is: str, less_is: str) -> Column[Trial]:
        def value(trial: Trial) -> Any:
            return (getattr(trial.point.totals, figure) or 0) - (getattr(current, figure) or 0)

        def tone(trial: Trial) -> str:
            return more_is if value(trial) > 0 else less_is if value(trial) else "muted"

        show = (lambda share: f"{share:+.2%}") if figure.endswith(("saving", "share")) else signed
        return Column(title, value, show, tone=tone)

    columns: list[Column[Trial]] = [
        Column(_("option"), lambda trial: f"{trial.key}={spell(trial.value)}", stretch=True),
        change(_("bill saved"), "bill_share", "good", "warning"),
        change(_("tokens saved"), "sent_saving", "good", "warning"),
        change(_("hidden"), "hidden_share", "bad", "good"),
        change(_("blind edits"), "blindEdits", "bad", "good"),
        change(_("other findings"), "otherFindings", "bad", "good"),
    ]
    note = _("Each option is changed alone; the figures are differences from the current settings.")
    return Table(_("What each other option would change"), columns, trials, note)


def settings_table(
    title: str, points: Sequence[Point], labels: str = "", bill: Bill | None = None
) -> Table[Point]:
    """Whole settings against each other: the engines, or A and B."""

    def name(point: Point) -> str:
        position = next(index for index, each in enumerate(points) if each is point)
        described = settings_name(point.settings, points[position - 1].settings)
        return f"{labels[position]}: {described}" if labels else described

    columns: list[Column[Point]] = [
        Column(_("settings"), name, stretch=True),
        *_outcome_columns(bill),
    ]
    return Table(title, columns, points)


def differences_table(differences: Sequence[Difference]) -> Table[Difference]:
    columns: list[Column[Difference]] = [
        Column(_("result"), lambda row: call_name(row.a.result), stretch=True),
        Column(_("tokens"), lambda row: row.a.tokens_in, count, optional=True),
        Column("A", lambda row: row.a.tokens_out, count),
        Column("B", lambda row: row.b.tokens_out, count),
        Column(_("more sent with B"), lambda r: (r.a.saved - r.b.saved) * r.a.sends, signed),
        Column(_("findings"), lambda row: f"{len(row.a.findings)} → {len(row.b.findings)}", str),
    ]
    return Table(_("Results that A and B treat differently"), columns, differences)


def point_json(point: Point) -> dict[str, Any]:
    budgets = get_engine(point.settings.engine).budgets
    return {b.key: point.settings[b.key] for b in budgets} | point.totals.as_json()


def _outcome_columns(bill: Bill | None) -> list[Column[Point]]:
    def harm(point: Point) -> str:
        return "bad" if point.totals.blindEdits else ""

    money: list[Column[Point]] = []
    if bill:
        money = [Column(_("money"), lambda p: p.totals.money_saved, bill.money, optional=True)]
    return [
        Column(_("bill saved"), lambda p: p.totals.bill_share, percent, tone=lambda _p: "good"),
        Column(_("net"), lambda p: p.totals.bill_share_net, percent),
        *money,
        Column(_("hidden"), lambda p: p.totals.hidden_share, small_percent),
        Column(_("blind edits"), lambda p: p.totals.blindEdits, count, tone=harm),
        Column(_("other findings"), lambda p: p.totals.otherFindings, count),
        Column(_("tokens saved"), lambda p: p.totals.sent_saving, percent, optional=True),
    ]
