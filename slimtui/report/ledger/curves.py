"""Each lever's saving against its harm, over the values worth trying."""

from dataclasses import replace
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

from slimtui.bill.money import Bill
from slimtui.i18n import _
from slimtui.ledger.advice import HomeAdvice
from slimtui.levers import Choice, Estimate, Lever
from slimtui.report.ledger.advice import estimate_json, saving_columns
from slimtui.report.table import Column, Table
from slimtui.report.tune import MARKS
from slimtui.report.words import count, percent

_BRIEF_POINTS = 6


class Point(NamedTuple):
    choice: Choice
    estimate: Estimate


class Curve(NamedTuple):
    lever: Lever[Any]
    points: list[Point]
    marked: tuple[Choice | None, ...]
    """In the order of `MARKS`."""
    by_default: Estimate | None


def curves(home: HomeAdvice) -> list[Curve]:
    """Of each lever that has options of its own."""
    found, simulator = [], home.simulator
    for lever in (each for each in home.levers if each.options):
        advised = next((each.choice for each in home.advised if each.lever is lever), None)
        in_force, current = lever.in_force(home.workspace.config), lever.part_of(home.current)
        marked = advised, in_force, None if current == in_force else current
        tried = lever.trials()
        tried += [
            each for n, each in enumerate(marked) if each and each not in (*tried, *marked[:n])
        ]
        if all(isinstance(value, int) for each in tried for value in each.values.values()):
            tried.sort(key=lambda each: list(each.values.values()))
        if points := [Point(each, simulator.estimate(each)) for each in tried]:
            found.append(Curve(lever, points, marked, simulator.by_default(lever)))
    simulator.save()
    return found


def curve_table(curve: Curve, bill: Bill, is_full: bool) -> Table[Point]:
    """Unless `is_full`, a long one has only some of its points, and those that are marked."""
    lever, points = curve.lever, curve.points
    if not is_full:
        # Past the sessions' sizes, a threshold changes nothing.
        points = [p for p in points if p.estimate.saved or p.choice in curve.marked]
    every = 1 if is_full else ceil(len(points) / _BRIEF_POINTS)
    shown = [p for n, p in enumerate(points) if n % every == 0 or p.choice in curve.marked]
    marks = [(mark, choice) for mark, choice in zip(MARKS, curve.marked, strict=True) if choice]

    def name(point: Point) -> str:
        signs = "".join(sign for (sign, _name), choice in marks if choice == point.choice)
        values = (each.partition("=")[2] for each in lever.assignments(point.choice))
        return f"{' '.join(values)} {signs}".rstrip()

    def harm(key: str) -> Column[Point]:
        return Column(_(lever.harms[key]), lambda point: point.estimate.harm.get(key, 0), count)

    money, share = saving_columns(attrgetter("estimate"), bill)
    columns: list[Column[Point]] = [
        Column(
            " ".join(option.key for option in lever.options),
            name,
            stretch=True,
            tone=lambda point: "accent" * (point.choice == curve.marked[0]),
        ),
        replace(money, optional=True),
        share,
        *map(harm, lever.harms),
    ]
    notes = ["  ".join(f"{sign} {_(name)}" for (sign, name), _choice in marks)]
    if curve.by_default:
        words = _("With nothing set, today's agent would save {share}.")
        notes.append(words.format(share=percent(curve.by_default.share)))
    notes += [_(lever.caveat)] if lever.caveat else []
    return Table(_(lever.title), columns, shown, "\n".join(filter(None, notes)))


def curve_json(curve: Curve) -> list[dict[str, Any]]:
    lever, advised = curve.lever, curve.marked[0]
    return [
        {"settings": dict(lever.changes(choice)), "hides": lever.hides(estimate)}
        | estimate_json(estimate)
        | {"recommended": choice == advised}
        for choice, estimate in curve.points
    ]
