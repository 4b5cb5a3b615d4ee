"""The plugin's own records beside ours, and its snapshots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.configuration import Configuration
from slimtui.i18n import N_, _
from slimtui.ledger.audit import Audit
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.plugin_check import Difference, Event, PluginCheck, check_plugin
from slimtui.recovery.snapshots import Snapshot, list_snapshots
from slimtui.report.findings import call_name, result_json
from slimtui.report.table import Column, Table
from slimtui.report.words import count, moment, percent, short_id
from slimtui.stores.model import Progress, Store, no_progress

LATEST_EVENTS = 200
_STATES = {"intact": N_("intact"), "changed": N_("changed"), "missing": N_("missing")}


class PluginReport:
    def __init__(
        self,
        auditor: Auditor,
        audit: Audit,
        config: Configuration,
        progress: Progress = no_progress,
    ) -> None:
        self.check = check_plugin(auditor, audit, config, progress)

    def parts(self, events: int = LATEST_EVENTS) -> list[Table[Any] | str]:
        return plugin_parts(self.check, events)

    def as_json(self) -> dict[str, Any]:
        return plugin_json(self.check)


def plugin_parts(check: PluginCheck, events: int = LATEST_EVENTS) -> list[Table[Any] | str]:
    tables: list[Table[Any]] = [_differences(check), _stats(check), _events(check, events)]
    return [_verdict(check), *check.problems, *(table for table in tables if table.rows)]


def plugin_json(check: PluginCheck) -> dict[str, Any]:
    return {
        "stats": check.stats,
        "sinceStart": check.logged_stats,
        "events": len(check.events),
        "checked": check.checked,
        "differing": [result_json(difference.result) for difference in check.differences],
        "problems": list(check.problems),
    }


def _verdict(check: PluginCheck) -> str:
    if check.differences:
        return _(
            "{count} of {checked} recorded results differ from the prediction under the "
            "recorded settings. Your plugin may not be 1.1.0, or its config has changed."
        ).format(count=len(check.differences), checked=check.checked)
    if not check.checked:
        return _("No recorded result has an intact original to check the prediction against.")
    return _("All {checked} intact originals reproduce their logged text.").format(
        checked=check.checked
    )


def _differences(check: PluginCheck) -> Table[Difference]:
    columns: list[Column[Difference]] = [
        Column(_("result"), lambda row: call_name(row.result), stretch=True),
        Column(_("recorded"), lambda row: row.result.logged_tokens, count),
        Column(_("predicted"), lambda row: row.predicted_tokens, count),
    ]
    return Table(_("Results that differ"), columns, check.differences)


def _stats(check: PluginCheck) -> Table[str]:
    stats, logged = check.stats or {}, check.logged_stats or {}
    columns: list[Column[str]] = [
        Column(_("counter"), str),
        Column(_("the plugin's"), lambda name: _number(stats.get(name)), count),
        Column(_("from the logs"), logged.get, count),
    ]
    note = _(
        "The file covers only the plugin's last start, at {time}, and its tokens only the "
        "changed results. Where an original is gone, the logs give its slimmed size."
    ).format(time=moment(check.started))
    return Table(_("The plugin's stats file"), columns, list(logged), note)


def _events(check: PluginCheck, most: int) -> Table[Event]:
    def details(event: Event) -> str:
        return " ".join(f"{k}={v}" for k, v in event.fields.items() if k not in ("at", "surface"))

    columns: list[Column[Event]] = [
        Column(_("time"), lambda event: moment(event.time)),
        Column(_("event"), lambda event: event.fields.get("surface", "")),
        Column(_("details"), details, stretch=True),
    ]
    title = _("The plugin's event log: the latest {shown} of {count}")
    latest = check.events[: -most - 1 : -1]
    return Table(title.format(shown=len(latest), count=len(check.events)), columns, latest)


class Checked(NamedTuple):
    snapshot: Snapshot
    state: str


def verify_snapshots(store: Store, progress: Progress = no_progress) -> list[Checked]:
    snapshots = [snapshot for root in store.snapshot_roots for snapshot in list_snapshots(root)]
    checked = []
    for done, snapshot in enumerate(snapshots):
        progress(done, len(snapshots))
        checked.append(Checked(snapshot, snapshot.state()))
    return checked


def root_sizes(rows: Sequence[Checked]) -> dict[Path, int]:
    """The bytes in each root. The quota holds for each, and by default each session has its own."""
    sizes: dict[Path, int] = {}
    for snapshot, _state in rows:
        sizes[snapshot.folder.parent] = sizes.get(snapshot.folder.parent, 0) + snapshot.total_bytes
    return sizes


def snapshots_parts(rows: Sequence[Checked], store: Store, quota: int) -> list[Table[Any] | str]:
    if not rows:
        return [_("This store has no snapshots.")]
    calls = {result.key: call_name(result) for result in store.results}
    sizes = root_sizes(rows).values()
    summary = _(
        "{count} snapshots, {intact} intact, {size} bytes in all. "
        "The fullest folder holds {share} of the quota of {quota} bytes."
    ).format(
        count=len(rows),
        intact=sum(row.state == "intact" for row in rows),
        size=count(sum(sizes)),
        share=percent(max(sizes) / quota if quota else None),
        quota=count(quota),
    )
    columns: list[Column[Checked]] = [
        Column("id", lambda row: row.snapshot.id[:8]),
        Column(
            _("hash"),
            lambda row: _(_STATES[row.state]),
            tone=lambda row: "good" if row.state == "intact" else "bad",
        ),
        Column(_("time"), lambda row: moment(row.snapshot.created), optional=True),
        Column(_("session"), lambda row: short_id(row.snapshot.session_id), optional=True),
        Column(_("bytes"), lambda row: row.snapshot.total_bytes, count),
        Column(
            _("result"),
            lambda row: calls.get((row.snapshot.session_id, row.snapshot.call_id), ""),
            stretch=True,
        ),
    ]
    return [summary, Table(_("Snapshots"), columns, rows)]


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and abs(value) < 2**63 else None
