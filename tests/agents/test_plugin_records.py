import json

import pytest

from slimtui.agents.dsh import plugin_records
from slimtui.agents.dsh.plugin_records import read_plugin_records

SETTINGS = {"statsPath": "<DSH_HOME>/stats.json"}
START = {"surface": "activation", "at": "2026-01-01T00:00:00Z"}
SECONDS = 1_767_225_600


def write_log(home, *lines, codec="utf-8"):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\r\n" for line in lines)
    (home / "stats.json.log").write_bytes(text.encode(codec))


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_activations_give_their_time_and_the_options_that_they_log(tmp_path, codec):
    options = {"maxResultTokens": 500, "recoveryEnabled": False, "version": "1.1.0"}
    result = {**START, "surface": "tool-result", "maxResultTokens": 1}
    write_log(tmp_path, START | options, result, "", {"surface": "activation"}, codec=codec)
    (tmp_path / "stats.json").write_text(json.dumps({"startedAt": START["at"]}, indent=2))
    records = read_plugin_records(tmp_path, SETTINGS)
    assert records.activations == [(SECONDS, {"maxResultTokens": 500, "recovery.enabled": False})]
    assert (len(records.events), records.started, records.problems) == (3, SECONDS, [])


def test_bad_lines_are_counted_and_the_rest_are_read(tmp_path):
    write_log(tmp_path, "[1]", START, '{"surface": "activ')
    records = read_plugin_records(tmp_path, SETTINGS)
    [problem] = records.problems
    assert len(records.activations) == 1 and "2 records could not be read" in problem


def test_a_log_that_is_absent_switched_off_or_too_large_gives_nothing(tmp_path, monkeypatch):
    assert read_plugin_records(tmp_path, SETTINGS) == ({}, [], [])
    write_log(tmp_path, START)
    assert read_plugin_records(tmp_path, {"statsPath": ""}) == ({}, [], [])
    monkeypatch.setattr(plugin_records, "MAX_BYTES", 9)
    records = read_plugin_records(tmp_path, SETTINGS)
    assert not records.events and "is over" in records.problems[0]
