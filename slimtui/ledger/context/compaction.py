"""What a real compaction took from the model, what its summary says of that, and what came back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.engines.steering import budget_name
from slimtui.engines.text.failures import find_incidents
from slimtui.engines.text.plain import plain_text, without_line_numbers
from slimtui.ledger.context.summary_text import SummaryText
from slimtui.ledger.context.timeline import Timeline
from slimtui.stores.model import NEVER, Compaction, Entry, Result, Session
from slimtui.tokens import count_tokens

_FAILURES_OF_A_RUN, _FAILURES_READ = 8, 200
_SAYS_NOTHING = r"(?i)at |traceback|\d+ failed|\W*(?:process )?exit(?:ed with)? (?:code|status)"
_USUAL_WORDS = r"(?i)fail(?:ed|ure)?|error|assert(?:ion)?|tests?|\.\w{1,3}\b|错误|失败|异常"
_LARGE_OUTPUT, _OUTPUTS_LISTED = 1000, 5
_LEAST_REPEATED = 100
_SHORTEST_TELLING_LINE = 12


class Topic(StrEnum):
    PROMPT = "prompt"
    FAILURE = "failure"
    CHANGED = "changed"
    READ = "read"
    OUTPUT = "output"


class Outcome(StrEnum):
    DROPPED = "dropped"
    """It left the context, and the summary does not mention it."""
    UNKNOWN = "unknown"
    """It left the context, and the summary cannot be read."""
    MENTIONED = "mentioned"
    KEPT = "kept"
    """It stayed in the context word for word."""


class Held(NamedTuple):
    """One thing that the model had before the compaction."""

    topic: Topic
    text: str
    """The prompt, the failure's line, the file's path, or the command."""
    tokens: int
    entry: Entry
    """The one that held most of it."""
    outcome: Outcome
    summary_line: int | None


class Refetch(NamedTuple):
    """A later result, most of whose lines the compaction had taken away."""

    result: Result
    tokens: int
    cost: float
    """Of carrying those lines from then on, and of its share of the request that asked for them."""


class CompactionReview(NamedTuple):
    session: Session
    compaction: Compaction
    tokens_before: int
    tokens_after: int | None
    """None if no request followed."""
    summary: Sequence[str]
    """Its lines; none if it is encrypted, or not in the log."""
    held: Sequence[Held]
    refetches: Sequence[Refetch]


def summary_compactions(session: Session) -> list[Compaction]:
    return [each for each in session.compactions if each.kind == "summary" and each.request]


def latest_compactions(sessions: Iterable[Session]) -> list[tuple[Session, Compaction]]:
    """The latest first."""
    found = [(session, each) for session in sessions for each in summary_compactions(session)]
    return sorted(found, key=lambda pair: (pair[1].time or 0, pair[1].request), reverse=True)


def review_compaction(
    timeline: Timeline, compaction: Compaction, billing: Billing
) -> CompactionReview:
    session, request = timeline.session, compaction.request
    gone = [e for e in session.entries if e.stop == request and e.results_until != NEVER]
    left = set(gone)
    staying = [e for e in session.entries if e.first <= request <= e.stop and e not in left]
    summaries = [e for e in staying if e.label == "summary" and e.first == request]
    summary = SummaryText("\n".join(map(_text, summaries)))
    # Some agents state the user's prompts anew, and do not keep the old entries.
    restated = {_text(entry) for entry in staying if entry.label == "prompt"}
    had = sorted([*gone, *(e for e in staying if e.first < request)], key=_arrival)

    def held(topic: Topic, text: str, tokens: int, entry: Entry) -> Held:
        if topic in (Topic.CHANGED, Topic.READ):
            line = summary.line_naming(names[text])
        elif topic is Topic.PROMPT:
            line = summary.line_about(text)
        else:
            line = summary.line_about(re.sub(_USUAL_WORDS, " ", text), is_prose=False)
        outcome = Outcome.DROPPED if line is None else Outcome.MENTIONED
        if entry not in left or (topic is Topic.PROMPT and text in restated):
            outcome = Outcome.KEPT
        elif not summary.lines:
            outcome = Outcome.UNKNOWN
        return Held(topic, text, tokens, entry, outcome, line)

    results = {result: entry for entry in had if (result := entry.result or entry.remains_of)}
    files = list(_files(results, timeline))
    names = _shortest_names([path for _topic, path, _tokens, _entry in files])
    found = [
        *(held(Topic.PROMPT, _text(e), timeline.tokens(e), e) for e in had if e.label == "prompt"),
        *(held(Topic.FAILURE, *failure) for failure in _open_failures(results, timeline)),
        *(held(*file) for file in files),
        *(held(Topic.OUTPUT, *output) for output in _largest_outputs(results, timeline)),
    ]
    before, *after = (step.size for step in timeline.steps[request - 1 : request + 1])
    refetches = list(_refetches(timeline, request, results, left, billing))
    return CompactionReview(
        session, compaction, before, next(iter(after), None), summary.lines, found, refetches
    )


def _text(entry: Entry) -> str:
    return "\n".join(entry.text.load()) if entry.text else ""


def _arrival(entry: Entry) -> tuple[int, int]:
    return entry.first, entry.results_before


def _files(
    results: dict[Result, Entry], timeline: Timeline
) -> Iterator[tuple[Topic, str, int, Entry]]:
    """The changed files and then the others, each largest first, with all their tokens."""
    sizes: dict[str, Counter[Entry]] = defaultdict(Counter)
    changed: set[str] = set()
    for result, entry in results.items():
        for path in () if result.origin.is_error else result.call.reads:
            sizes[path][entry] += timeline.tokens(entry) // len(result.call.reads)
        for path, old_text, new_text in result.details().changes:
            sizes[path][entry] += timeline.tokens_of_text(old_text + new_text, entry)
            changed.add(path)
    for path in sorted(sizes, key=lambda path: (path not in changed, -sizes[path].total())):
        [(largest, _tokens)] = sizes[path].most_common(1)
        yield Topic.CHANGED if path in changed else Topic.READ, path, sizes[path].total(), largest


def _shortest_names(paths: Sequence[str]) -> dict[str, str]:
    """Each file's name, with as many folders as it takes to tell it from the others."""
    endings = {}
    for path in paths:
        parts = re.split(r"[\\/]", path)
        endings[path] = ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
    uses = Counter(ending for own in endings.values() for ending in own)
    return {path: next((e for e in own if uses[e] == 1), path) for path, own in endings.items()}


def _open_failures(
    results: dict[Result, Entry], timeline: Timeline
) -> Iterator[tuple[str, int, Entry]]:
    """What failed in the last run of each program."""
    last_runs = {
        budget_name(result.origin): (result, entry)
        for result, entry in results.items()
        if result.origin.command and not result.call.reads
    }
    for result, entry in last_runs.values():
        lines = plain_text(_text(entry)).split("\n")
        incidents = find_incidents(lines)
        heads = ([lines[n].removeprefix("E ").strip(" \t_=") for n in i.heads] for i in incidents)
        firsts = (next((h for h in own if not re.match(_SAYS_NOTHING, h)), "") for own in heads)
        # A test runner repeats each failure in its last lines, with the test's name before it.
        telling = list(dict.fromkeys(filter(None, firsts)))[-_FAILURES_READ:]
        named = [head for head in telling if sum(head in other for other in telling) == 1]
        if not named and (incidents or result.origin.is_error):
            named = [result.call.subject]
        for head in named[:_FAILURES_OF_A_RUN]:
            yield head, timeline.tokens(entry) // len(named), entry


def _largest_outputs(
    results: dict[Result, Entry], timeline: Timeline
) -> list[tuple[str, int, Entry]]:
    """Of the results that show no file."""
    others = [
        (r.call.subject, timeline.tokens(e), e) for r, e in results.items() if not r.call.reads
    ]
    large = (each for each in others if each[1] >= _LARGE_OUTPUT)
    return sorted(large, key=lambda each: -each[1])[:_OUTPUTS_LISTED]


def _refetches(
    timeline: Timeline, request: int, had: dict[Result, Entry], left: set[Entry], billing: Billing
) -> Iterator[Refetch]:
    """Until the next compaction: files read again, and calls repeated with no edit between."""
    session, costs = timeline.session, billing.costs(timeline.session)
    taken = {result for result, entry in had.items() if entry in left}
    lost = _lines_known(taken) - _lines_known(had.keys() - taken)
    files = {
        path for r in taken for path in (*r.call.reads, *(c.path for c in r.details().changes))
    }
    later = (each.request for each in summary_compactions(session) if each.request > request)
    stop = min(later, default=len(session.requests))
    calls = Counter(result.request for result in session.results)
    repeatable: set[str] = set()
    for index, result in enumerate(session.results):
        call = result.call
        if call.changes:
            repeatable.clear()
        elif result in taken and result.logged_tokens >= _LEAST_REPEATED:
            repeatable.add(call.signature)
        is_again = call.signature in repeatable or not files.isdisjoint(call.reads)
        if not (request <= result.request < stop and is_again):
            continue
        lines = _lines("\n".join(result.text.load()))
        again = lines & lost
        if 2 * len(again) > len(lines):
            lost -= again
            share = sum(map(len, again)) / sum(map(len, lines))
            tokens = share * count_tokens("\n".join(result.logged.load()), costs.models[index])
            asking = costs.one_more_request[result.request] / calls[result.request]
            yield Refetch(result, round(tokens), tokens * costs.per_token[index] + asking)


def _lines_known(results: Iterable[Result]) -> set[str]:
    """What the results showed, and what their calls wrote."""
    known: set[str] = set()
    for result in results:
        written = (change.new_text for change in result.details().changes)
        known |= _lines("\n".join([*result.text.load(), *written]))
    return known


def _lines(text: str) -> set[str]:
    # A script may print a file as one line of JSON.
    lines = map(str.strip, without_line_numbers(text.replace("\\n", "\n")).split("\n"))
    return {line for line in lines if len(line) >= _SHORTEST_TELLING_LINE}
