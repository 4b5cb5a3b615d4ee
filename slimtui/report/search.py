"""The results that hold a text, each with its first line that does."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from slimtui.i18n import _
from slimtui.report.findings import result_json
from slimtui.report.paths import is_about_a_file, short_subject
from slimtui.report.table import Column, Table, more_note
from slimtui.report.words import count, moment, short_id
from slimtui.stores.model import Result

_CHARS_BEFORE = 16
_CHARS_SHOWN = 300


class Match(NamedTuple):
    result: Result
    line: int
    """From 1."""
    text: str
    """That line, from a little before the match."""
    times: int


def first_match(result: Result, pattern: re.Pattern[str]) -> Match:
    text = "\n".join(result.text.load())
    places = (match.start() for match in pattern.finditer(text))
    at = next(places, 0)
    line_start = text.rfind("\n", 0, at) + 1
    start = max(line_start, at - _CHARS_BEFORE)
    shown = text[start : start + _CHARS_SHOWN].partition("\n")[0].strip()
    line, times = text.count("\n", 0, at) + 1, 1 + sum(1 for _place in places)
    return Match(result, line, "…" * (start > line_start) + shown, times)


def matches_table(matches: Sequence[Match], total: int) -> Table[Match]:
    has_several_agents = len({match.result.home.agent for match in matches}) > 1
    columns: list[Column[Match]] = [
        Column(_("when"), lambda m: moment(m.result.time), optional=True),
        *[Column[Match](_("agent"), lambda m: m.result.home.agent)] * has_several_agents,
        Column(_("session"), lambda m: short_id(m.result.session_id)),
        Column(_("tool"), lambda m: m.result.call.tool),
        Column(
            "",
            lambda m: short_subject(m.result, m.result.project),
            keeps_end=lambda m: is_about_a_file(m.result),
        ),
        Column(_("line"), lambda m: m.line, str, optional=True),
        Column(_("first match"), lambda m: m.text, stretch=True, tone=lambda _m: "accent"),
    ]
    title = _("Results that hold it, newest first: {count}").format(count=count(total))
    return Table(title, columns, matches, more_note(total - len(matches)))


def match_json(match: Match) -> dict[str, Any]:
    found = {"time": match.result.time, "line": match.line, "text": match.text}
    return (
        result_json(match.result)
        | found
        | {"matches": match.times, "agent": match.result.home.agent}
    )
