"""What each request of a session carried, in the tokens that its provider billed."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from slimtui.stores.model import Entry, Request, Session, Usage
from slimtui.tokens import family_of, tokens_of
from slimtui.tokens.weights import FRAMING

FIXED, RESULTS, REASONING, REST, UNEXPLAINED = range(5)
PART_OF_LABEL = {
    **dict.fromkeys(("system", "tools", "instructions", "skill_description"), FIXED),
    **dict.fromkeys(("result", "pruned"), RESULTS),
    "reasoning": REASONING,
}
"""Any other label is of the `REST`."""
_FRAMED = ("result", "pruned", "reply")
_IMAGE_TOKENS = 1200
"""About a screenshot's worth: an entry does not have an image's size."""
_PREFIX_MARGIN = 0.5
"""What a provider may add to a prefix that the log holds whole, as a share of it."""


class Split(NamedTuple):
    """Input by what it was, under the names of the JSON: tokens, or the money for them."""

    fixed: float = 0
    """The system prompt, tool definitions and instruction files."""
    results: float = 0
    reasoning: float = 0
    rest: float = 0
    unexplained: float = 0


class Prompt(NamedTuple):
    split: Split
    """Whole numbers, which add up to the reported size if there is one."""
    scale: float
    """The billed tokens that one estimated token of a result stands for here."""
    carried: list[int]
    """The indexes of its entries, in order. The next prompt adds to this list, or has a new one."""
    new_tokens: float | None
    """The estimate for what came since the request before; None if anything also went."""


def reported_size(usage: Usage) -> int | None:
    return None if usage.hit is None or usage.miss is None else usage.hit + usage.miss


def entry_sizes(session: Session) -> list[float]:
    """Each entry's estimated tokens, for the model that it was first sent to, and unscaled."""
    models = [request.model for request in session.requests] or [""]
    models.append(models[-1])
    return [entry_size(entry, models[entry.first]) for entry in session.entries]


def entry_size(entry: Entry, model: str) -> float:
    if entry.label == "image":
        return _IMAGE_TOKENS
    if not entry.features:
        return entry.tokens
    framing = FRAMING[family_of(model)] if entry.label in _FRAMED else 0
    return tokens_of(entry.features, model) + framing


def changes(session: Session) -> list[tuple[list[int], list[int]]]:
    """For each request, the indexes of the entries that came and that went just before it."""
    found: list[tuple[list[int], list[int]]] = [([], []) for _ in range(len(session.requests) + 1)]
    for index, entry in enumerate(session.entries):
        if entry.first < entry.stop:
            found[entry.first][0].append(index)
            found[entry.stop][1].append(index)
    return found[:-1]


def carried_sums[Number: (int, float)](
    amounts: Iterable[tuple[Entry, Number]], requests: int
) -> list[Number]:
    """For each request, the sum of the amounts of the entries that it carried."""
    steps: list[Any] = [0] * (requests + 1)
    for entry, amount in amounts:
        if entry.first < entry.stop:
            steps[entry.first] += amount
            steps[entry.stop] -= amount
    return list(accumulate(steps[:requests]))


def unlogged_reasoning(usage: Usage, logged_reply: float, logged_reasoning: float) -> float:
    """Reasoning that a request generated and its log leaves out, summarises or encrypts."""
    if usage.reasoning:
        return max(usage.reasoning - logged_reasoning, 0)
    logged = logged_reply + logged_reasoning
    beyond = (usage.output or 0) - logged
    # A smaller difference may be the estimate's own error.
    return beyond if beyond > 30 + logged / 4 else 0


def prompts(session: Session, sizes: list[float], scales: Mapping[str, float]) -> Iterator[Prompt]:
    """One for each request. `sizes` are the `entry_sizes`, which `scales` corrects by model."""
    entries, requests = session.entries, session.requests
    parts = [PART_OF_LABEL.get(entry.label, REST) for entry in entries]
    has_whole_prefix = {"system", "tools"} <= {entry.label for entry in entries}
    sums = [0.0] * UNEXPLAINED
    reasoning = _CarriedReasoning(entries, sizes)
    carried: list[int] = []
    unlogged_prefix: float | None = None
    before: Request | None = None
    for index, (came, went) in enumerate(changes(session)):
        request = requests[index]
        scale, reported = scales.get(request.model, 1.0), reported_size(request.usage)
        if went:
            for position in went:
                sums[parts[position]] -= sizes[position]
            carried = [position for position in carried if entries[position].stop > index]
            reasoning.expire(index)
        if came and carried and came[0] < carried[-1]:
            carried = sorted(carried + came)
        else:
            carried += came
        new_tokens = 0.0
        for position in came:
            sums[parts[position]] += sizes[position]
            new_tokens += sizes[position]

        unlogged = reasoning.add(came, scale, before)
        if before and reported and not went and request.turn != before.turn:
            reasoning.drop_if_shrunk(before, reported, scale * new_tokens + unlogged)
        fixed = scale * sums[FIXED]
        content = [scale * sums[RESULTS], reasoning.tokens, scale * sums[REST]]
        if reported and unlogged_prefix is None:
            unlogged_prefix = max(reported - fixed - sum(content), 0)
            if has_whole_prefix:
                unlogged_prefix = min(unlogged_prefix, _PREFIX_MARGIN * fixed)
        split, share = _fit(fixed + (unlogged_prefix or 0), content, reported)
        yield Prompt(split, scale * share, carried, None if went or not index else new_tokens)
        before = request


def _fit(fixed: float, content: list[float], reported: int | None) -> tuple[Split, float]:
    """The split, and the share of the content that it keeps.

    Where a prompt is smaller than the log implies, the agent has cleared something without a row.
    """
    total = sum(content)
    size = round(fixed + total) if reported is None else reported
    prefix = size if fixed > size else round(fixed)
    share = (size - prefix) / total if total > size - prefix else 1.0
    results, reasoning = int(content[0] * share), int(content[1] * share)
    left = size - prefix - results - reasoning
    rest = left if share < 1 or reported is None else min(max(round(content[2]), 0), left)
    return Split(prefix, results, reasoning, rest, left - rest), share


class _CarriedReasoning:
    """The reasoning that the prompt still has. Some models drop it when the user's turn comes."""

    def __init__(self, entries: list[Entry], sizes: list[float]) -> None:
        self._entries, self._sizes = entries, sizes
        self.tokens = 0.0
        self._pieces: list[tuple[int, float]] = []
        """The first request that no longer carries each, and its tokens."""

    def add(self, came: list[int], scale: float, maker: Request | None) -> float:
        """Returns the tokens of the reasoning that has no entry."""
        reply = logged = 0.0
        stop = 0
        for position in came:
            entry, size = self._entries[position], scale * self._sizes[position]
            if entry.label == "reasoning":
                self._pieces.append((entry.stop, size))
                logged += size
            elif entry.label == "reply":
                reply, stop = reply + size, entry.stop
        unlogged = unlogged_reasoning(maker.usage, reply, logged) if maker and stop else 0
        if unlogged:
            self._pieces.append((stop, unlogged))
        self.tokens += logged + unlogged
        return unlogged

    def expire(self, request: int) -> None:
        self._pieces = [piece for piece in self._pieces if piece[0] > request]
        self.tokens = sum(size for _stop, size in self._pieces)

    def drop_if_shrunk(self, before: Request, size: int, expected_growth: float) -> None:
        earlier = reported_size(before.usage)
        if earlier and size - earlier < expected_growth - self.tokens / 2:
            self.tokens, self._pieces = 0.0, []
