"""The plugin's own records beside ours."""

from typing import Any

from slimtui.i18n import _
from slimtui.ledger.plugin_check import Difference, Event, PluginCheck
from slimtui.report.findings import call_name, result_json
from slimtui.report.table import Column, Table
from slimtui.report.words import count, moment

LATEST_EVENTS = 200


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


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and abs(value) < 2**63 else None
