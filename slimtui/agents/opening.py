"""Opening a store, and following it as the agent works."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents, homes
from slimtui.agents.homes import Layout
from slimtui.agents.workers import workers_reading
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.cache import Cache, Log
from slimtui.stores.deferred import collector_paused
from slimtui.stores.lineage import lineages
from slimtui.stores.model import Progress, Session, Store, no_progress
from slimtui.stores.originals import Originals, Records, check_snapshots
from slimtui.stores.plain_text import open_text
from slimtui.stores.sessions import Sources, build_session

__all__ = ["find_dsh_home", "open_store", "open_text", "refresh"]


class _Reading(NamedTuple):
    """What a `Store` was made from."""

    place: Path
    cache: Cache
    layout: Layout
    snapshots: Records
    logs: dict[str, Log]
    failures: dict[str, str]
    sessions: dict[Path, tuple[Sources, Session]]


def open_store(home: Path | None, progress: Progress = no_progress) -> Store:
    """A home, a folder of logs or one log. For None, the first store found, else the demo."""
    place, layout = _locate(home)
    cache = Cache.of(place)
    known = cache.recall_snapshots() or {}
    snapshots = check_snapshots(layout.snapshot_roots, known, progress)
    if snapshots is not known:
        cache.keep_snapshots(snapshots)
    with collector_paused():
        recalled = {
            path: Log(Path(path), digest, cache)
            for path in layout.logs
            if (digest := cache.recall(Path(path)))
        }
        before = _Reading(place, cache, layout, snapshots, recalled, {}, {})
        store, reading = _read(before, layout, snapshots, progress)
    packs = {log.digest.pack for log in reading.logs.values()}
    replaced = {log.digest.pack for log in recalled.values()} - packs
    cache.tidy((log.path for log in reading.logs.values()), packs, replaced)
    if not store.sessions and not homes.is_home(place):
        empty = _("{path} holds no dsh, Claude Code or Codex session").format(path=place)
        raise SlimtuiError(store.problems[0] if store.problems else empty)
    return store


def refresh(store: Store, progress: Progress = no_progress) -> Store:
    """The store as it is now. Sessions and results that have not changed are the same objects."""
    return (store.reopen and store.reopen(progress)) or store


def find_dsh_home(home: Path | None) -> Path | None:
    """The dsh home whose config goes with `home`, found without reading a log."""
    own = homes.usual_homes()[0]
    if homes.named_place(home) is None and homes.has_config(own):
        return own.resolve()
    place, layout = _locate(home)
    found = homes.home_of(place)
    return found if found and _looks_like_dsh(found, layout) else None


def _locate(home: Path | None) -> tuple[Path, Layout]:
    if place := homes.named_place(home):
        return place, homes.survey(place)
    for usual in filter(homes.is_home, homes.usual_homes()):
        layout = homes.survey(usual.resolve())
        if layout.logs or layout.problems:
            return usual.resolve(), layout
    return homes.DEMO, homes.survey(homes.DEMO)


def _looks_like_dsh(home: Path, layout: Layout) -> bool:
    return any(map(homes.is_dsh_log, layout.logs)) or homes.has_config(home)


def _reopen(before: _Reading, progress: Progress) -> Store | None:
    layout = homes.survey(before.place)
    snapshots = check_snapshots(layout.snapshot_roots, before.snapshots, progress)
    if layout == before.layout and snapshots is before.snapshots:
        return None
    with collector_paused():
        return _read(before, layout, snapshots, progress)[0]


def _read(
    before: _Reading, layout: Layout, snapshots: Records, progress: Progress
) -> tuple[Store, _Reading]:
    logs, failures = _read_logs(before, layout, progress)
    problems = [*layout.problems, *sorted(failures.values())]
    ordered = _distinct(logs, problems)
    digests = [log.digest for log in ordered]
    originals = Originals(snapshots, layout.snapshot_roots)
    sessions = {}
    for log, digest, lineage in zip(ordered, digests, lineages(digests), strict=True):
        old = before.sessions.get(log.path)
        if old and snapshots is before.snapshots and old[0][:3] == (log, digest, lineage):
            sessions[log.path] = old
        else:
            sources = Sources(log, digest, lineage, originals.trace(digest, lineage))
            sessions[log.path] = sources, build_session(sources, old)
    place, home = before.place, homes.home_of(before.place)
    reading = _Reading(place, before.cache, layout, snapshots, logs, failures, sessions)
    agents = Counter(digest.agent for digest in digests)
    agent = agents.most_common(1)[0][0] if agents else _likely_agent(place, layout)
    store = Store(
        agent,
        home,
        _("demo data") if place == homes.DEMO else _shortened(place),
        [session for _sources, session in sessions.values()],
        problems,
        place.is_relative_to(homes.DEMO),
        layout.snapshot_roots if agent == "dsh" else [],
        partial(_reopen, reading),
    )
    return store, reading


def _read_logs(
    before: _Reading, layout: Layout, progress: Progress
) -> tuple[dict[str, Log], dict[str, str]]:
    logs, failures, stale = {}, {}, []
    for path, stamp in layout.logs.items():
        if path in before.logs and before.logs[path].digest.stamp == stamp:
            logs[path] = before.logs[path]
        elif path in before.failures and before.layout.logs[path] == stamp:
            failures[path] = before.failures[path]
        else:
            stale.append(path)
    stale.sort(key=layout.logs.__getitem__, reverse=True)
    unread = {Path(path): layout.logs[path][0] for path in stale if path not in before.logs}
    done, total = 0, sum(layout.logs[path][0] for path in stale)

    def advance(offset: int) -> None:
        progress(min(done + offset, total), total)

    with workers_reading(unread, before.cache):
        for path in stale:
            file, stamp = Path(path), layout.logs[path]
            try:
                log = before.logs.get(path)
                if log is None:
                    digest = before.cache.recall(file) or before.cache.read(file, None, advance)
                    log = Log(file, digest, before.cache)
                logs[path] = log.updated(stamp, advance)
            except (OSError, SlimtuiError) as error:
                failures[path] = homes.skipped(path, error)
            done += stamp[0]
            advance(0)
    return logs, failures


def _distinct(logs: dict[str, Log], problems: list[str]) -> list[Log]:
    """Oldest first, without the files that hold no conversation or repeat a whole session."""
    found: dict[object, Log] = {}
    for _path, log in sorted(logs.items(), key=lambda item: (-item[1].digest.texts, item[0])):
        digest = log.digest
        if digest.texts or digest.gaps or digest.agent == "dsh":
            facts = digest.facts
            identity = facts["id"], facts.get("parent_id"), facts.get("started") or log.path
            if (first := found.setdefault(identity, log)) is not log:
                cause = _("it is a copy of {path}").format(path=first.path)
                problems.append(homes.skipped(log.path, SlimtuiError(cause)))
    return sorted(found.values(), key=_age)


def _age(log: Log) -> tuple[float, bool, float, Path]:
    facts = log.digest.facts
    return facts.get("started") or 0, bool(facts.get("parent_id")), log.digest.ended, log.path


def _likely_agent(place: Path, layout: Layout) -> str:
    """Of a store none of whose logs could be read."""
    return (homes.owner_of(place) or all_agents()[0]).name


def _shortened(place: Path) -> str:
    user = Path(os.path.expanduser("~"))
    return str("~" / place.relative_to(user) if place.is_relative_to(user) else place)
