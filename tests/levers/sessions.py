"""Sessions of usage alone, for the levers."""

from pathlib import Path
from random import Random

from slimtui.agents import get_agent
from slimtui.agents.installing import Configuration
from slimtui.bill.billing import Billing
from slimtui.bill.price_list import Rates
from slimtui.bill.prices import Prices
from slimtui.engines import get_engine
from slimtui.levers import Choice, all_levers
from slimtui.levers.base import EngineSaving
from slimtui.levers.simulator import Simulator
from slimtui.report.ledger.curves import Point
from slimtui.stores.model import Home, Request, Session, Usage

HIT, PLAIN, OUTPUT, WRITE_5M, WRITE_1H = 0.5e-6, 5e-6, 25e-6, 6.25e-6, 10e-6
PRICES = Prices({"model": Rates(0.5, 5, 25, 6.25, 10)}, "$", "2027-01-02")
ONCE = get_engine("once").defaults()
START = 1_780_000_000


def session_with(sizes, pauses=None, hours=False, agent="claude", name="s"):
    """Each prompt is read from the cache as far as the last went, unless that has expired."""
    requests, before, time = [], 0, START
    for size, pause in zip(sizes, pauses or [10] * len(sizes), strict=True):
        time += pause
        hit = before if before <= size and pause <= (3600 if hours else 300) else 0
        miss = size - hit
        writes = (0, miss) if hours else (miss, 0)
        requests.append(Request(time, 1, "model", Usage(hit, miss, 100, *writes)))
        before = size
    times = {"started": requests[0].time, "ended": time}
    return Session(name, Path(name), requests=requests, home=Home(agent), **times)


def growing(peak, step=2000, **options):
    return session_with(range(20_000, peak + 1, step), **options)


def random_session(seed):
    """It grows, pauses, and is now and then cleared or compacted by its agent."""
    random, sizes, size = Random(seed), [], 20_000
    for _request in range(random.randint(1, 300)):
        sizes.append(size)
        size += int(random.expovariate(1 / 3000))
        if random.random() < 0.01:
            size = max(int(size * random.random()), 20_000)
    pauses = random.choices((10, 600, 7200), (30, 2, 1), k=len(sizes))
    return session_with(sizes, pauses, hours=random.random() < 0.5)


def simulator_of(*sessions, texts=None):
    return Simulator(sessions, Billing(sessions, PRICES), texts)


def curve_of(simulator, lever):
    return [Point(trial, simulator.estimate(trial)) for trial in lever.trials()]


def lever_named(name):
    return next(lever for lever in all_levers() if lever.name == name)


def choice(**values):
    return Choice(values)


def advice_for(name, *sessions, **in_force):
    agent = get_agent(sessions[0].home.agent)
    return simulator_of(*sessions).advice(lever_named(name), agent, ConfigWith(in_force))


class ConfigWith(Configuration):
    """Every lever can be set, and these values are."""

    controls = ("compactAt", "cacheLifetime", "deferTools")

    def __init__(self, values):
        super().__init__()
        self.value_in_force = values.get


class GivenTexts:
    def __init__(self, tokens=(), money=0, edits=()):
        self._saving, self._edits = EngineSaving(dict(tokens), money), edits

    def key(self, session, engine):
        return engine.engine

    def engine_saving(self, session, engine):
        return self._saving

    def edits(self, session):
        return self._edits
