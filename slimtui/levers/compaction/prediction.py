"""A session with compactions where a lower threshold would have put them."""

from bisect import bisect_right
from dataclasses import replace

from slimtui.agents.facts import CompactionFacts
from slimtui.levers.base import Texts
from slimtui.levers.compaction.calibration import Calibration, fixed_prefix
from slimtui.levers.replay import Replay, Sent

_EXTRA_REQUESTS, _EXTRA_OUTPUT = 2, 100
"""Those that the agent makes to read files again, and the tokens that it writes in each."""


def compact(
    replay: Replay, threshold: int, facts: CompactionFacts, price: Calibration, texts: Texts | None
) -> Replay:
    """Real compactions stay where the log has them."""
    sizes = [each.size for each in replay.sent]
    if max(sizes, default=0) <= threshold:
        return replay
    prefix = fixed_prefix(next(filter(None, sizes)), price.usual_prefix)
    recent = facts.recent_tokens(threshold)
    restart = prefix + price.kept + recent + price.read_again
    sent, added, extra_cost = [], [], 0.0
    removed = before = 0
    for index, request in enumerate(replay.sent):
        size, hit = request.size, request.hit
        if not size:
            sent.append(request)
            continue
        if size < before:
            # What the agent cleared by itself was old, and so had left this context already.
            removed = max(removed - (before - size), 0)
        before = size
        if removed:
            size -= removed
            request = request.resized(size, min(max(hit - removed, min(hit, prefix)), size))
        if size > threshold and size > restart:
            extra_cost += _summary(request, facts, price, prefix, recent).cost
            request = request.resized(restart, min(hit, prefix))
            reading = request._replace(hit=restart if hit else 0, output=_EXTRA_OUTPUT)
            extra_cost += _EXTRA_REQUESTS * reading.cost
            removed = before - restart
            added.append(index)
        sent.append(request)
    counted = tuple(index for index in added if sent[index].is_counted)
    harm = {"compactions": len(counted), "minutes": len(counted) * price.seconds / 60}
    if texts and added:
        harm["editsAtRisk"] = _edits_at_risk(replay, added, recent, texts)
    return replace(replay.changed(sent, extra_cost, **harm), compactions=counted)


def _summary(
    context: Sent, facts: CompactionFacts, price: Calibration, prefix: int, recent: int
) -> Sent:
    """The request for a summary. Nothing reads its prompt again, so it is not kept for an hour."""
    size = context.size - (0 if facts.summarises_recent else recent)
    hit = min(context.hit, size)
    if facts.uncached_share is not None:
        size, hit = round(facts.uncached_share * (size - prefix)), 0
    return context._replace(size=size, hit=hit, output=price.summary, hour_share=0)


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
