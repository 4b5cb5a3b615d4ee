import json

from slimtui.agents.opening import open_store
from slimtui.ledger.before_after import Conduct, conduct_around
from slimtui.live.comparison import Comparison


def test_failed_edits_and_repeats_are_counted_on_each_side(tmp_path):
    edit = {"file_path": "/a.py", "old_string": "a", "new_string": "b"}
    calls = [
        ("Bash", {"command": "make"}, False),
        ("Edit", edit, False),
        ("Bash", {"command": "make"}, False),
        ("Bash", {"command": "make"}, False),
        ("Edit", edit, True),
        ("Edit", edit, True),
    ]
    rows = []
    for n, (tool, arguments, failed) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{n}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "is_error": failed, "content": "x"}
        for role, block in (("assistant", use), ("user", result)):
            message = {"id": f"m{n}", "content": [block]}
            rows.append({"type": role, "timestamp": f"1970-01-01T00:00:1{n}Z", "message": message})
    log = tmp_path / "one.jsonl"
    log.write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    for _cold_then_cached in range(2):
        before, after = conduct_around(open_store(log).sessions, 13)
        assert before == Conduct(calls=3, edits=1)
        assert after == Conduct(calls=3, repeated_calls=3, edits=2, failed_edits=2, failed_calls=2)
    told = Comparison(13, before, after, str).as_json()
    assert [told[side]["failedEditsPerHundred"] for side in ("before", "after")] == [0, 100]
    assert told["before"]["costPerPrompt"] is None
