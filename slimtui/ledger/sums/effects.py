"""What many settings of one engine would do to a session, as rows that can be kept.

Each row depends only on the session up to the request that it names first. So a log that has
grown keeps its rows, and only those of the new requests are worked out.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

from slimtui.engines.settings import Settings
from slimtui.ledger.findings import Evidence
from slimtui.ledger.findings.edits import EditAfterRead
from slimtui.ledger.findings.needs import ask_about_edits, ask_about_mentions
from slimtui.ledger.findings.stale import stale_references
from slimtui.ledger.replay.batch_changes import BatchChanges
from slimtui.ledger.replay.context_lines import ContextLines, Question
from slimtui.ledger.replay.session import Job, SessionReplay
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.ledger.sums.records import Effect, Row, Sizes


def work_out(
    replay: SessionReplay,
    many: tuple[Settings, ...],
    edits: Sequence[tuple[Any, ...]],
    since: int,
    old: Sequence[Row],
    job: Job,
) -> list[Row]:
    """The rows from request `since` on, after the `old` ones. Each edit starts with a request."""
    changes = BatchChanges(replay, many, job)
    rows: list[Row] = []
    questions: list[Question] = []
    for place, arrival in enumerate(replay.lifetimes.arrivals):
        if arrival >= since:
            found = changes.of(place)
            rows += [(arrival, place, s, Effect.SIZES, tuple(c.sizes)) for s, c in found]
            if found and not changes.results[place].inherited:
                rows += _losses(changes, place, arrival)
                if any(change.losses.omitted for _chosen, change in found):
                    questions.append((arrival, partial(_hidden_tokens, changes, place, arrival)))
        if changes.engine.uses_context:
            rows += stale_references(changes, place, since)
    questions += ask_about_edits(changes, [EditAfterRead(*e[1:]) for e in edits if e[0] >= since])
    sizes = (row for row in chain(old, rows) if row[3] == Effect.SIZES)
    losing = {row[1] for row in sizes if Sizes._make(row[4]).loses_lines}
    questions += ask_about_mentions(changes, sorted(losing), since)
    context = ContextLines(changes)
    for request, answer in sorted(questions, key=itemgetter(0)):
        job.pause()
        context.move_to(request)
        rows += answer(context)
    return rows


def _losses(changes: BatchChanges, place: int, arrival: int) -> Iterator[Row]:
    """What can be told of a result without its context."""
    found: dict[Evidence, SettingsSet] = {}
    for chosen, change in changes.of(place):
        losses = change.losses
        if losses.shortened_tokens:
            yield arrival, place, chosen, Effect.HIDDEN, losses.shortened_tokens
        each = [losses.wrong_marker] if losses.wrong_marker else []
        if losses.omitted:
            each += changes.text(place).failures_and_hunks.dropped(losses.omitted)
        for evidence in each:
            found[evidence] = found.get(evidence, 0) | chosen
    for evidence, chosen in found.items():
        yield changes.finding(arrival, place, chosen, evidence)


def _hidden_tokens(
    changes: BatchChanges, place: int, arrival: int, context: ContextLines
) -> Iterator[Row]:
    for chosen, tokens in context.hidden_tokens(changes.text(place), changes.of(place)).items():
        yield arrival, place, chosen, Effect.HIDDEN, tokens
