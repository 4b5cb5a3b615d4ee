"""The saved originals of an agent's store, and those of the `slim` command."""

from collections.abc import Sequence
from pathlib import Path

from slimtui.i18n import N_, _
from slimtui.recovery.snapshots import VerifiedSnapshot
from slimtui.report.findings import call_name
from slimtui.report.table import Column, Part, Table
from slimtui.report.words import count, moment, short_id
from slimtui.stores.model import Store

_DAMAGE = {"changed": N_("changed"), "missing": N_("missing")}


def snapshots_parts(rows: Sequence[VerifiedSnapshot], store: Store) -> list[Part]:
    if not rows:
        return [_("This store has no snapshots.")]
    calls = {result.key: call_name(result) for result in store.results}
    columns: list[Column[VerifiedSnapshot]] = [
        *_common_columns(),
        Column(_("session"), lambda row: short_id(row.snapshot.session_id), optional=True),
        Column(
            _("result"),
            lambda row: calls.get((row.snapshot.session_id, row.snapshot.call_id), ""),
            stretch=True,
        ),
    ]
    return [_summary(rows), Table(_("Snapshots"), columns, rows[::-1])]


def command_snapshots_parts(rows: Sequence[VerifiedSnapshot], folder: Path) -> list[Part]:
    if not rows:
        return [_("There are no snapshots in {path}.").format(path=folder)]
    command: Column[VerifiedSnapshot] = Column(
        _("command"), lambda row: row.snapshot.command, stretch=True
    )
    note = _("They are in {path}, and slim --restore ID prints one.").format(path=folder)
    columns = [*_common_columns(), command]
    return [Table(_("Saved by slim"), columns, rows[::-1], f"{_summary(rows)} {note}")]


def _summary(rows: Sequence[VerifiedSnapshot]) -> str:
    return _("{count} snapshots, {intact} intact, {size} bytes in all.").format(
        count=count(len(rows)),
        intact=count(sum(row.state == "intact" for row in rows)),
        size=count(sum(row.snapshot.total_bytes for row in rows)),
    )


def _common_columns() -> list[Column[VerifiedSnapshot]]:
    return [
        Column("id", lambda row: row.snapshot.id[:8]),
        Column(_("state"), _state, tone=lambda row: "good" if row.state == "intact" else "bad"),
        Column(_("time"), lambda row: moment(row.snapshot.created), optional=True),
        Column(
            _("expires"), lambda row: _("yes") if row.snapshot.expires else _("no"), optional=True
        ),
        Column(_("bytes"), lambda row: row.snapshot.total_bytes, count),
    ]


def _state(row: VerifiedSnapshot) -> str:
    if row.state != "intact":
        return _(_DAMAGE[row.state])
    return _("unfinished") if row.snapshot.is_unfinished else _("intact")
