"""One compaction in words, tables and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from slimtui.bill.money import Bill
from slimtui.i18n import N_, _
from slimtui.ledger.context.compaction import CompactionReview, Held, Outcome, Refetch, Topic
from slimtui.report.charts import Sentence
from slimtui.report.comparison.signs import HEAT_BARS
from slimtui.report.findings import call_name, result_json
from slimtui.report.paths import from_project
from slimtui.report.table import Column, Table
from slimtui.report.words import count, short_count

_TOPIC_NAMES = {
    Topic.PROMPT: N_("prompt"),
    Topic.FAILURE: N_("failure"),
    Topic.CHANGED: N_("changed"),
    Topic.READ: N_("file read"),
    Topic.OUTPUT: N_("output"),
}
_TOPIC_COUNTS = {
    Topic.PROMPT: N_("{count} of {all} prompts"),
    Topic.FAILURE: N_("{count} of {all} open failures"),
    Topic.CHANGED: N_("{count} of {all} changed files"),
    Topic.READ: N_("{count} of {all} files read"),
    Topic.OUTPUT: N_("{count} of {all} large outputs"),
}
MARKS = {
    Outcome.DROPPED: ("!", "bad", N_("not in the summary")),
    Outcome.MENTIONED: ("+", "good", N_("mentioned")),
    Outcome.KEPT: ("=", "muted", N_("kept word for word")),
    Outcome.UNKNOWN: ("?", "warning", N_("unknown")),
}


def verdict(review: CompactionReview, bill: Bill) -> list[Sentence]:
    """What the summary leaves out, and what the agent fetched again."""
    if not review.summary:
        left_out = Sentence(unreadable(review), "warning")
    elif counts := list(_dropped_counts(review.held)):
        words = _("The summary does not mention {things}.")
        left_out = Sentence(words.format(things=_(", ").join(counts)), "strong warning")
    else:
        left_out = Sentence(_("The summary mentions every prompt, file and open failure."), "good")
    if not review.refetches:
        return [left_out, Sentence(_("The agent fetched nothing of it again."))]
    fetched = _("Results fetched again afterwards: {count}, with {tokens} tokens.").format(
        count=len(review.refetches), tokens=count(sum(each.tokens for each in review.refetches))
    )
    if cost := sum(each.cost for each in review.refetches):
        fetched += " " + _("That cost {money}.").format(money=bill.money(cost))
    return [left_out, Sentence(fetched)]


def unreadable(review: CompactionReview) -> str:
    if review.compaction.is_encrypted:
        return _("The summary is encrypted, so nobody can see what it mentions.")
    return _("The summary is not in the log.")


def sizes(review: CompactionReview) -> str:
    words = _("Compacted before request {step}: {before} → {after} tokens.")
    return words.format(
        step=review.compaction.request + 1,
        before=count(review.tokens_before),
        after=count(review.tokens_after),
    )


def held_table(review: CompactionReview, with_mentions: bool = False) -> Table[Held]:
    """`with_mentions` sets the summary's line beside each thing that it mentions."""
    largest = max((held.tokens for held in review.held), default=0) or 1

    def heat(held: Held) -> int:
        return max(round((len(HEAT_BARS) - 1) * (held.tokens / largest) ** 0.5), 1)

    def tone(held: Held) -> str:
        return MARKS[held.outcome][1]

    def mention(held: Held) -> str:
        if held.outcome is not Outcome.MENTIONED or held.summary_line is None:
            return _(MARKS[held.outcome][2])
        return review.summary[held.summary_line].strip()

    columns: list[Column[Held]] = [
        Column("", lambda held: MARKS[held.outcome][0], tone=lambda held: f"strong {tone(held)}"),
        Column("", lambda held: HEAT_BARS[heat(held)], tone=lambda held: f"heat{heat(held)}"),
        Column(_("tokens"), lambda held: held.tokens, short_count, optional=True),
        Column("", lambda held: _(_TOPIC_NAMES[held.topic]), tone=lambda _held: "accent"),
        Column(
            _("what the model had"),
            lambda held: from_project(held.text[:1000], review.session.project),
            stretch=True,
            tone=lambda held: "bad" * (held.outcome is Outcome.DROPPED),
            keeps_end=lambda held: held.topic in (Topic.CHANGED, Topic.READ),
        ),
    ]
    if with_mentions:
        columns.append(Column(_("what the summary says"), mention, stretch=True, tone=tone))
    return Table("", columns, review.held)


def gravest_first(table: Table[Held]) -> Table[Held]:
    order = list(Outcome)
    return replace(table, rows=sorted(table.rows, key=lambda held: order.index(held.outcome)))


def refetch_table(review: CompactionReview, bill: Bill) -> Table[Refetch]:
    columns: list[Column[Refetch]] = [
        Column(_("fetched again"), lambda each: call_name(each.result), stretch=True),
        Column(_("request"), lambda each: each.result.request + 1, count),
        Column(_("tokens"), lambda each: each.tokens, count),
        Column(_("cost"), lambda each: each.cost or None, bill.money),
    ]
    return Table("", columns, review.refetches)


def review_json(review: CompactionReview) -> dict[str, Any]:
    return {
        "session": review.session.id,
        "step": review.compaction.request + 1,
        "tokensBefore": review.tokens_before,
        "tokensAfter": review.tokens_after,
        "encrypted": review.compaction.is_encrypted,
        "summary": "\n".join(review.summary) or None,
        "held": [
            {
                "kind": held.topic,
                "text": held.text,
                "tokens": held.tokens,
                "outcome": held.outcome,
                "summaryLine": None if held.summary_line is None else held.summary_line + 1,
            }
            for held in review.held
        ],
        "fetchedAgain": [
            result_json(each.result) | {"tokens": each.tokens, "cost": round(each.cost, 6)}
            for each in review.refetches
        ],
    }


def _dropped_counts(held: Sequence[Held]) -> Iterator[str]:
    for topic, words in _TOPIC_COUNTS.items():
        outcomes = [each.outcome for each in held if each.topic is topic]
        if dropped := outcomes.count(Outcome.DROPPED):
            yield _(words).format(count=dropped, all=len(outcomes))
