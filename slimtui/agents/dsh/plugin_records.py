"""token-slimmer's own stats file and event log."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.decoding import decode_text
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.snapshots import parse_time

MAX_BYTES = 256 * 2**20
_ACTIVATION_KEYS = {
    "maxResultTokens": "maxResultTokens",
    "readMaxResultTokens": "readMaxResultTokens",
    "fullTextOnRepeat": "fullTextOnRepeat",
    "recoveryEnabled": "recovery.enabled",
}


class Activation(NamedTuple):
    """A start of the plugin, with the few options that it logs."""

    time: float
    values: dict[str, Any]


class PluginRecords(NamedTuple):
    stats: dict[str, Any]
    """Totals since the plugin last started; empty without a stats file."""
    events: list[dict[str, Any]]
    problems: list[str]

    @property
    def started(self) -> float | None:
        return parse_time(self.stats.get("startedAt"))

    @property
    def activations(self) -> list[Activation]:
        return [
            Activation(
                time, {key: event[name] for name, key in _ACTIVATION_KEYS.items() if name in event}
            )
            for event in self.events
            if event.get("surface") == "activation" and (time := parse_time(event.get("at")))
        ]


def read_plugin_records(home: Path | None, configured: Settings) -> PluginRecords:
    records = PluginRecords({}, [], [])
    if home is None or not configured["statsPath"]:
        return records
    path = home / configured["statsPath"].removeprefix("<DSH_HOME>/")
    log = Path(f"{path}.log")
    for file in filter(Path.is_file, (path, log)):
        try:
            if file.stat().st_size > MAX_BYTES:
                raise SlimtuiError(_("it is over {size} MiB").format(size=MAX_BYTES >> 20))
            text = decode_text(file.read_bytes(), file.name)
        except (OSError, SlimtuiError) as error:
            records.problems.append(f"{file}: {error}")
            continue
        rows = [
            _object(row) for row in ([text] if file is path else text.split("\n")) if row.strip()
        ]
        if None in rows:
            problem = _("{path}: {count} records could not be read")
            records.problems.append(problem.format(path=file, count=rows.count(None)))
        for row in filter(None, rows):
            records.stats.update(row) if file is path else records.events.append(row)
    return records


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text, parse_constant=str)
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None
