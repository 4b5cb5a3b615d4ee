"""For the tests that change the files of a home."""

import json
from datetime import UTC, datetime


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def add_claude_session(home, name, start, sizes, calls_per_prompt=5, fails=False):
    """A request of each size, a second apart, that reads one file. A fall is a compaction."""
    rows = []

    def add(kind, second, **fields):
        time = datetime.fromtimestamp(start + second, UTC).isoformat()
        parent = rows[-1]["uuid"] if rows else None
        row = {"type": kind, "uuid": f"{name}-{len(rows)}", "parentUuid": parent, "cwd": "/shop"}
        rows.append(row | {"sessionId": name, "timestamp": time, **fields})

    for number, (size, before) in enumerate(zip(sizes, [0, *sizes], strict=False)):
        if size < before:
            facts = {"trigger": "auto", "preTokens": before, "durationMs": 60_000}
            add("system", number, subtype="compact_boundary", compactMetadata=facts)
            rows[-1] |= {"logicalParentUuid": rows[-1]["parentUuid"], "parentUuid": None}
            add("user", number, isCompactSummary=True, message={"content": "The summary."})
        if number % calls_per_prompt == 0:
            add("user", number, message={"role": "user", "content": f"Task {number}."})
        call, hit = f"{name}-call-{number}", before * (size >= before)
        path = "/shop/same.py" if fails else f"/shop/{number}.py"
        use = {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}}
        usage = {"input_tokens": 0, "output_tokens": 100, "cache_read_input_tokens": hit}
        usage["cache_creation_input_tokens"] = size - hit
        reply = {"id": call, "model": "claude-opus-4-6", "content": [use], "usage": usage}
        add("assistant", number, requestId=call, message=reply)
        result = {"type": "tool_result", "tool_use_id": call, "content": "1\tx"}
        result["is_error"] = fails and number % 2 == 0
        add("user", number, message={"role": "user", "content": [result]})
    log = home / "projects" / "shop" / f"{name}.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
