"""Rows of Claude Code and Codex logs."""

import json

from slimtui.agents.opening import open_store
from tests.stores.dsh_log import as_lines


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_lines(rows))
    return path


def read(folder, *rows):
    return open_store(save(folder / "log.jsonl", rows)).sessions[0]


def claude(kind, content, second=0, message=(), **fields):
    row = {"type": kind, "sessionId": "a", "cwd": "/w", **fields}
    time = f"2026-01-01T00:00:{second:02}Z"
    return {**row, "timestamp": time, "message": {"content": content, **dict(message)}}


def claude_reply(reply, content="Done.", output=5, **fields):
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 90, "cache_read_input_tokens": 800}
    message = {"id": reply, "model": "claude", "usage": {**usage, "output_tokens": output}}
    return claude("assistant", content, message=message, **fields)


def claude_step(reply, call, text, tool="Bash", failed=False, second=0, **arguments):
    use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
    return [claude_reply(reply, [use], second=second), claude("user", [result], second)]


def codex(kind, **payload):
    return {"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload}


def codex_says(role, text):
    return codex("response_item", type="message", role=role, content=[{"text": text}])


def codex_step(call, output, tool="exec_command", **arguments):
    fields = {"name": tool, "call_id": call, "arguments": json.dumps(arguments)}
    return [
        codex("response_item", type="function_call", **fields),
        codex("response_item", type="function_call_output", call_id=call, output=output),
    ]


def codex_usage(request):
    last = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": request}
    info = {"total_token_usage": {"input_tokens": 100 * request}, "last_token_usage": last}
    return codex("event_msg", type="token_count", info=info)
