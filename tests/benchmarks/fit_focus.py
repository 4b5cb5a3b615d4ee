"""Fit the weights with which focus ranks a command's output. Needs numpy.

    python -m tests.benchmarks.fit_focus            # cross-validate by project
    python -m tests.benchmarks.fit_focus --held-out # score the projects that are set aside
    python -m tests.benchmarks.fit_focus --write    # fit to all, and rewrite rankings/weights.py

The fit climbs a smoothed form of the figure that matters: the share of a log's marked lines that
score above the point at which the budget runs out.

The failure rules know these logs' words better than they will know a new project's. So each log
is also fitted and scored *blind*, with the rules switched off on and around its marked lines.
"""

import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from unittest import mock

import numpy as np

from slimtui.engines.focus.rankings import choose_ranking, output, weights
from slimtui.engines.focus.rankings.failure_order import order_failures
from slimtui.engines.focus.rankings.ranking import Ranking
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.text.failures import FailureList, find_failures
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.measure import tokens
from tests.benchmarks import evidence

FOLDS = 3
EPOCHS = 10
BATCH = 8
STEP = 0.04
PULL_TO_START = 0.002
SMALL_SET_WEIGHT = 3
BLIND_WEIGHT = 1.0
# Where the fit starts, and what it falls back on for a sign that these logs seldom show.
START_MARKS = {
    "failing command": (4.0, 1.0, 0.0),
    "job": (5.0, 0.0, 0.0),
    "failure": (1.0, 2.0, 1.5),
    "failure of that command": (0.0, 1.0, 1.0),
    "first report of that command": (1.0, 0.3, 0.3),
    "trace": (2.0, 1.0, 1.0),
    "alarm": (0.7, 1.0, 0.5),
    "comparison": (0.7, 1.0, 0.5),
    "trouble": (0.7, 0.5, 0.3),
    "location": (0.7, 0.7, 0.3),
    "totals": (0.7, 0.1, 0.1),
    "working": (-1.0, 0.0, 0.0),
}
START_MEASURES = {
    "base": -2.5,
    "before the first step": -2.5,
    "first failed step": 0.0,
    "before a step": -2.0,
    "later failed step": -0.5,
    "after the last step": -2.0,
    "distance from the step's end": -0.5,
    "length": -0.7,
    "common form": -0.3,
    "indented": 0.5,
    "blank": 0.0,
    "said again later": -1.5,
}
HEADER = '''"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
'''


class Log:
    """One labelled log as arrays."""

    def __init__(self, name, case, is_blind):
        self.set, self.case, self.project = name, case, case["group"].lower()
        self.is_blind = is_blind
        block = TextBlock(case["text"], is_read=False)
        finder = LineFinder(block.content_lines())
        self.size = len(finder.lines)
        found = self.find_failures(finder)
        signs = choose_ranking.read_signs(Ranking(self.size), finder, "text", found, block)
        self.marks = {name: list(lines) for name, lines in signs.marks()}
        units = [dict.fromkeys(START_MEASURES, 0.0) | {each: 1.0} for each in START_MEASURES]
        self.measures = np.array([signs.place_points(unit) for unit in units], "f")
        self.measures += [signs.form_points(unit) for unit in units]
        self.costs = np.array([tokens(block.tidied(line)[0]) + 1 for line in range(self.size)])
        self.floors, self.ceilings = (
            self._ordered(signs.failures, score) for score in (-99.0, 99.0)
        )
        wanted = Counter(evidence.marked_lines(case))
        copies = defaultdict(list)
        for line, text in enumerate(map(evidence.shown, block.lines[: self.size])):
            if text in wanted:
                copies[text].append(line)
        self.copies = list(map(np.array, copies.values()))
        self.worth = np.array([wanted[text] for text in copies]) / wanted.total()

    def find_failures(self, finder):
        found = find_failures(finder)
        if not self.is_blind or len(finder.lines) != self.size:
            return found
        near = {line + step for line in self.case["evidence_lines"] for step in range(-5, 6)}
        known = FailureList()
        for kind, head, stop in found:
            if head not in near or kind == "exit":
                known.append(kind, head, stop)
        return known

    def _ordered(self, failures, score):
        """The bounds that the ordering of failures puts on any score."""
        ranking = Ranking(self.size)
        ranking.start_with_one("", [score] * self.size)
        order_failures(ranking, failures)
        return np.array(ranking.scores)

    def index_marks(self, names):
        pairs = [(line, k) for k, name in enumerate(names) for line in self.marks.get(name, ())]
        self.marked, self.mark = np.array(pairs, int).reshape(-1, 2).T


def spread(pulls):
    """As the engine spreads pulls forward: each line's source, and the share that reaches it."""
    places = np.arange(len(pulls))
    heights = np.log(np.maximum(pulls, 1e-30)) - places * np.log(output.FADE)
    sources = np.maximum.accumulate(np.where(heights >= np.maximum.accumulate(heights), places, 0))
    return sources, output.FADE ** (places - sources) * (pulls[sources] > 0)


def sigmoid(values):
    return 1 / (1 + np.exp(-np.clip(values, -30, 30)))


def score_gradient(log, scores, budget):
    """How the smoothed share of marked lines within `budget` moves with each line's score."""
    costs = np.minimum(log.costs, budget / 4)
    if costs.sum() < 1.1 * budget:
        return np.zeros(log.size)
    order = np.argsort(-scores)
    cut = scores[order[np.searchsorted(np.cumsum(costs[order]), budget)]]
    for _ in range(4):
        kept = sigmoid(2 * (scores - cut))
        spent, marginal = costs @ kept, costs * kept * (1 - kept)
        cut += np.clip(np.log(spent / budget) * spent / (2 * marginal.sum() + 1e-9), -1, 1)
    best = [lines[scores[lines].argmax()] for lines in log.copies]
    survival = sigmoid(scores[best] - cut)
    gains = log.worth * (1 - survival) * np.sqrt(survival)
    gradient = -marginal / (marginal.sum() + 1e-9) * gains.sum()
    gradient[best] += gains
    return gradient


def weight_gradient(log, flat, budget):
    marks, measures = unflatten(flat)
    own, ahead, behind = (np.bincount(log.marked, w[log.mark], log.size) for w in marks.T)
    (early, early_share), (late, late_share) = spread(ahead), spread(behind[::-1])
    late, late_share = log.size - 1 - late[::-1], late_share[::-1]
    free = own + ahead[early] * early_share + behind[late] * late_share + measures @ log.measures
    scores = np.clip(free, log.floors, log.ceilings)
    gradient = score_gradient(log, scores, budget) * np.where(scores == free, 1, 0.15)
    by_line = (
        gradient,
        np.bincount(early, gradient * early_share, log.size),
        np.bincount(late, gradient * late_share, log.size),
    )
    by_mark = np.array([np.bincount(log.mark, g[log.marked], len(marks)) for g in by_line]).T
    scale = 1 if log.set == "logchunks" else SMALL_SET_WEIGHT
    scale *= BLIND_WEIGHT if log.is_blind else 1
    return scale * np.append(by_mark, log.measures @ gradient)


def unflatten(flat):
    return flat[: -len(START_MEASURES)].reshape(-1, 3), flat[-len(START_MEASURES) :]


def fit(logs, names):
    """Adam, averaged over the later half of its steps."""
    marks = [START_MARKS.get(name, (0.0, 0.1, 0.1)) for name in names]
    start = np.append(marks, list(START_MEASURES.values()))
    random = np.random.default_rng(0)
    flat, drift, spread_squared, path = start, 0.0, 0.0, []
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(logs)), len(logs) // BATCH):
            budgets = random.choice([*evidence.BUDGETS, max(evidence.BUDGETS)], len(batch))
            slopes = [
                weight_gradient(logs[i], flat, b) for i, b in zip(batch, budgets, strict=True)
            ]
            slope = np.mean(slopes, axis=0) - PULL_TO_START * (flat - start)
            drift = 0.9 * drift + 0.1 * slope
            spread_squared = 0.99 * spread_squared + 0.01 * slope**2
            scale = np.sqrt(spread_squared / (1 - 0.99 ** (len(path) + 1))) + 3e-3
            flat = flat + STEP * drift / scale
            path.append(flat)
    marks, measures = unflatten(np.mean(path[len(path) // 2 :], axis=0).round(2))
    weights.MARKS = dict(zip(names, map(tuple, marks.tolist()), strict=True))
    weights.MEASURES = dict(zip(START_MEASURES, measures.tolist(), strict=True))


def recalls(log):
    """From the real engine, under the weights fitted last."""
    with mock.patch.object(choose_ranking, "find_failures", log.find_failures):
        texts = evidence.outputs("focus", log.case["text"])
    return [evidence.recall(log.case, text) for text in texts]


def report(title, rows):
    for name in evidence.SETS:
        for is_blind in (False, True):
            chosen = [
                row for log, row in rows.items() if (log.set, log.is_blind) == (name, is_blind)
            ]
            columns = zip(evidence.BUDGETS, zip(*chosen, strict=True), strict=True)
            figures = [f"{budget}: {mean(column):.3f}" for budget, column in columns]
            print(
                f"{title:16} {name:10} {len(chosen):4} {'blind' * is_blind:5}", *figures, sep="  "
            )


def is_held_out(project):
    """A quarter or so of the projects. Whoever changes a rule should not look at their logs."""
    return zlib.crc32(project.encode()) % 3 == 0


def write_weights():
    tables = [
        f"{name} = {{\n" + "".join(f'    "{key}": {table[key]},\n' for key in table) + "}\n"
        for name, table in (("MARKS", weights.MARKS), ("MEASURES", weights.MEASURES))
    ]
    Path(weights.__file__).write_text(HEADER + "".join(tables), encoding="utf-8", newline="\n")


def main():
    cases = [(name, case) for name in evidence.SETS for case in evidence.labelled_logs(name)]
    logs = [Log(name, case, is_blind) for name, case in cases for is_blind in (False, True)]
    names = sorted({name for log in logs for name in log.marks})
    for log in logs:
        log.index_marks(names)
    seen = [log for log in logs if not is_held_out(log.project)]
    if "--write" in sys.argv:
        fit(logs, names)
        write_weights()
    elif "--held-out" in sys.argv:
        fit(seen, names)
        report("held out", {log: recalls(log) for log in logs if is_held_out(log.project)})
    else:
        projects = sorted({log.project for log in seen})
        rows = {}
        for fold in range(FOLDS):
            unseen = set(projects[fold::FOLDS])
            fit([log for log in seen if log.project not in unseen], names)
            rows |= {log: recalls(log) for log in seen if log.project in unseen}
        report("cross-validated", rows)


if __name__ == "__main__":
    main()
