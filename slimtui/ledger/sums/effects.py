"""What many settings of one engine would do to a session, as effects that can be kept."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

from slimtui.engines.settings import Settings
from slimtui.ledger.findings import Evidence
from slimtui.ledger.findings.edits import EditAfterRead
from slimtui.ledger.findings.needs import ask_about_edits, ask_about_mentions
from slimtui.ledger.findings.stale import stale_references
from slimtui.ledger.replay.batch_changes import BatchChanges
from slimtui.ledger.replay.context_lines import ContextLines, Question
from slimtui.ledger.replay.session import ReplayRun, SessionReplay
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.ledger.sums.records import Effect


def work_out(
    replay: SessionReplay,
    many: tuple[Settings, ...],
    edits: Sequence[EditAfterRead],
    pause: Callable[[], None],
) -> list[Effect]:
    changes = BatchChanges(replay, many, ReplayRun(pause, len(many) > 1))
    effects: list[Effect] = []
    questions: list[Question] = []
    for index, arrival in enumerate(replay.lifetimes.arrivals):
        found = changes.of(index)
        effects += [Effect(index, chosen, change.sizes) for chosen, change in found]
        if found and not changes.results[index].inherited:
            effects += _losses(changes, index)
            if any(change.losses.omitted for _chosen, change in found):
                questions.append((arrival, partial(_hidden_tokens, changes, index)))
        if changes.engine.uses_context:
            effects += stale_references(changes, index)
    questions += ask_about_edits(changes, edits)
    questions += ask_about_mentions(changes)
    context = ContextLines(changes)
    for request, answer in sorted(questions, key=itemgetter(0)):
        pause()
        context.move_to(request)
        effects += answer(context)
    return effects


def _losses(changes: BatchChanges, index: int) -> Iterator[Effect]:
    """What can be told of a result without its context."""
    found: dict[Evidence, SettingsSet] = {}
    for chosen, change in changes.of(index):
        losses = change.losses
        if losses.shortened_tokens:
            yield Effect(index, chosen, hidden_tokens=losses.shortened_tokens)
        each = [losses.wrong_marker] if losses.wrong_marker else []
        if losses.omitted:
            each += changes.text(index).failures_and_hunks.dropped(losses.omitted)
        for evidence in each:
            found[evidence] = found.get(evidence, 0) | chosen
    for evidence, chosen in found.items():
        yield changes.finding(index, chosen, evidence)


def _hidden_tokens(changes: BatchChanges, index: int, context: ContextLines) -> Iterator[Effect]:
    for chosen, tokens in context.hidden_tokens(changes.text(index), changes.of(index)).items():
        yield Effect(index, chosen, hidden_tokens=tokens)
