"""Choosing results: by tool and count, or by a filter such as `tool:pwsh size>2000`."""

import operator
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, overload

from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.ledger.scope import WHOLE_STORE, Scope, day_start
from slimtui.stores.model import Progress, Result, Session, Store, no_progress
from slimtui.stores.search import results_containing
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.ledger.forecast import Forecast

EACH_TOOL = "list"
FILTER_HELP = N_(
    "text:nil pointer finds those words in the results. Also tool:pwsh type:log outcome:slimmed "
    "session:3f2a project:shop since:2026-12-01 until:2026-12-31 size>2000 saving>50 findings>0, "
    "or first any word of the command or path. Empty clears the filter."
)
_TERM = re.compile(
    r"(text|tool|type|outcome|session|project|since|until)[:：](.+)|(size|saving|findings)([<>]=?)(.*)"
)
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_NUMBERS: Mapping[str, Callable[[Prediction], float]] = {
    "size": lambda p: p.tokens_in,
    "saving": lambda p: 100 * p.saving,
    "findings": lambda p: len(p.findings),
}
_NAMES: Mapping[str, Callable[[Prediction], str]] = {
    "tool": lambda p: p.result.call.tool,
    "type": lambda p: p.result.text_stats.content_type,
    "outcome": lambda p: p.outcome,
}


class LargestResults(Sequence[Result]):
    """A store's results, largest first. Its length and its first need only one session built."""

    def __init__(self, store: Store, tool: str | None = None, most: int | None = None) -> None:
        self._tool = tool and tool.casefold()
        self._sizes = [
            (session, size)
            for session in store.sessions
            for name, size in session.sizes_by_tool.items()
            if self._is_wanted(name)
        ]
        self._length = min(sum(size[0] for _session, size in self._sizes), most or sys.maxsize)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Result]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if self._length == 1 or (self._length and index in (0, slice(1), slice(0, 1))):
            session, _size = max(self._sizes, key=lambda each: each[1][1])
            return self._of([session])[:1][index]
        return self._all[index]

    @cached_property
    def _all(self) -> list[Result]:
        return self._of(dict.fromkeys(session for session, _size in self._sizes))[: self._length]

    def _of(self, sessions: Iterable[Session]) -> list[Result]:
        results = (r for session in sessions for r in session.results if not r.inherited)
        return largest_first([result for result in results if self._is_wanted(result.call.tool)])

    def _is_wanted(self, tool: str) -> bool:
        return self._tool is None or tool.casefold() == self._tool


class Selection(NamedTuple):
    """Some results for the inspector's list, and what to call them."""

    title: str
    results: Sequence[Result]


class Filter(NamedTuple):
    text: str = ""
    scope: Scope = Scope()
    """The part of it that is about sessions and dates."""
    tests: "tuple[Callable[[Prediction], bool], ...]" = ()
    phrases: tuple[str, ...] = ()
    """What a result's text must hold, in any case."""

    def within(self, scope: Scope) -> Filter:
        """With those of the scope's limits that it does not set itself."""
        limits = (own or given for own, given in zip(self.scope, scope, strict=True))
        return self._replace(scope=Scope._make(limits))

    def passes(self, prediction: Prediction) -> bool:
        """Apart from `scope` and `phrases`."""
        return all(test(prediction) for test in self.tests)

    def scope_in(self, forecast: Forecast, progress: Progress = no_progress) -> Scope:
        """What it lets through of a forecast for the whole store. It may read every text."""
        if not (self.tests or self.phrases):
            return self.scope
        sessions = list(filter(self.scope.has_session, forecast.sessions))
        found = [
            {result.key for result in results_containing(sessions, phrase, progress=progress)}
            for phrase in self.phrases
        ]
        if self.tests:
            found.append({p.result.key for p in forecast.predictions if self.passes(p)})
        return self.scope._replace(keys=frozenset(set.intersection(*found)))


def largest_first(results: Sequence[Result]) -> list[Result]:
    # A lone file is measured only after it is on the screen.
    return (
        sorted(results, key=lambda r: -r.text_stats.tokens) if len(results) > 1 else list(results)
    )


def select(
    store: Store, tool: str | None, count: int | None, scope: Scope = WHOLE_STORE
) -> Selection:
    """All results; the `count` largest of `tool`; or, for `list`, of each tool."""
    if scope != WHOLE_STORE:
        inside = within(scope, store.results, store)
        store = replace(store, sessions=[Session("", Path(), results=inside)])
    if tool is None:
        return Selection("", store.results if store.is_plain_text else LargestResults(store))
    counts: Counter[str] = Counter()
    for session in store.sessions:
        counts.update({name: size[0] for name, size in session.sizes_by_tool.items()})
    if tool == EACH_TOOL:
        largest = [
            r
            for name in dict.fromkeys(map(str.casefold, counts))
            for r in LargestResults(store, name, count or 1)
        ]
        return Selection(_("each tool's largest"), largest_first(largest))
    found: Sequence[Result] = LargestResults(store, tool, count)
    total = sum(number for name, number in counts.items() if name.casefold() == tool.casefold())
    if not total:
        # Codex has no tool named bash or read, but calls that count as one.
        found = largest_first([r for r in store.results if r.origin.tool == tool.casefold()])
        total, found = len(found), found[:count]
    if not total:
        present = ", ".join(f"{name} ({number})" for name, number in counts.most_common())
        message = _("{store} has no result of {tool}. Its tools: {tools}")
        raise SlimtuiError(message.format(store=store.label, tool=tool, tools=present or _("none")))
    title = _("{tool}, largest {count} of {total}") if count and count < total else "{tool}"
    return Selection(title.format(tool=tool, count=count, total=total), found)


def within(scope: Scope, results: Iterable[Result], store: Store) -> list[Result]:
    ids = {session.id for session in store.sessions if scope.has_session(session)}
    return [result for result in results if result.session_id in ids and scope.has_result(result)]


def parse_filter(text: str) -> Filter:
    """Terms must all hold; `tool:read,bash` takes either. `text:` runs on to the next term."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.escape, words.commenters, words.quotes = True, "", "", '"'
    try:
        terms = list(words)
    except ValueError:
        raise SlimtuiError(_("a quotation mark is not closed")) from None
    scope, tests, phrases = Scope(), [], list[str]()
    is_in_phrase = False
    for term in terms:
        match = _TERM.fullmatch(term)
        if match:
            is_in_phrase = match[1] == "text" and f'{match[2]}"' not in text
        if not match and is_in_phrase:
            phrases[-1] += f" {term}"
        elif not match:
            tests.append(_mentions(term.casefold()))
        elif match[3]:
            tests.append(_compares(*match.group(3, 4, 5)))
        elif match[1] == "text":
            phrases.append(match[2])
        elif match[1] in _NAMES:
            tests.append(_is_one_of(_NAMES[match[1]], match[2].casefold().split(",")))
        else:
            scope = narrow(scope, match[1], match[2])
    return Filter(text, scope, tuple(tests), tuple(phrases))


def narrow(scope: Scope, field: str, text: str) -> Scope:
    """By project, session, since or until; both dates are included."""
    if field == "since":
        return scope._replace(since=day_start(text))
    if field == "until":
        return scope._replace(until=day_start(text, days_later=1))
    return scope._replace(project=text) if field == "project" else scope._replace(session=text)


def _mentions(word: str) -> Callable[[Prediction], bool]:
    return lambda p: word in f"{p.result.call.tool} {p.result.call.subject}".casefold()


def _is_one_of(
    name_of: Callable[[Prediction], str], names: list[str]
) -> Callable[[Prediction], bool]:
    return lambda p: name_of(p).casefold() in names


def _compares(name: str, sign: str, text: str) -> Callable[[Prediction], bool]:
    try:
        number = float(text.lower().rstrip("%").replace(",", "").replace("k", "e3"))
    except ValueError:
        raise SlimtuiError(_("{name} needs a number, as in {name}>50").format(name=name)) from None
    return lambda p: _COMPARISONS[sign](_NUMBERS[name](p), number)
