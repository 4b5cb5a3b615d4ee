"""Findings in words: each says what was hidden and what needed it, and claims no more."""

from collections.abc import Sequence
from typing import Any

from slimtui.i18n import N_, _
from slimtui.ledger.findings import Finding, Kind
from slimtui.report.table import Column, Table
from slimtui.report.words import count, plain, short_id
from slimtui.stores.model import Result

KIND_NAMES = {
    Kind.BLIND_EDIT: N_("blind edit"),
    Kind.USED_LATER: N_("used later"),
    Kind.DROPPED_FAILURE: N_("dropped failure"),
    Kind.WRONG_MARKER: N_("wrong marker"),
    Kind.FETCHED_AGAIN: N_("fetched again"),
}
_SENTENCES = {
    Kind.BLIND_EDIT: N_(
        "The edit at step {step} aimed at text that these settings hide from this read."
    ),
    Kind.USED_LATER: N_("The call at step {step} used {needed}, which stood only in hidden lines."),
    Kind.DROPPED_FAILURE: N_(
        "Hidden lines that look like a failure or are changes in a diff: {count}."
    ),
    Kind.WRONG_MARKER: N_(
        "A marker names lines {needed}, but in the saved original they start at {line}."
    ),
    Kind.FETCHED_AGAIN: N_("Recorded: step {step} fetched this again, for {cost} sent tokens."),
}
CAVEAT = N_("A finding is evidence that something useful was hidden, not proof of a failure.")


def call_name(result: Result) -> str:
    return f"{result.call.tool} {result.call.subject}".rstrip()


def sentence(finding: Finding) -> str:
    return _(_SENTENCES[finding.kind]).format(
        step=finding.later.request + 1 if finding.later else "",
        needed=finding.needed,
        count=count(len(finding.lines)),
        line=_first_line(finding),
        cost=count(finding.cost),
    )


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """The gravest kind first, and then in the order of the logs."""
    kinds = list(Kind)
    return sorted(findings, key=lambda finding: kinds.index(finding.kind))


def tally(findings: Sequence[Finding]) -> str:
    return " · ".join(
        f"{_(name)} {sum(finding.kind is kind for finding in findings)}"
        for kind, name in KIND_NAMES.items()
    )


def findings_table(findings: Sequence[Finding], is_brief: bool = False) -> Table[Finding]:
    """`is_brief` suits a list that has the chosen row's details beneath it."""
    columns: list[Column[Finding]] = [
        Column(
            _("kind"),
            lambda f: _(KIND_NAMES[f.kind]),
            tone=lambda f: "bad" if f.kind is Kind.BLIND_EDIT else "warning",
        ),
        Column(_("session"), lambda f: short_id(f.result.session_id), optional=True),
        Column(_("result"), lambda f: call_name(f.result), stretch=True),
        Column(_("line"), _first_line, lambda line: str(line or "")),
        Column(_("hidden line"), _gist, stretch=True),
        Column(_("later step"), _later_step, stretch=True, optional=is_brief),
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


def _gist(finding: Finding) -> str:
    """The hidden line without its padding and the rules around a title."""
    words = plain(finding.hidden).split()
    return " ".join(word for word in words if len(word) < 4 or word.strip("_=-"))


def _first_line(finding: Finding) -> int:
    return finding.lines[0] + 1 if finding.lines else 0


def _later_step(finding: Finding) -> str:
    return f"{finding.later.request + 1}: {call_name(finding.later)}" if finding.later else ""
