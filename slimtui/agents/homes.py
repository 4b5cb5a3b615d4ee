"""Where the agents keep their logs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents
from slimtui.agents.base import Agent
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.files import scan, stamp_of
from slimtui.stores.model import Store
from slimtui.stores.records import Stamp

DEMO = Path(__file__).resolve().parent.parent / "demo"
SNAPSHOT_FOLDER = "token-slimmer-results"
LOG_FOLDERS = ("sessions", "archived_sessions", "projects")
MAX_DEPTH = 6

_PATCH_FILE = "cordis.patch.yml"
_DSH_LOG = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?")
_NO_LOGS_WITHIN = ("node_modules", "tool-results", SNAPSHOT_FOLDER)


class Layout(NamedTuple):
    """What a store consists of at one moment."""

    logs: dict[str, Stamp]
    snapshot_roots: list[Path]
    problems: list[str]


def named_place(home: Path | None) -> Path | None:
    """`home`, else `DSH_HOME`. One that is not there is an error."""
    if home is None and not (home := _from_environment("DSH_HOME")):
        return None
    place = Path(os.path.expanduser(home))
    if not (place.is_dir() or place.is_file()):
        raise SlimtuiError(_("there is no folder or log at {path}").format(path=place))
    return place.resolve()


def usual_homes() -> list[Path]:
    """Those of dsh, Claude Code and Codex."""
    user = Path(os.path.expanduser("~"))
    return [
        user / ".dsh",
        _from_environment("CLAUDE_CONFIG_DIR") or user / ".claude",
        _from_environment("CODEX_HOME") or user / ".codex",
    ]


def _from_environment(name: str) -> Path | None:
    value = os.environ.get(name, "").strip()
    return Path(os.path.expanduser(value)) if value else None


def is_home(folder: Path) -> bool:
    return owner_of(folder) is not None


def owner_of(folder: Path) -> Agent | None:
    """The agent whose home `folder` is."""
    best = max(all_agents(), key=lambda agent: agent.claim(folder))
    return best if best.is_home(folder) else None


def find_home(home: Path | None) -> tuple[Agent, Path] | None:
    """The agent's home that `--home` means, or the user's own. No log is read."""
    if place := named_place(home):
        found = home_of(place)
        return (agent, found) if found and (agent := owner_of(found)) else None
    present = [(a, a.usual_home().resolve()) for a in all_agents() if a.usual_home().is_dir()]
    return next((each for each in present if survey(each[1]).logs), next(iter(present), None))


def holds_logs(store: Store, path: Path) -> bool:
    """Whether `path` lies where the store's logs are kept."""
    roots = [store.home / name for name in LOG_FOLDERS if store.home]
    return any(map(path.resolve().is_relative_to, [*roots, *store.log_roots]))


def has_config(folder: Path) -> bool:
    return os.path.isdir(folder / "profiles") or os.path.isfile(folder / _PATCH_FILE)


def home_of(place: Path) -> Path | None:
    """The home that `place` is, or in whose log folders it lies."""
    if is_home(place):
        return place
    folders = [place, *place.parents][:MAX_DEPTH]
    names = ("sessions",) if is_dsh_log(place.name) else LOG_FOLDERS
    return next((folder.parent for folder in folders if folder.name in names), None)


def is_dsh_log(path: str) -> bool:
    return _DSH_LOG.fullmatch(os.path.basename(path)) is not None


def survey(place: Path) -> Layout:
    home = home_of(place)
    moved, snapshot_roots = _configured_roots(home, _patches(home)) if home else ([], [])
    problems: list[str] = []
    if place == home:
        roots = dict.fromkeys([*(home / name for name in LOG_FOLDERS), *moved])
        paths = [path for root in roots for path in _logs_under(root, problems)]
    else:
        paths = _logs_under(place, problems) if os.path.isdir(place) else [str(place)]
    logs = {}
    for path in paths:
        try:
            logs[path] = stamp_of(os.stat(path))
        except OSError as error:
            problems.append(skipped(path, error))
    return Layout(logs, snapshot_roots, problems)


def skipped(path: str | Path, error: Exception) -> str:
    cause = error.strerror if isinstance(error, OSError) else error
    return _("{path} is skipped: {cause}").format(path=path, cause=cause)


def _logs_under(root: Path, problems: list[str]) -> list[str]:
    paths = sorted(_walk(str(root), MAX_DEPTH, problems, set()))
    generations = [(path, _DSH_LOG.fullmatch(os.path.basename(path))) for path in paths]
    ranked = sorted((int(name[1] or 0), path) for path, name in generations if name)
    if ranked and root.name != "projects":
        return list({os.path.dirname(path): path for _version, path in ranked}.values())
    # Codex compresses an idle rollout, and for a moment both are there.
    plain = set(paths)
    return [p for p in paths if not (p.endswith(".zst") and p.removesuffix(".zst") in plain)]


def _walk(folder: str, depth: int, problems: list[str], linked: set[str]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        problems.append(skipped(folder, error))
        return
    for entry in entries:
        with suppress(OSError):
            if entry.name.endswith((".jsonl", ".jsonl.zst", ".jsonl.zstd")) and entry.is_file():
                yield entry.path
            elif depth and entry.is_dir() and _may_hold_logs(entry, linked):
                yield from _walk(entry.path, depth - 1, problems, linked)


def _may_hold_logs(folder: os.DirEntry[str], linked: set[str]) -> bool:
    if folder.is_symlink():
        target = os.path.join(os.path.realpath(folder.path), "")
        if target in linked or folder.path.startswith(target):
            return False
        linked.add(target)
    return folder.name not in _NO_LOGS_WITHIN and not folder.name.startswith(".")


def _patches(home: Path) -> tuple[tuple[str | None, bytes], ...]:
    """The patch files that may move a root, by profile. Parsing all would be slow."""
    files: dict[str | None, Path] = {None: home / _PATCH_FILE}
    files.update({entry.name: Path(entry.path, _PATCH_FILE) for entry in scan(home / "profiles")})
    found = []
    for profile, file in files.items():
        with suppress(OSError):
            data = file.read_bytes().replace(b"\0", b"") if file.is_file() else b""
            if b"session-persistence" in data or b"rootDir" in data:
                found.append((profile, data))
    return tuple(found)


@lru_cache(8)
def _configured_roots(
    home: Path, patches: tuple[tuple[str | None, bytes], ...]
) -> tuple[list[Path], list[Path]]:
    """The session roots and snapshot roots of all profiles: a log does not say which wrote it."""
    sessions, snapshots = [], [home / SNAPSHOT_FOLDER]
    for profile, _data in patches:
        from slimtui.agents.dsh.cordis import load_config

        with suppress(SlimtuiError, OSError, RuntimeError, ValueError):
            config = load_config(home, profile)
            if config.session_root:
                sessions.append(config.session_root.resolve())
            root = config.plugin("token-slimmer").config.get("recovery.rootDir")
            if isinstance(root, str) and root.strip():
                snapshots.append((home / os.path.expanduser(root)).resolve())
    return sessions, list(dict.fromkeys(snapshots))
