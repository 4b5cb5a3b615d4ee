"""Opening a store, and following it as the agent works."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents, homes
from slimtui.agents.homes import Layout
from slimtui.agents.reading import Logs, log_reading, read_logs
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.cache import Cache
from slimtui.stores.cached_log import CachedLog, LogReading
from slimtui.stores.lineage import lineages
from slimtui.stores.model import Home, Progress, Store, no_progress
from slimtui.stores.sessions import LoggedSession, SessionInputs, build_session, describe_gaps
from slimtui.stores.tracing import StoreSnapshots
from slimtui.stores.workers import MAX_WORKERS

_MAX_FORK_DEPTH = 100


class _Opened(NamedTuple):
    """What a `Store` was made from."""

    place: Path
    reading: LogReading
    layout: Layout
    snapshots: StoreSnapshots
    logs: Logs
    sessions: dict[str, LoggedSession]


def open_store(home: Path | None, progress: Progress = no_progress) -> Store:
    """A home, a folder of logs or one log. For None, the first store found, else the demo."""
    try:
        place, layout = homes.locate(home)
        store, opened = _open(place, layout, progress, MAX_WORKERS)
    except SlimtuiError:
        tidy_cache()
        raise
    opened.reading.cache.tidy([log.folder for log in opened.logs.read.values()])
    for session in opened.sessions.values():
        session.inputs.log.folder.check_originals(session.identity)
    if not store.sessions and place != layout.home:
        empty = _("{path} holds no dsh, Claude Code or Codex session").format(path=place)
        raise SlimtuiError(store.problems[0] if store.problems else empty)
    return store


def reopen_in_worker(place: Path) -> Store:
    """The store that another process has just opened."""
    return _open(place, homes.survey(place), no_progress, 0)[0]


def refresh(store: Store, progress: Progress = no_progress) -> Store:
    """The store as it is now. Sessions and results that have not changed are the same objects."""
    return (store.reopen and store.reopen(progress)) or store


def tidy_cache() -> None:
    """Delete what the cache holds of deleted or rewritten logs, as opening a store does."""
    Cache().tidy()


def _open(place: Path, layout: Layout, progress: Progress, workers: int) -> tuple[Store, _Opened]:
    reading = log_reading()
    snapshots = StoreSnapshots.recall(reading, place).checked(layout.snapshot_roots, progress)
    before = _Opened(place, reading, layout, snapshots, Logs({}, {}), {})
    store, opened = _read(before, layout, snapshots, progress, workers)
    snapshots.save(reading, place)
    return store, opened


def _reopen(before: _Opened, progress: Progress) -> Store | None:
    layout = homes.survey(before.place)
    snapshots = before.snapshots.checked(layout.snapshot_roots, progress)
    if layout == before.layout and snapshots is before.snapshots:
        return None
    return _read(before, layout, snapshots, progress, MAX_WORKERS)[0]


def _read(
    before: _Opened, layout: Layout, snapshots: StoreSnapshots, progress: Progress, workers: int
) -> tuple[Store, _Opened]:
    logs = read_logs(before.reading, layout.logs, before.logs, progress, workers)
    problems = [*layout.problems, *sorted(message for _stamp, message in logs.failed.values())]
    ordered = _distinct(logs, problems)
    supplements = [log.index for log in logs.read.values() if log.index.is_supplement]
    indexes = [log.index for log in ordered]
    sessions = {}
    for log, index, lineage in zip(ordered, indexes, lineages(indexes, supplements), strict=True):
        old = before.sessions.get(log.path)
        if old and snapshots is before.snapshots and old.inputs[:3] == (log, index, lineage):
            sessions[log.path] = old
        else:
            inputs = SessionInputs(log, index, lineage, snapshots.provenance(log, lineage))
            sessions[log.path] = build_session(inputs, old)
        is_owned = layout.owner and layout.owner.name == index.agent
        sessions[log.path].home = Home(index.agent, layout.home if is_owned else None)
    place = before.place
    opened = _Opened(place, before.reading, layout, snapshots, logs, sessions)
    used = [home for home, _count in Counter(s.home for s in sessions.values()).most_common()]
    gaps: Counter[str] = Counter()
    for index in indexes:
        gaps.update(index.gaps)
    store = Store(
        homes=used or [Home((layout.owner or all_agents()[0]).name, layout.home)],
        label=_("demo data") if place == homes.DEMO else _shortened(place),
        sessions=list(sessions.values()),
        problems=problems,
        is_demo=place.is_relative_to(homes.DEMO),
        snapshot_roots=layout.snapshot_roots,
        reopen=partial(_reopen, opened),
        log_roots=layout.log_roots,
        place=place,
        gaps=describe_gaps(gaps),
    )
    return store, opened


def _distinct(logs: Logs, problems: list[str]) -> list[CachedLog]:
    """Oldest first, without the files that hold no conversation or repeat a whole session."""
    found: dict[object, CachedLog] = {}
    for log in sorted(logs.read.values(), key=lambda log: (-log.index.text_count, log.path)):
        if log.index.is_session:
            facts = log.index.facts
            identity = facts["id"], facts.get("parent_id"), facts.get("started") or log.path
            if (first := found.setdefault(identity, log)) is not log:
                cause = _("it is a copy of {path}").format(path=first.path)
                problems.append(homes.skipped(log.path, SlimtuiError(cause)))
    parents = {log.index.facts["id"]: log.index.facts.get("parent_id") for log in found.values()}
    return sorted(found.values(), key=partial(_age, parents))


def _age(parents: dict[str, str | None], log: CachedLog) -> tuple[float, int, float, str]:
    """A fork may have its parent's starting time."""
    facts = log.index.facts
    parent, depth = facts.get("parent_id"), 0
    while parent and depth < _MAX_FORK_DEPTH:
        parent, depth = parents.get(parent), depth + 1
    return facts.get("started") or 0, depth, facts["ended"] or 0, log.path


def _shortened(place: Path) -> str:
    user = Path(os.path.expanduser("~"))
    return str("~" / place.relative_to(user) if place.is_relative_to(user) else place)
