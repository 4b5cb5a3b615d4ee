"""The plugin's own records beside ours, and its snapshots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.dsh.cordis import Config
from slimtui.agents.dsh.plugin_records import read_plugin_records
from slimtui.i18n import N_, _
from slimtui.ledger.auditor import Audit, Auditor
from slimtui.ledger.plugin_check import Difference, check_plugin
from slimtui.ledger.serving import PLUGIN
from slimtui.recovery.snapshots import Snapshot, list_snapshots, parse_time
from slimtui.report.findings import call_name, result_json
from slimtui.report.table import Column, Table
from slimtui.report.words import count, moment, percent, short_id
from slimtui.stores.model import Progress, RecoveryRead, Store, no_progress

LATEST_EVENTS = 200
_STATES = {"intact": N_("intact"), "changed": N_("changed"), "missing": N_("missing")}


class PluginReport:
    def __init__(
        self, auditor: Auditor, audit: Audit, config: Config, progress: Progress = no_progress
    ) -> None:
        self.records = read_plugin_records(config.home, config.settings(PLUGIN))
        self.check = check_plugin(auditor, audit, config, self.records.activations, progress)
        started = self.records.started or 0
        since = [result for result in auditor.store.results if (result.time or 0) >= started]
        slimmed = [result for result in since if result.slimmed_by]
        reads = [result.recovery_read for result in since]
        self.ours = {
            "resultsSeen": len(since) - reads.count(RecoveryRead.VERIFIED),
            "resultsBounded": len(slimmed),
            "tokensIn": sum(result.text_stats.tokens for result in slimmed),
            "tokensOut": sum(result.logged_tokens for result in slimmed),
            "recoveryBypassed": reads.count(RecoveryRead.VERIFIED),
            "recoveryUnverified": reads.count(RecoveryRead.UNVERIFIED),
        }
        """The stats file's counters, from the logs of the same span of time."""

    def verdict(self) -> str:
        checked, differences = self.check
        if differences:
            return _(
                "{count} of {checked} recorded results differ from the prediction under the "
                "recorded settings. Your plugin may not be 1.1.0, or its config has changed."
            ).format(count=len(differences), checked=checked)
        if not checked:
            return _("No recorded result has an intact original to check the prediction against.")
        return _("All {checked} intact originals reproduce their logged text.").format(
            checked=checked
        )

    def parts(self, events: int = LATEST_EVENTS) -> list[Table[Any] | str]:
        tables: list[Table[Any]] = [self._differences(), self._stats(), self._events(events)]
        return [self.verdict(), *self.records.problems, *(t for t in tables if t.rows)]

    def as_json(self) -> dict[str, Any]:
        return {
            "stats": self.records.stats or None,
            "sinceStart": self.ours if self.records.stats else None,
            "events": len(self.records.events),
            "checked": self.check.checked,
            "differing": [result_json(difference.result) for difference in self.check.differences],
            "problems": self.records.problems,
        }

    def _differences(self) -> Table[Difference]:
        columns: list[Column[Difference]] = [
            Column(_("result"), lambda row: call_name(row.result), stretch=True),
            Column(_("recorded"), lambda row: row.result.logged_tokens, count),
            Column(_("predicted"), lambda row: row.predicted_tokens, count),
        ]
        return Table(_("Results that differ"), columns, self.check.differences)

    def _stats(self) -> Table[str]:
        stats = self.records.stats
        columns: list[Column[str]] = [
            Column(_("counter"), str),
            Column(_("the plugin's"), lambda name: _number(stats.get(name)), count),
            Column(_("from the logs"), self.ours.get, count),
        ]
        note = _(
            "The file covers only the plugin's last start, at {time}, and its tokens only the "
            "changed results. Where an original is gone, the logs give its slimmed size."
        ).format(time=moment(self.records.started))
        return Table(_("The plugin's stats file"), columns, list(self.ours) if stats else [], note)

    def _events(self, most: int) -> Table[dict[str, Any]]:
        def details(event: dict[str, Any]) -> str:
            return " ".join(f"{k}={v}" for k, v in event.items() if k not in ("at", "surface"))

        columns: list[Column[dict[str, Any]]] = [
            Column(_("time"), lambda event: moment(parse_time(event.get("at")))),
            Column(_("event"), lambda event: event.get("surface", "")),
            Column(_("details"), details, stretch=True),
        ]
        events = self.records.events
        title = _("The plugin's event log: the latest {shown} of {count}")
        latest = events[: -most - 1 : -1]
        return Table(title.format(shown=len(latest), count=len(events)), columns, latest)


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
