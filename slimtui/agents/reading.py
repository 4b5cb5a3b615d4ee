"""Bringing the indexes of a store's logs up to date, on several cores if there is much to read."""

import zlib
from functools import partial
from typing import NamedTuple

from slimtui.agents import all_agents
from slimtui.agents.base import Agent
from slimtui.agents.survey import skipped
from slimtui.decoding import chosen_encoding
from slimtui.errors import SlimtuiError
from slimtui.stores.cache import Cache
from slimtui.stores.cached_log import CachedLog, LogReading
from slimtui.stores.files import code_stamp, module_stamp
from slimtui.stores.model import Progress
from slimtui.stores.records import Stamp
from slimtui.stores.workers import helpers_running

BYTES_PER_WORKER = 8 * 2**20
"""About what this process reads while another one starts."""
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
    return LogReading(Cache(), version, partial(_readers, agents))


def _readers(agents: list[Agent]) -> list[type]:
    return [agent.reader() for agent in agents]


def read_logs(
    reading: LogReading, stamps: dict[str, Stamp], before: Logs, progress: Progress, most: int
) -> Logs:
    """`before` is what this process has read already. `most` limits the workers."""
    logs = Logs({}, {})
    stale = []
    for path, stamp in stamps.items():
        log = before.read.get(path) or reading.recall(path)
        if path in before.failed and before.failed[path].stamp == stamp:
            logs.failed[path] = before.failed[path]
        elif log and (log.is_as_followed(stamp) if path in before.read else log.is_current()):
            logs.read[path] = log
        else:
            stale.append(path)
    stale.sort(key=stamps.__getitem__, reverse=True)
    done, total = 0, sum(stamps[path][0] for path in stale)

    def advance(offset: int) -> None:
        progress(min(done + offset, total), total)

    unread = [path for path in stale if path not in before.read]
    work = sum(stamps[p][0] * (1 if p.endswith(".jsonl") else COMPRESSION) for p in unread[1:])
    with helpers_running(reading.open, unread, min(most, work // BYTES_PER_WORKER)):
        for path in stale:
            log, stamp = before.read.get(path), stamps[path]
            try:
                logs.read[path] = (
                    log.followed(stamp, advance) if log else reading.open(path, advance)
                )
            except (OSError, SlimtuiError) as error:
                logs.failed[path] = Failure(stamp, skipped(path, error))
            done += stamp[0]
            advance(0)
    return logs
