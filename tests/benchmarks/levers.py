"""A curve of thresholds on one long session, and on one ten times as long."""

from slimtui.levers import Choice
from tests.benchmarks.context import milliseconds
from tests.levers.sessions import choice, curve_of, lever_named, session_with, simulator_of


def measure(requests):
    session = session_with([20_000 + 2000 * (index % 450) for index in range(requests)])
    simulator, lever = simulator_of(session), lever_named("compactAt")
    every = choice(compactAt=167_000, cacheLifetime="1h", deferTools=("Workflow",))
    return {
        "bill": milliseconds(lambda: simulator.estimate(Choice())),
        "curve": milliseconds(lambda: curve_of(simulator, lever)),
        "again": milliseconds(lambda: curve_of(simulator, lever)),
        "chart": milliseconds(lambda: simulator.replay(session, every)),
    }


if __name__ == "__main__":
    small, large = measure(2000), measure(20_000)
    print(f"{'requests':10}{2000:>10,}{20_000:>13,}")
    for name in small:
        ratio = large[name] / max(small[name], 0.01)
        print(f"{name:10}{small[name]:10.2f} ms{large[name]:10.2f} ms  ×{ratio:.1f}")
