"""A session with compactions where a lower threshold would have put them."""

from bisect import bisect_right
from dataclasses import replace

from slimtui.agents.facts import CompactionFacts
from slimtui.bill.prompts import carried_sums, entry_size
from slimtui.levers.base import Texts
from slimtui.levers.compaction.calibration import Calibration, fixed_prefix
from slimtui.levers.replay import Replay, Sent

_EXTRA_REQUESTS, _EXTRA_OUTPUT = 2, 100
"""Those that the agent makes to read files again, and the tokens that it writes in each."""
_MORE_REQUESTS = 0.25
"""What an agent that works from one more summary may need."""


def compact(
    replay: Replay, threshold: int, facts: CompactionFacts, price: Calibration, texts: Texts | None
) -> Replay:
    """A real automatic compaction is left out where an added one has come before it."""
    sizes = [each.size for each in replay.sent]
    if max(sizes, default=0) <= threshold:
        return replay
    prefix = fixed_prefix(next(filter(None, sizes)), price.usual_prefix)
    recent, prunable = facts.recent_tokens(threshold), _prunable(replay, facts)
    restart = prefix + price.kept + recent + price.read_again
    triggers = {c.request: c.trigger for c in replay.session.compactions if c.kind == "summary"}

    def compaction_cost(context: Sent) -> float:
        """Of the summary, whose prompt is never read again, and of the requests to read files."""
        size = context.size - (0 if facts.summarises_recent else recent)
        hit = min(context.hit, size)
        if facts.uncached_share is not None:
            size, hit = round(facts.uncached_share * (size - prefix)), 0
        summary = context._replace(size=size, hit=hit, output=price.summary, hour_share=0)
        reading = context._replace(size=restart, hit=context.hit and restart, output=_EXTRA_OUTPUT)
        return summary.cost + _EXTRA_REQUESTS * reading.cost

    sent, added, extra_cost, averted, prunings = [], [], 0.0, 0, 0
    before = 0  # The logged size of the last prompt.
    removed = 0  # How much smaller it is here; below 0 once a real compaction has been averted.
    pruned, intact = 0, prefix  # What is gone of `prunable`, and the start that holds no more.
    for index, request in enumerate(replay.sent):
        size, hit = request.size, request.hit
        if not size:
            sent.append(request)
            continue
        if size < before and removed > 0 and triggers.get(index, "manual") != "manual":
            # The context goes on from where it was, without what the log goes on to read again.
            extra_cost -= compaction_cost(request.resized(before, before))
            averted += request.is_counted
            removed, hit = size - max(before - removed - price.read_again, prefix), size
        elif size < before:
            # What the agent cleared by itself was old, and so had left this context already.
            removed = max(removed - (before - size), 0 if index in triggers else min(removed, 0))
        if size < before:
            pruned = min(pruned, prunable[index])
        before = size
        if removed:
            size -= removed
            hit = min(max(hit - removed, prefix) if hit > prefix else hit, size)
            request = request.resized(size, hit)
        if size > threshold and size > restart:
            if freed := max(min(prunable[index] - pruned, size - restart), 0):
                request = request.resized(size - freed, min(hit, intact, size - freed))
            if request.size > threshold:
                extra_cost += compaction_cost(request)
                request = request.resized(restart, min(hit, prefix))
                added.append(index)
            else:
                prunings += request.is_counted
            removed, intact, pruned = before - request.size, request.size, prunable[index]
        sent.append(request)

    counted = tuple(index for index in added if sent[index].is_counted)
    gained = max(len(counted) - averted, 0)
    harm = {"compactions": gained, "minutes": gained * price.seconds / 60}
    if facts.pruning:
        harm["prunings"] = prunings
    if texts and added:
        harm["editsAtRisk"] = _edits_at_risk(replay, added, recent, texts)
    more = _MORE_REQUESTS if gained or prunings else 0
    return replace(
        replay.changed(sent, extra_cost, **harm), compactions=counted, more_requests=more
    )


def _prunable(replay: Replay, facts: CompactionFacts) -> list[int]:
    """For each request, the tokens that the agent's pruner could take from its logged prompt."""
    session, amounts = replay.session, []
    if facts.pruning:
        above, left = facts.pruning
        for entry in session.entries:
            if entry.result and entry.tokens > above and entry.sends > 0:
                model = session.requests[entry.first].model
                size = replay.scales[model] * entry_size(entry, model)
                amounts.append((entry, round(size * (1 - left / entry.tokens))))
    return carried_sums(amounts, len(replay.sent))


def _edits_at_risk(replay: Replay, added: list[int], recent: int, texts: Texts) -> int:
    """Edits whose lines were in the logged context, and would have been summarised away."""
    session, sent = replay.session, replay.sent
    carriers = {entry.result: entry for entry in session.entries if entry.result}
    at_risk = set()
    for edit, read in texts.edits(session):
        request, entry = session.results[edit].request, carriers.get(session.results[read])
        passed = bisect_right(added, request)
        if passed and entry and entry.first <= added[passed - 1] and request < entry.stop:
            growth_since = sent[added[passed - 1]].size - sent[max(entry.first - 1, 0)].size
            if sent[request].is_counted and not 0 <= growth_since <= recent:
                at_risk.add(edit)
    return len(at_risk)
