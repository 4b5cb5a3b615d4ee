"""Findings in words: each says what was hidden and what needed it, and claims no more."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from slimtui.i18n import N_, _
from slimtui.ledger.figures import Totals
from slimtui.ledger.findings import PREDICTED_KINDS, Finding, Kind
from slimtui.report.paths import from_project, is_about_a_file, short_subject
from slimtui.report.table import Column, Table
from slimtui.report.words import count, plain, short_id
from slimtui.stores.model import Result

KIND_NAMES = {
    Kind.BLIND_EDIT: N_("blind edit"),
    Kind.USED_LATER: N_("used later"),
    Kind.DROPPED_FAILURE: N_("dropped failure"),
    Kind.DROPPED_HUNK: N_("dropped hunk"),
    Kind.STALE_REFERENCE: N_("stale reference"),
    Kind.WRONG_MARKER: N_("wrong marker"),
    Kind.FETCHED_AGAIN: N_("fetched again"),
}
KIND_MEANINGS = {
    Kind.BLIND_EDIT: N_("the agent edited lines that it would not have seen"),
    Kind.USED_LATER: N_("a later call used a name or value that it would not have seen"),
    Kind.DROPPED_FAILURE: N_("an error or a failed test is hidden, wholly or in part"),
    Kind.DROPPED_HUNK: N_("changed lines of a diff are hidden"),
    Kind.STALE_REFERENCE: N_("a reference points at text that the model no longer has"),
    Kind.WRONG_MARKER: N_("a marker names the wrong lines of the saved original"),
    Kind.FETCHED_AGAIN: N_("the agent really went back for a slimmed result"),
}
_SENTENCES = {
    Kind.BLIND_EDIT: N_(
        "The edit at request {step} aimed at text that these settings hide from this read."
    ),
    Kind.USED_LATER: N_(
        "The call at request {step} used {needed}, which stood only in hidden lines."
    ),
    Kind.DROPPED_FAILURE: N_("Hidden lines that look like a failure: {count}."),
    Kind.DROPPED_HUNK: N_("Hidden lines that a diff adds or removes: {count}."),
    Kind.STALE_REFERENCE: N_(
        "A reference points at the result of request {step}, which left the context first."
    ),
    Kind.WRONG_MARKER: N_(
        "A marker names lines {needed}, but in the saved original they start at {line}."
    ),
    Kind.FETCHED_AGAIN: N_("Recorded: request {step} fetched this again, for {cost} sent tokens."),
}
CAVEAT = N_("A finding is evidence that something useful was hidden, not proof of a failure.")


def call_name(result: Result) -> str:
    return f"{result.call.tool} {short_subject(result, result.project)}".rstrip()


def sentence(finding: Finding) -> str:
    return _(_SENTENCES[finding.kind]).format(
        step=finding.later.request + 1 if finding.later else "",
        needed=finding.needed,
        count=count(len(finding.lines)),
        line=_shown_line(finding),
        cost=count(finding.cost),
    )


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """The gravest kind first, and then in the order of the logs."""
    order = {kind: rank for rank, kind in enumerate(Kind)}
    return sorted(findings, key=lambda finding: order[finding.kind])


def examples(findings: Sequence[Finding], most: int) -> list[Finding]:
    """The latest few of every kind, each from another result where there are enough."""
    by_kind: dict[Kind, list[tuple[int, Finding]]] = {}
    seen: Counter[tuple[Kind, Result]] = Counter()
    for finding in reversed(findings):
        seen[finding.kind, finding.result] += 1
        by_kind.setdefault(finding.kind, []).append((seen[finding.kind, finding.result], finding))
    lists = (sorted(by_kind.get(kind, ()), key=lambda each: each[0]) for kind in Kind)
    return ranked([each[1] for row in zip_longest(*lists) for each in row if each][:most])


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.kind for finding in findings)
    found = [
        f"{_(name)} {count(counts[kind])}" for kind, name in KIND_NAMES.items() if counts[kind]
    ]
    return " · ".join(found) or _("no findings")


def predicted_counts(totals: Totals) -> str:
    """Of each predicted kind that occurs."""
    counts = {kind: totals.count_of(kind) for kind in PREDICTED_KINDS}
    return ", ".join(f"{_(KIND_NAMES[kind])} {count(n)}" for kind, n in counts.items() if n)


def kinds_table(totals: Totals) -> Table[Kind]:
    """How many there are of each kind that occurs, and what it means."""
    columns: list[Column[Kind]] = [
        Column("", totals.count_of, count),
        Column("", lambda kind: _(KIND_NAMES[kind]), tone=_tone),
        Column("", lambda kind: _(KIND_MEANINGS[kind]), stretch=True),
    ]
    return Table("", columns, list(filter(totals.count_of, Kind)))


def findings_table(findings: Sequence[Finding], is_brief: bool = False) -> Table[Finding]:
    """`is_brief` leaves all the room to the result and its hidden line."""
    columns: list[Column[Finding]] = [
        Column(_("kind"), lambda f: _(KIND_NAMES[f.kind]), tone=lambda f: _tone(f.kind)),
        Column(
            _("result"),
            lambda f: short_subject(f.result, f.result.project) or f.result.call.tool,
            stretch=True,
            keeps_end=lambda f: is_about_a_file(f.result),
        ),
        Column(_("hidden line"), _gist, stretch=True),
    ]
    if not is_brief:
        columns += [
            Column(_("line"), _shown_line, lambda line: str(line or ""), optional=True),
            Column(_("session"), lambda f: short_id(f.result.session_id), optional=True),
            Column(_("later request"), _later_step, optional=True),
        ]
    return Table("", columns, ranked(findings), "" if is_brief else _(CAVEAT))


def finding_json(finding: Finding) -> dict[str, Any]:
    result, later = finding.result, finding.later
    return {
        "kind": finding.kind,
        "recorded": finding.kind is Kind.FETCHED_AGAIN,
        **result_json(result),
        "lines": [line + 1 for line in finding.lines],
        "hidden": finding.hidden,
        "needed": finding.needed,
        "later": later and result_json(later),
        "sentTokens": finding.cost if finding.kind is Kind.FETCHED_AGAIN else None,
        "text": sentence(finding),
    }


def result_json(result: Result) -> dict[str, Any]:
    call = result.call
    return {
        "session": result.session_id,
        "callId": call.id,
        "tool": call.tool,
        "subject": call.subject,
        "step": result.request + 1,
    }


def _tone(kind: Kind) -> str:
    return "bad" if kind is Kind.BLIND_EDIT else "warning"


def _gist(finding: Finding) -> str:
    """The hidden line as a terminal left it, without its padding and the rules around a title."""
    line = plain(finding.hidden.rstrip().rpartition("\r")[2])
    words = from_project(line, finding.result.project).split()
    return " ".join(word for word in words if len(word) < 4 or word.strip("_=-"))


def _shown_line(finding: Finding) -> int:
    return 0 if finding.shown is None else finding.shown + 1


def _later_step(finding: Finding) -> str:
    later = finding.later
    return f"{later.request + 1}: {later.call.tool}" if later else ""
