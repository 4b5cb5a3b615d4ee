"""What the live process must know of Claude Code."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from slimtui.agents.claude.folders import session_folder
from slimtui.agents.live_host import LiveHost
from slimtui.decoding import decode_text
from slimtui.recovery.locations import LIVE_FOLDER
lazy from slimtui.agents.claude.tools import CLEARED
lazy from slimtui.agents.live_protocol import InSession, NewResult, Summary
lazy from slimtui.recovery.snapshots import parse_time

_LOG_LAG_SECONDS = 0.4
_LOG_END_BYTES = 32 * 2**20
_NUMBERED_LINE = r"(?m)^ *(\d+)[\t→](.*?)\r?$"


class ClaudeHost(LiveHost):
    def __init__(self) -> None:
        self._written_logs: dict[str, bool] = {}

    def session_id(self, message: InSession) -> str:
        return f"agent-{message.subagent}" if message.subagent else message.session

    def was_pruned(self, blocks: Sequence[str]) -> bool:
        return list(blocks) == [CLEARED]

    def result_times(self, message: InSession) -> dict[str, float]:
        logs = [Path(message.log)]
        if message.subagent:
            logs += Path(session_folder(message.log)).rglob(f"{self.session_id(message)}.jsonl")
        return {
            call.decode(): moment
            for log in logs
            for row, moment in _latest_rows(log, b'"type":"tool_result"')
            for call in re.findall(rb'"tool_use_id":"([\w-]+)"', row)
        }

    def with_cache_state(self, asked: Summary) -> Summary:
        """Claude Code forgets it at a resume."""
        if asked.cache_seconds_left is None:
            for row, moment in _latest_rows(Path(asked.log), b'"type":"assistant"'):
                is_long = b'"promptCacheRequested":"1h"' in row
                asked.cache_lifetime = "1h" if is_long else "5m"
                asked.cache_seconds_left = max(0, moment + (3600 if is_long else 300) - time.time())
                break
        return asked

    def must_pass(self, result: NewResult) -> bool:
        # REPL's output has no call.
        return result.tool == "REPL" or not self._is_logged(result)

    def snapshot_folders(self, home: str) -> list[Path]:
        return list(Path(home).glob(f"projects/*/*/{LIVE_FOLDER}/"))

    def with_moved_originals(self, argument: str, home: str) -> str:
        """EnterWorktree moves a session's folder to another project's."""
        projects = os.path.join(home, "projects", "")

        def moved(match: re.Match[str]) -> str:
            if os.path.exists(match[0]):
                return match[0]
            found = Path(projects).glob(f"*/{match['session']}/{LIVE_FOLDER}/{match['id']}")
            return str(next(found, match[0]))

        inside = rf"[^\\/]+[\\/](?P<session>[\w-]+)[\\/]{LIVE_FOLDER}[\\/](?P<id>\w+)"
        return re.sub(re.escape(projects) + inside, moved, argument)

    def shows_file(self, read: str, path: str, read_at: float) -> bool:
        shown = {int(number): line for number, line in re.findall(_NUMBERED_LINE, read)}
        text = decode_text(Path(path).read_bytes(), path)
        lines = dict(enumerate(re.split(r"\r?\n", text), 1))
        if not shown or not shown.items() <= lines.items():
            return False
        # Of lines that the read left out, only the file's time can tell.
        return len(shown) == len(lines) or os.path.getmtime(path) < read_at

    def _is_logged(self, message: InSession) -> bool:
        """With --no-session-persistence, Claude Code names a log and never writes to it."""
        is_first = message.session not in self._written_logs
        deadline = time.monotonic() + _LOG_LAG_SECONDS * is_first
        while not (is_written := self._written_logs.get(message.session) or _has_grown(message)):
            if time.monotonic() >= deadline:
                break
            time.sleep(0.02)
        self._written_logs[message.session] = is_written
        return is_written


def _latest_rows(log: Path, sign: bytes) -> Iterator[tuple[bytes, float]]:
    """The rows near the log's end that hold `sign`, the latest first, each with its time."""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_END_BYTES))
        for row in reversed(file.readlines()):
            # A row's own time follows its message, which may quote another.
            if sign in row and (stamps := re.findall(rb'"timestamp":"([^"]+)"', row)):
                yield row, parse_time(stamps[-1].decode()) or 0


def _has_grown(message: InSession) -> bool:
    try:
        written = os.path.getmtime(message.log)
    except OSError:
        return False
    # A file's time lags the clock by a tick, or on some file systems by up to two seconds.
    return written + (2 if written.is_integer() else 0.05) >= message.running_since
