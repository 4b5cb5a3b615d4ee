"""Opening a store, which is any number of homes, and bringing it up to date."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents, get_agent, register_agent
from slimtui.agents.base import Agent
from slimtui.agents.homes import DEMO
from slimtui.agents.reading import Logs, log_reading, read_logs, read_usage
from slimtui.agents.survey import Layout, locate, skipped, survey
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.cached_log import CachedLog, LogReading
from slimtui.stores.databases import file_of
from slimtui.stores.gaps import UNREADABLE, describe_gaps
from slimtui.stores.lineage import Lineage, lineages
from slimtui.stores.model import Home, Progress, Session, SessionCache, Store, no_progress
from slimtui.stores.originals import StoreSnapshots
from slimtui.stores.records import Stamp
from slimtui.stores.sessions import LoggedSession, SessionInputs, build_session
from slimtui.stores.workers import MAX_WORKERS

_MAX_FORK_DEPTH = 100

UsageListener = Callable[[list[Session]], None]
"""Gets all of a store's sessions early, if reading it will take long. Their requests, side
requests and prompts are final, as is when they were compacted. What rests on text is missing."""


class _Opened(NamedTuple):
    """What a `Store` was made from."""

    reading: LogReading
    agent: str | None
    """The only one whose sessions are wanted."""
    layouts: list[Layout]
    snapshots: list[StoreSnapshots]
    """One for each layout."""
    logs: Logs
    sessions: dict[str, LoggedSession]


def open_store(
    named: Path | Sequence[Path] | None = None,
    progress: Progress = no_progress,
    agent: str | None = None,
    on_usage: UsageListener | None = None,
) -> Store:
    """Homes, folders of logs or single logs. With none, all the user's homes, else the demo."""
    reading = log_reading()
    try:
        layouts = locate(reading, [named] if isinstance(named, Path) else named or (), agent)
        store, opened = _open(reading, agent, layouts, progress, MAX_WORKERS, on_usage)
    except SlimtuiError:
        reading.tidy()
        raise
    for session in opened.sessions.values():
        session.inputs.log.cache.check_originals(session.identity)
    reading.tidy(opened.logs.read.values())
    is_wanted = any(each.is_home and agent in (None, each.homes[0].agent) for each in layouts)
    if not (store.sessions or is_wanted):
        empty = _("{path} holds no session of {agents}")
        titles = ", ".join(each.title for each in all_agents() if agent in (None, each.name))
        problems = store.problems or [empty.format(path=store.label, agents=titles)]
        raise SlimtuiError(problems[0])
    return store


def refresh(store: Store, progress: Progress = no_progress) -> Store:
    """The store as it is now. Sessions and results that have not changed are the same objects."""
    return (store.reopen and store.reopen(progress)) or store


def tidy_cache() -> None:
    """Delete what the cache holds of deleted or rewritten logs, as opening a store does."""
    log_reading().tidy()


def _open_in_worker(agents: list[Agent], agent: str | None, paths: list[Path]) -> Store:
    for each in agents:
        register_agent(each)
    reading = log_reading()
    store, _opened = _open(
        reading, agent, [survey(reading, path) for path in paths], no_progress, 0
    )
    return store


def _open(
    reading: LogReading,
    agent: str | None,
    layouts: list[Layout],
    progress: Progress,
    workers: int,
    on_usage: UsageListener | None = None,
) -> tuple[Store, _Opened]:
    snapshots = [
        StoreSnapshots.recall(reading, layout.path).checked(layout.snapshot_roots, progress)
        for layout in layouts
    ]
    nothing = _Opened(reading, agent, layouts, snapshots, Logs({}, {}), {})
    store, opened = _read(nothing, layouts, snapshots, progress, workers, on_usage)
    for layout, each in zip(layouts, snapshots, strict=True):
        each.save(reading, layout.path)
    return store, opened


def _reopen(before: _Opened, progress: Progress) -> Store | None:
    layouts = [survey(before.reading, layout.path) for layout in before.layouts]
    snapshots = [
        each.checked(layout.snapshot_roots, progress)
        for layout, each in zip(layouts, before.snapshots, strict=True)
    ]
    if (layouts, snapshots) == (before.layouts, before.snapshots):
        return None
    store, _opened = _read(before, layouts, snapshots, progress, MAX_WORKERS)
    before.reading.cache.finish_deleting()
    return store


def _read(
    before: _Opened,
    layouts: list[Layout],
    snapshots: list[StoreSnapshots],
    progress: Progress,
    workers: int,
    on_usage: UsageListener | None = None,
) -> tuple[Store, _Opened]:
    stamps = {path: stamp for layout in layouts for path, stamp in layout.logs.items()}
    found_in = {path: n for n, layout in enumerate(layouts) for path in layout.logs}
    early = partial(_tell_usage, on_usage, before, progress) if on_usage else None
    logs = read_logs(before.reading, stamps, before.logs, progress, workers, early)
    problems = [problem for layout in layouts for problem in layout.problems]
    problems += sorted(failure.message for failure in logs.failed.values())
    sessions = {}
    for log, lineage in _with_lineages(logs.read.values(), before.agent, problems):
        index = log.index
        number, old = found_in[log.path], before.sessions.get(log.path)
        home, traced = layouts[number].home_of(index.agent), snapshots[number]
        if old and traced is before.snapshots[number] and old.is_of(log, index, lineage, home):
            sessions[log.path] = old
        else:
            inputs = SessionInputs(log, index, lineage, traced.provenance(log, lineage))
            sessions[log.path] = build_session(inputs, home, old)
    opened = _Opened(before.reading, before.agent, layouts, snapshots, logs, sessions)
    return _store(opened, problems), opened


def _tell_usage(
    listener: UsageListener, opened: _Opened, progress: Progress, current: Logs
) -> None:
    """Logs that are `current` are not read again, and nor, later, are those read in full here."""
    found_in = {path: layout for layout in opened.layouts for path in layout.logs}
    quick: dict[str, Stamp] = {}
    full: dict[str, Stamp] = {}
    for path, layout in found_in.items():
        if path not in current.read:
            is_quick = not layout.homes or get_agent(layout.homes[0].agent).usage_reader()
            (quick if is_quick else full)[path] = layout.logs[path]
    logs = [*current.read.values(), *read_usage(opened.reading, quick, progress)]
    logs += read_logs(opened.reading, full, opened.logs, progress, MAX_WORKERS).read.values()
    sessions: list[Session] = []
    for log, lineage in _with_lineages(logs, opened.agent, []):
        home = found_in[log.path].home_of(log.index.agent)
        sessions.append(build_session(SessionInputs(log, log.index, lineage, {}), home, None))
        sessions[-1].cache = SessionCache()
    listener(sessions)


def _with_lineages(
    logs: Iterable[CachedLog], agent: str | None, problems: list[str]
) -> Iterator[tuple[CachedLog, Lineage]]:
    """Those that hold a session, each with what it has of its own."""
    wanted = [log for log in logs if agent in (None, log.index.agent)]
    ordered = _distinct(wanted, problems)
    supplements = [log.index for log in sorted(wanted, key=_fullest) if log.index.is_supplement]
    return zip(ordered, lineages([log.index for log in ordered], supplements), strict=True)


def _store(opened: _Opened, problems: list[str]) -> Store:
    layouts, sessions = opened.layouts, opened.sessions
    paths = [layout.path for layout in layouts]
    used = [layout for layout in layouts if not sessions.keys().isdisjoint(layout.logs)] or layouts
    homes = [home for home, _count in Counter(s.home for s in sessions.values()).most_common()]
    gaps: Counter[str] = Counter()
    for session in sessions.values():
        gaps.update(session.inputs.log_index.gaps)
    damaged = [s.path for s in sessions.values() if UNREADABLE in s.inputs.log_index.gaps]
    unreadable = describe_gaps({UNREADABLE: gaps[UNREADABLE]} if damaged else {})
    return Store(
        homes=homes or layouts[0].homes[:1] or [Home(get_agent(opened.agent or "").name)],
        label=" + ".join(_label(layout.path) for layout in used),
        sessions=list(sessions.values()),
        problems=list(dict.fromkeys(problems)),
        is_demo=all(path.is_relative_to(DEMO) for path in paths),
        paths=paths,
        log_roots=[root for layout in layouts for root in layout.log_roots],
        snapshot_roots=[root for layout in layouts for root in layout.snapshot_roots],
        reopen=partial(_reopen, opened),
        open_again=partial(_open_in_worker, all_agents(), opened.agent, paths),
        gaps=describe_gaps(gaps),
        losses=[f"{message} ({damaged[0]}{', …' * (len(damaged) > 1)})" for message in unreadable],
    )


def _distinct(logs: list[CachedLog], problems: list[str]) -> list[CachedLog]:
    """Oldest first, without the files that hold no conversation or repeat a whole session."""
    found: dict[object, CachedLog] = {}
    for log in sorted(logs, key=_fullest):
        if log.index.is_session:
            facts = log.index.facts
            identity = facts["id"], facts.get("parent_id"), facts.get("started") or log.path
            if (first := found.setdefault(identity, log)) is not log:
                cause = _("it is a copy of {path}").format(path=file_of(first.path))
                problems.append(skipped(log.path, SlimtuiError(cause)))
    parents = {log.index.facts["id"]: log.index.facts.get("parent_id") for log in found.values()}
    return sorted(found.values(), key=partial(_age, parents))


def _fullest(log: CachedLog) -> tuple[int, int, str]:
    """By what a read of the usage alone can tell too."""
    return -len(log.index.request_ids), -log.index.stamp.size, log.path


def _age(parents: dict[str, str | None], log: CachedLog) -> tuple[float, int, float, str]:
    """A fork may have its parent's starting time."""
    facts = log.index.facts
    parent, depth = facts.get("parent_id"), 0
    while parent and depth < _MAX_FORK_DEPTH:
        parent, depth = parents.get(parent), depth + 1
    return facts.get("started") or 0, depth, facts["ended"] or 0, log.path


def _label(path: Path) -> str:
    if path == DEMO:
        return _("demo data")
    user = Path(os.path.expanduser("~"))
    return str("~" / path.relative_to(user) if path.is_relative_to(user) else path)
