"""Whatever an agent does after `once`, its model keeps every line that it would have had."""

import random
import re
from collections import Counter

import pytest

from slimtui.agents import get_agent
from slimtui.engines.context import Context, Exchange
from slimtui.engines.host import Host, Prune, Spill
from slimtui.engines.once.inverse import rebuild
from slimtui.engines.text.measure import tokens
from slimtui.runtime import slim_result
from tests.engines.once.sessions import (
    NUMBERED,
    Session,
    dsh,
    grep,
    program,
    references_in,
    tabs,
)

DSH, CLAUDE = get_agent("dsh").host, get_agent("claude").host
LINES = program(120)


def test_a_result_that_the_agent_will_spill_is_left_whole():
    text = "\n".join([*program(700), *program(30, 1), *program(700, 2), *program(30, 1)])
    assert Session().call(text).changed
    assert Session(DSH).call(text).text == text


def test_a_result_that_slimming_saves_from_a_spill_is_slimmed():
    assert Session(DSH).call("waiting for the lock\n" * 5000).changed


@pytest.mark.parametrize(
    ("tool", "ending"),
    [
        ("glob", "\n\n(Showing 100 of 300 paths. Full sorted result stored at: /tmp/x)"),
        ("bash", "\n(Omitted 9000 bytes. Full formatted result stored at: /tmp/x. Read it.)"),
    ],
)
def test_a_result_that_the_agent_needs_back_is_left_whole(tool, ending):
    session, blocks = Session(), ["the same line\n" * 90 + ending]
    assert session.call(blocks, tool).changed
    origin, context = session.earlier[0].origin, Context(host=DSH)
    assert slim_result(blocks, origin, session.settings, context).slimmed.blocks == blocks


def test_nothing_refers_to_a_result_that_the_agent_may_prune():
    for count, is_referred_to in ((120, True), (600, False)):
        session, lines = Session(DSH), program(count)
        session.read(dsh(lines))
        assert bool(references_in(session.read(dsh(lines[50:90], 51)))) == is_referred_to


def test_nothing_refers_to_what_a_prune_has_left():
    session = Session()
    session.read(tabs(LINES))
    session.earlier = [Exchange(e.origin, e.call, e.blocks, True) for e in session.earlier]
    assert not references_in(session.read(tabs(LINES), arguments=2))


@pytest.mark.parametrize(("time", "is_referred_to"), [(3599, True), (3600, False), (None, False)])
def test_nothing_refers_across_a_pause_after_which_results_may_be_cleared(time, is_referred_to):
    session = Session(CLAUDE)
    session.read(tabs(LINES))
    session.time = time
    session.call("ok")
    assert bool(references_in(session.read(tabs(LINES)))) == is_referred_to


@pytest.mark.parametrize(("size", "is_referred_to"), [(400_000, True), (560_000, False)])
def test_what_a_compaction_will_keep_refers_to_nothing_earlier(size, is_referred_to):
    session = Session(DSH._replace(compacts_at=678_464))
    session.read(dsh(LINES))
    session.prompt_tokens = size
    assert bool(references_in(session.read(dsh(LINES)))) == is_referred_to


_HOST = Host(
    spill=Spill(6000, exempt_tools=("read",)),
    prune=Prune(over=5000, head=1500, tail=400),
    clears_after_seconds=3600,
    compaction_keeps=6000,
    compacts_at=55_000,
)
_PATHS = ["/w/api/config.py", "/w/web/config.py", "/w/api/cart.py"]


def _pruned(text):
    over, head, tail = _HOST.prune
    return f"{text[:head]}\n[pruned]\n{text[-tail:]}" if len(text) > over else text


def _spilled(text, tool):
    return f"{text[:2500]}\n[spilled]\n{text[-2500:]}" if _HOST.spills(tool, [text]) else text


class _Result:
    """One result as the model has it, with slimtui on and off."""

    def __init__(self, exchange, original):
        self.origin, self.call, self.original = exchange.origin, exchange.call, original
        self.served = exchange.blocks[0]
        self.on, self.off = (_spilled(each, self.origin.tool) for each in (self.served, original))
        self.exchange = Exchange(self.origin, self.call, [self.on])

    def prune(self):
        self.off = _pruned(self.off)
        if (left := _pruned(self.on)) != self.on:
            self.on = left
            self.exchange = Exchange(self.origin, self.call, [left], is_pruned=True)


class _Agent:
    def __init__(self, seed):
        self.rng, self.session = random.Random(seed), Session(_HOST)
        sizes = [50, 80, 200]
        self.files = {path: program(self.rng.choice(sizes), n % 2) for n, path in enumerate(_PATHS)}
        self.versions = dict(self.files)
        self.steps = []
        """Each has the size of a reply, and the results of its parallel calls."""
        self.cleared = set()
        self.counts = Counter()

    @property
    def results(self):
        return [result for _size, results in self.steps for result in results]

    def size(self, steps):
        return sum(size + sum(tokens(each.on) for each in results) for size, results in steps)

    def step(self):
        rng, session = self.rng, self.session
        session.prompt_tokens = self.size(self.steps)
        self.steps.append((rng.randrange(2500), []))
        for _ in range(rng.choice([1, 1, 3])):
            session.earlier = [result.exchange for result in self.results]
            original, slimmed = self._call()
            self.steps[-1][1].append(result := _Result(session.earlier[-1], original))
            self.counts["references"] += len(references_in(slimmed))
            self.counts["spills"] += result.on != result.served
        if rng.random() < 0.03:
            session.time += 3600
            self.cleared.update(self.results)
        if rng.random() < 0.1:
            self.counts["prunes"] += 1
            for result in self.results:
                result.prune()
        if self.size(self.steps) >= _HOST.compacts_at:
            self.counts["compactions"] += 1
            while self.size(self.steps[1:]) >= _HOST.compaction_keeps:
                del self.steps[0]

    def _call(self):
        rng, session, path = self.rng, self.session, self.rng.choice(_PATHS)
        lines = self.files[path]
        start = rng.choice([0, rng.randrange(len(lines))])
        window = lines[start : start + rng.choice([40, 500])]
        match rng.randrange(11):
            case 0:
                new = program(rng.randrange(1, 20), rng.randrange(1000))
                self.files[path] = [*lines[:start], *new, *lines[start + 3 :]]
                return "Done.", session.edit("\n".join(window[:3]), "\n".join(new), path, "Done.")
            case 1 | 5:
                at = rng.randrange(len(lines))
                formatted = [*lines[:at], f"    formatted = {rng.random()}", *lines[at + 1 :]]
                self.files[path], self.versions[path] = self.versions[path], formatted
                return "", session.call("", command=f"git checkout {at}")
            case 2:
                text = grep(path, lines, range(5, len(lines), 30), around=6)
                return text, session.call(text, "grep", arguments=rng.random())
            case 3 | 4:
                text = "\n".join([*window, "done", *window[60 : rng.choice([0, 90, 90])]])
                return text, session.call(text, command=f"cd shop && show {rng.randrange(4)}")
        text = dsh(window, start + 1)
        return text, session.read(text, path, arguments=(start, len(window)))

    def check_request(self):
        standing = [result for result in self.results if result not in self.cleared]
        for index, result in enumerate(standing):
            if result.on != result.served:
                assert result.on == result.off
            elif "«" in result.on:
                context = Context(result.call, [each.exchange for each in standing[:index]], _HOST)
                lines = [line.text for line in rebuild([result.on], context)[0]]
                assert all(map(str.endswith, result.original.split("\n"), lines))
                _check_every_reading(result, lines, standing[:index])


def _check_every_reading(result, lines, earlier):
    """Any read that a marker's words fit, and that shows both its neighbours, shows its lines."""
    marked = r"(?m)^(.*)\n«(?:output )?lines (\d+)-(\d+) match an earlier read of (\S+), .*\n(.*)"
    for above, first, last, path, below in re.findall(marked, result.on):
        start = lines.index(above) + 1
        for other in (each for each in earlier if (each.call.path or "").endswith(path)):
            shown = [re.sub(rf"^{NUMBERED.pattern}", "", line) for line in other.on.split("\n")]
            shown = [line for line in shown if not re.fullmatch(r"«line \d+»", line)]
            if above in shown and below in shown:
                between = shown[shown.index(above) + 1 : shown.index(below)]
                if not any(line.startswith(("«", "[pruned")) for line in between):
                    assert between == lines[start : start + int(last) - int(first) + 1]


def test_at_every_request_of_random_sessions_the_model_has_every_line():
    agents = list(map(_Agent, range(12)))
    for agent in agents:
        for _ in range(45):
            agent.step()
            agent.check_request()
    counts = sum((agent.counts for agent in agents), Counter())
    assert min(counts[key] for key in ("references", "spills", "prunes", "compactions")) > 5
