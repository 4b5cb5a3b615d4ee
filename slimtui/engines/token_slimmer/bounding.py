"""Choosing lines within a budget. The work grows with what is kept, not with the text."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from itertools import accumulate, compress, count
from math import floor, isqrt
from operator import not_
from typing import NamedTuple

from slimtui.engines.token_slimmer.body import Body, MarkedText
from slimtui.engines.token_slimmer.lines import Lines
from slimtui.engines.token_slimmer.scoring import BLANK

_GIVE_BACK_ROUNDS = 8
_MARKER_COST = 6
_CHEAPEST_LINE = 2


class Choice(NamedTuple):
    """The lines chosen besides the protected ones."""

    opening: Collection[int] = ()
    closing: Collection[int] = ()
    by_score: Collection[int] = ()
    given_back: Collection[int] = ()

    def lines(self) -> set[int]:
        return {*self.opening, *self.closing, *self.by_score}


class BoundedBody(NamedTuple):
    """What became of one block."""

    body: Body
    marked: MarkedText | None = None
    """None if all lines stay."""
    exceeded: bool = False
    guard_line: int | None = None


class Ranking:
    """The unprotected lines that are not blank, best first, numbered through all blocks."""

    def __init__(self, blocks: Sequence[tuple[Lines, Sequence[int]]]) -> None:
        self.offsets = list(accumulate((len(lines) for lines, _scores in blocks), initial=0))
        self.scores = [scores for _lines, scores in blocks]
        scores: list[int] = []
        costs: list[int] = []
        for lines, block_scores in blocks:
            offset = len(scores)
            scores += block_scores
            costs += lines.costs
            for line in lines.protected:
                scores[offset + line] = BLANK
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        del order[len(scores) - scores.count(BLANK) :]
        ranked_costs = [costs[line] for line in order]
        self._order, self._costs = array("I", order), array("I", ranked_costs)
        # Once little room is left, whole stretches are passed over by their cheapest line.
        self._step = step = max(64, isqrt(len(order)))
        self._cheapest = [min(ranked_costs[at : at + step]) for at in range(0, len(order), step)]

    def take(self, room: int, chosen: Container[int]) -> list[int]:
        """Each line in turn that is not yet chosen and still fits."""
        taken = []
        for at, cheapest in zip(count(0, self._step), self._cheapest):
            if cheapest <= room:
                stretch = slice(at, at + self._step)
                for line, cost in zip(self._order[stretch], self._costs[stretch], strict=True):
                    if cost <= room and line not in chosen:
                        taken.append(line)
                        room -= cost
        return taken


def bound_one(
    body: Body,
    ranking: Callable[[], Ranking],
    budget: int,
    head_ratio: float,
    guard: int,
    note: str | None,
) -> tuple[BoundedBody, Choice]:
    """Bound the only block of a result. Scoring is slow, so it is put off until it matters."""
    lines = body.lines
    if budget > 0 and lines.tokens <= budget:
        return BoundedBody(body), Choice()
    spent = lines.protected_cost
    shares = floor(budget * head_ratio * 0.45) - spent, floor(budget * head_ratio * 0.25)
    choice, room = _take_edges(lines, shares, budget - spent)
    edges = choice.lines()
    if spent or edges:
        for line in body.long_lines(guard):
            if line not in edges and lines.costs[line] > room:
                return BoundedBody(body, None, spent > budget, line), choice
    if room >= _CHEAPEST_LINE:
        choice = choice._replace(by_score=ranking().take(room, edges))

    outcome = _settle(body, choice, budget, guard, note)
    marked = outcome.marked
    if outcome.guard_line is not None:
        return outcome._replace(exceeded=spent > budget), choice
    if marked is None or outcome.exceeded:
        return outcome, choice
    exceeded = spent > budget
    if 0 < budget < marked.tokens:
        # Sorted so that the line to give back first comes last.
        by_score = sorted(choice.by_score, reverse=True)
        if by_score:
            by_score.sort(key=ranking().scores[0].__getitem__, reverse=True)
        given_back = []
        for _round in range(_GIVE_BACK_ROUNDS):
            excess = marked.tokens - budget
            if excess <= 0 or not by_score:
                break
            while excess > 0 and by_score:
                given_back.append(by_score.pop())
                excess -= lines.costs[given_back[-1]] + _MARKER_COST
            marked = body.write([*edges, *by_score], note)
        exceeded |= marked.tokens > budget and not by_score
        choice = choice._replace(by_score=by_score, given_back=given_back)
    return BoundedBody(body, marked, exceeded), choice


def bound_several(
    bodies: Sequence[Body],
    ranking: Callable[[], Ranking],
    pool: int,
    head_ratio: float,
    guard: int,
    notes: Sequence[str | None],
) -> list[tuple[BoundedBody, Choice]]:
    """Bound several blocks with one choice for all."""
    room = pool - sum(body.scored.protected_cost for body in bodies)
    share = floor(floor(room * head_ratio * 0.6) / len(bodies)) / 2
    choices = []
    for body in bodies:
        choice, room = _take_edges(body.scored, (share, share), room)
        choices.append(choice)
    if room >= _CHEAPEST_LINE:
        ranked = ranking()
        offsets = ranked.offsets
        edges = {offsets[at] + line for at, choice in enumerate(choices) for line in choice.lines()}
        by_score: list[list[int]] = [[] for _body in bodies]
        for line in ranked.take(room, edges):
            block = bisect_right(offsets, line) - 1
            by_score[block].append(line - offsets[block])
        choices = [choice._replace(by_score=by_score[at]) for at, choice in enumerate(choices)]
    return [
        (_settle(body, choice, 0, guard, note), choice)
        for body, choice, note in zip(bodies, choices, notes, strict=True)
    ]


def _take_edges(lines: Lines, shares: tuple[float, float], room: int) -> tuple[Choice, int]:
    """The opening and the closing lines, and the room that they leave."""
    if room <= 0:
        return Choice(), room
    unprotected = map(not_, lines.protection)
    opening, room = _take_run(lines, compress(count(), unprotected), shares[0], room)
    upwards = range(len(lines) - 1, opening[-1] if opening else -1, -1)
    unprotected = map(not_, reversed(lines.protection))
    closing, room = _take_run(lines, compress(upwards, unprotected), shares[1], room)
    return Choice(opening, closing), room


def _take_run(lines: Lines, order: Iterable[int], share: float, room: int) -> tuple[list[int], int]:
    costs = lines.costs
    taken = []
    spent = 0
    for line in order:
        if spent >= share or spent + costs[line] > room:
            break
        taken.append(line)
        spent += costs[line]
    return taken, room - spent


def _settle(body: Body, choice: Choice, budget: int, guard: int, note: str | None) -> BoundedBody:
    chosen = choice.lines()
    size = len(chosen) + len(body.scored.protected)
    if not size:
        return BoundedBody(body, body.write_nothing(budget, note), exceeded=True)
    if size >= len(body.lines):
        return BoundedBody(body)
    for line in body.long_lines(guard):
        if line not in chosen:
            return BoundedBody(body, guard_line=line)
    return BoundedBody(body, body.write(chosen, note))
