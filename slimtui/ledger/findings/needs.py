"""Blind edits and values used later: text that a call needed, and the context no longer showed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from slimtui.ledger.findings import SHOWN_LENGTH, Evidence, Kind
from slimtui.ledger.findings.edits import EditAfterRead, escaped, old_texts
from slimtui.ledger.findings.mentions import Mention
from slimtui.ledger.findings.stale import stale_spans
from slimtui.ledger.replay.batch_changes import BatchChanges, Changes
from slimtui.ledger.replay.context_lines import ContextLines, Question, hiding
from slimtui.ledger.replay.lines import contents
from slimtui.ledger.replay.settings_sets import SettingsSet, partition
from slimtui.ledger.sums.records import Effect


class _Need(NamedTuple):
    line: int
    text: str


def ask_about_edits(changes: BatchChanges, edits: Sequence[EditAfterRead]) -> Iterator[Question]:
    lifetimes = changes.lifetimes
    by_pair: dict[tuple[int, int], list[EditAfterRead]] = {}
    for edit in edits:
        by_pair.setdefault((edit.edit, edit.read), []).append(edit)
    for (later, read), same in by_pair.items():
        request = changes.results[later].request
        # If the read has left the context, the text is gone whatever the settings.
        if not lifetimes.is_carried(read, request):
            continue
        may_be_stale = any(each <= request for each in lifetimes.changes_outlived(read))
        losing = [
            (chosen, change)
            for chosen, change in changes.of(read)
            if change.gone or (may_be_stale and stale_spans(changes, read, change, request))
        ]
        if losing:
            yield request, partial(_blind_edit, changes, same, losing)


def _blind_edit(
    changes: BatchChanges, edits: list[EditAfterRead], losing: Changes, context: ContextLines
) -> Iterator[Effect]:
    later, read = edits[0].edit, edits[0].read
    texts, needs = old_texts(changes.text(later)), []
    for edit in edits:
        lines = texts[edit.change][1].split("\n")
        for offset, text in enumerate(lines):
            need = _Need(edit.line + offset, text)
            if edit.is_escaped:
                need = _Need(edit.line, escaped(text))
            among = sum(chosen for chosen, change in losing if need.line in change.not_shown)
            if among and text.strip():
                may_be_part = edit.is_escaped or offset in (0, len(lines) - 1)
                needs.append((_hiding_line(changes, read, need, may_be_part, among, context), need))
    return _findings(changes, Kind.BLIND_EDIT, read, later, needs)


def _hiding_line(
    changes: BatchChanges,
    read: int,
    need: _Need,
    may_be_part: bool,
    among: SettingsSet,
    context: ContextLines,
) -> SettingsSet:
    """An old text may start or end in the middle of a line, and only then is a part enough."""
    if not (among := context.hiding_line(need.text, among)):
        return 0
    holding = dict(changes.text(read).holding(need.text))
    among &= hiding(need.text, list(holding), changes.of(read))
    if among and may_be_part and contents(holding.get(need.line, "")) != [need.text.strip()]:
        return context.hiding_part(need.text.strip(), among, changes.lifetimes.arrivals[read])
    return among


def ask_about_mentions(changes: BatchChanges) -> Iterator[Question]:
    """What later calls used of results that lose lines. Of several, the latest is named."""
    sources = {
        mention: index
        for index, result in enumerate(changes.results)
        if any(change.gone for _chosen, change in changes.of(index))
        for mention in changes.replay.mentions.drawing_on(result, changes.text(index).text)
        if changes.lifetimes.is_carried(index, changes.results[mention.later].request)
    }
    by_pair: dict[tuple[int, int], list[Mention]] = {}
    for mention, source in sorted(sources.items()):
        by_pair.setdefault((mention.later, source), []).append(mention)
    for (later, source), mentions in by_pair.items():
        yield changes.results[later].request, partial(_used_later, changes, source, mentions)


def _used_later(
    changes: BatchChanges, source: int, mentions: list[Mention], context: ContextLines
) -> Iterator[Effect]:
    text, arrival, needs = changes.text(source), changes.lifetimes.arrivals[source], []
    for mention in mentions:
        lines = [number for number, line in text.holding(mention.word) if mention.is_in(line)]
        among = hiding(mention.word, lines, changes.of(source)) if lines else 0
        if among := context.hiding_part(mention.word, among, arrival, mention.is_in):
            needs.append((among, _Need(lines[0], mention.text)))
    return _findings(changes, Kind.USED_LATER, source, mentions[0].later, needs)


def _findings(
    changes: BatchChanges,
    kind: Kind,
    index: int,
    later: int,
    needs: list[tuple[SettingsSet, _Need]],
) -> Iterator[Effect]:
    """Under any settings, one for all that the later call missed of the result."""
    for chosen, hidden in partition(needs).items():
        lines = tuple(sorted({need.line for need in hidden}))
        first = min(hidden, key=lambda need: (not _has_words(need), need.line, -len(need.text)))
        evidence = Evidence(kind.value, lines, first.line, later, first.text[:SHOWN_LENGTH])
        yield changes.finding(index, chosen, evidence)


def _has_words(need: _Need) -> bool:
    return any(map(str.isalpha, need.text))
