"""Which results to drop before a request. A replay and a running agent both ask here."""

from collections.abc import Iterable, Sequence
from itertools import islice

from slimtui.engines.noise_filter.lines import LineClass, classify_text, strip_colours
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import SPACE, units


def choose_drops(noisy: Iterable[tuple[int, int]], surface: int, options: Settings) -> list[int]:
    """Given the index and the age in turns of each result that `is_noise`, oldest first."""
    if surface < options["pressureThresholdTokens"]:
        return []
    old = (index for index, age in noisy if age >= options["minAgeTurns"])
    return list(islice(old, options["maxDropPerStep"]))


def is_noise(blocks: Sequence[str], options: Settings) -> bool:
    """Whether a result is large and empty enough for selective-context to drop."""
    if -(-sum(map(units, blocks)) // 4) < options["minTokens"]:
        return False
    text, _joined = strip_colours("\n".join(blocks))
    classes = classify_text(text)
    if LineClass.KEEP in classes:
        return False
    written = sum(1 for line in text.split("\n") if line.strip(SPACE))
    return bool(
        written and classes.count(LineClass.NOISE) / written >= options["noiseRatioThreshold"]
    )
