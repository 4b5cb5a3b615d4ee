"""The saved originals of an agent's store, and those of the `slim` command."""

from collections.abc import Sequence
from pathlib import Path

from slimtui.i18n import N_, _
from slimtui.recovery.snapshots import Snapshot, VerifiedSnapshot
from slimtui.report.findings import call_name
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import count, moment, short_id
from slimtui.stores.model import Store

_DAMAGE = {"changed": N_("changed"), "missing": N_("missing")}


def snapshots_parts(found: Sequence[VerifiedSnapshot], store: Store) -> list[Section]:
    if not found:
        return [_("This store has no snapshots.")]
    calls = {result.key: call_name(result) for result in store.results}
    columns: list[Column[VerifiedSnapshot]] = [
        *_common_columns(),
        Column(_("session"), lambda each: short_id(each.snapshot.session_id), optional=True),
        Column(
            _("result"),
            lambda each: calls.get((each.snapshot.session_id, each.snapshot.call_id), ""),
            stretch=True,
        ),
    ]
    return [_summary(found), Table(_("Snapshots"), columns, found[::-1])]


def command_snapshots_parts(found: Sequence[VerifiedSnapshot], folder: Path) -> list[Section]:
    if not found:
        return [_("There are no snapshots in {path}.").format(path=folder)]
    command: Column[VerifiedSnapshot] = Column(
        _("command"), lambda each: each.snapshot.command, stretch=True
    )
    note = _("The folder is {path}").format(path=folder)
    columns = [*_common_columns(), command]
    return [Table(_("Saved by slim"), columns, found[::-1], f"{_summary(found)}\n{note}")]


def _summary(found: Sequence[VerifiedSnapshot]) -> str:
    said = [
        _("Originals that were saved before slimming: {amount}.").format(
            amount=amount([each.snapshot for each in found])
        )
    ]
    if damaged := sum(each.state != "intact" for each in found):
        note = _("Changed or missing, and so of no use: {count}.")
        said.append(note.format(count=count(damaged)))
    return " ".join(said)


def amount(snapshots: Sequence[Snapshot]) -> str:
    size = sum(each.total_bytes for each in snapshots)
    one, many = _("1 snapshot of {size} bytes"), _("{count} snapshots, {size} bytes in all")
    message = one if len(snapshots) == 1 else many
    return message.format(count=count(len(snapshots)), size=count(size))


def _common_columns() -> list[Column[VerifiedSnapshot]]:
    return [
        Column("id", lambda each: each.snapshot.id[:8]),
        Column(_("state"), _state, tone=lambda each: "good" if each.state == "intact" else "bad"),
        Column(_("time"), lambda each: moment(each.snapshot.created), optional=True),
        Column(
            _("expires"), lambda each: _("yes") if each.snapshot.expires else _("no"), optional=True
        ),
        Column(_("bytes"), lambda each: each.snapshot.total_bytes, count),
    ]


def _state(each: VerifiedSnapshot) -> str:
    if each.state != "intact":
        return _(_DAMAGE[each.state])
    return _("unfinished") if each.snapshot.is_unfinished else _("intact")
