"""Bringing the indexes of a store's logs up to date, on several cores if there is much to read."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from slimtui.agents import all_agents
from slimtui.agents.base import Agent
from slimtui.agents.survey import skipped
from slimtui.decoding import chosen_encoding, use_encoding
from slimtui.errors import SlimtuiError
from slimtui.stores.cache import Cache
from slimtui.stores.cached_log import CachedLog, LogReading
from slimtui.stores.databases import UnreadableDatabase, address_of, file_of
from slimtui.stores.files import code_stamp, module_stamp
from slimtui.stores.model import Progress
from slimtui.stores.records import NO_STAMP, LogIndex, Source, Stamp
from slimtui.stores.workers import workers_running
lazy from slimtui.stores.logs.reading import read_log, read_session
lazy from slimtui.stores.texts import TextWriter

BYTES_PER_WORKER = 8 * 2**20
"""About what this process reads while another one starts."""
USAGE_BYTES_PER_WORKER = 2 * BYTES_PER_WORKER
LONG_READ_BYTES = 2 * 2**20
COMPRESSION = 5
_INDEXING_CODE = ("agents", "decoding.py", "engines", "recovery", "stores", "tokens")


class Failure(NamedTuple):
    stamp: Stamp
    message: str


class Logs(NamedTuple):
    read: dict[str, CachedLog]
    failed: dict[str, Failure]


def log_reading() -> LogReading:
    agents = all_agents()
    code = [module_stamp(type(agent).__module__) for agent in agents]
    version = zlib.crc32(f"{chosen_encoding()} {code}".encode(), code_stamp(*_INDEXING_CODE))
    databases = {agent.name: agent.database for agent in agents if agent.database}
    return LogReading(Cache(), version, partial(_readers, agents), databases)


def _readers(agents: list[Agent]) -> list[type]:
    return [agent.reader() for agent in agents]


def read_logs(
    reading: LogReading,
    stamps: dict[str, Stamp],
    before: Logs,
    progress: Progress,
    most: int,
    before_long_read: Callable[[Logs], None] | None = None,
) -> Logs:
    """`before` is what this process has read already. `most` limits the workers.

    If there is much to read, `before_long_read` first gets the logs that need no reading.
    """
    logs = Logs({}, {})
    stale, new_bytes = [], 0
    for path, stamp in stamps.items():
        log = before.read.get(path) or reading.recall(path)
        if path in before.failed and before.failed[path].stamp == stamp:
            logs.failed[path] = before.failed[path]
        elif log and (log.is_as_followed(stamp) if path in before.read else log.is_current(stamp)):
            logs.read[path] = log
        else:
            stale.append(path)
            new_bytes += _plain_size(path, abs(stamp.size - (log.index.stamp.size if log else 0)))
    if before_long_read and new_bytes >= LONG_READ_BYTES:
        before_long_read(logs)
    stale.sort(key=stamps.__getitem__, reverse=True)
    done, total = 0, sum(stamps[path].size for path in stale)

    def advance(offset: int) -> None:
        progress(min(done + offset, total), total)

    unread = [path for path in stale if path not in before.read]
    work = sum(_plain_size(path, stamps[path].size) for path in unread[1:])
    unreadable: dict[str, Failure] = {}
    workers = min(most, work // BYTES_PER_WORKER)
    with workers_running(partial(_open, reading, stamps), unread, workers):
        for path in stale:
            if failure := unreadable.get(file_of(path)):
                logs.failed[path] = failure
                continue
            log, stamp = before.read.get(path), stamps[path]
            try:
                logs.read[path] = (
                    log.followed(stamp, advance) if log else reading.open(path, stamp, advance)
                )
            except UnreadableDatabase as error:
                # It may be free again at the next look, whether or not it has changed.
                failure = Failure(NO_STAMP, skipped(path, error))
                logs.failed[path] = unreadable[file_of(path)] = failure
            except (OSError, SlimtuiError) as error:
                logs.failed[path] = Failure(stamp, skipped(path, error))
            done += stamp.size
            advance(0)
    return logs


def _plain_size(path: str, size: int) -> int:
    return size * COMPRESSION if path.endswith((".zst", ".zstd")) else size


def read_usage(
    reading: LogReading, stamps: dict[str, Stamp], progress: Progress
) -> Iterator[CachedLog]:
    """Logs with their requests alone, which are not cached. The full read will name any fault."""
    paths = sorted(stamps, key=stamps.__getitem__, reverse=True)
    work = sum(_plain_size(path, stamps[path].size) for path in paths[1:])
    read = partial(_usage_index, all_agents(), chosen_encoding(), stamps)
    failed = set()
    with workers_running(read, paths, work // USAGE_BYTES_PER_WORKER) as answers:
        for done, path in enumerate(paths):
            progress(done, len(paths))
            # A locked database would be waited for again at each of its sessions.
            if file_of(path) not in failed:
                try:
                    yield CachedLog(reading, answers.get(path) or read(path))
                except OSError, SlimtuiError:
                    failed.add(file_of(path))


def _usage_index(
    agents: list[Agent], encoding: str | None, stamps: dict[str, Stamp], path: str
) -> LogIndex:
    use_encoding(encoding)
    readers = [agent.usage_reader() or agent.reader() for agent in agents]
    sources, texts = [Source(path, stamps[path], 0)], TextWriter()
    if address := address_of(path):
        database = next(agent.database for agent in agents if agent.name == address.agent)
        assert database
        return read_session(sources[0], database, readers, texts, has_texts=False)
    return read_log(sources, readers, texts)


def _open(reading: LogReading, stamps: dict[str, Stamp], path: str) -> None:
    reading.open(path, stamps[path])
