"""Writes dsh logs, for the cases that no recorded one has."""

import json
from compression import zstd


def frame(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


def as_lines(rows):
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    # As Node does, write a lone surrogate as an escape.
    return text.encode("utf-8", "backslashreplace")


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def envelope(path, lines):
    body = "".join(f"{number}: {line}\n" for number, line in enumerate(lines, 1))
    footer = f"(End of file - total {len(lines)} lines)"
    return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n{footer}\n</content>"


class DshLog:
    def __init__(self, session_id="s1", version=4, **header):
        self.id, self.version, self.turn = session_id, version, 0
        header = {"createdAt": 1_790_000_000_000, "cwd": "/srv/shop", **header}
        self.rows = [{"type": "session", "version": version, "id": session_id, **header}]

    def event(self, kind, data, **fields):
        """Returns its `seq`."""
        seq = len(self.rows) - 1
        time = self.rows[0]["createdAt"] + 1000 * seq
        self.rows.append({"type": kind, "seq": seq, "time": time, "data": data, **fields})
        return seq

    def replacing(self, first, last):
        keys = ("startSeq", "endSeq") if self.version >= 3 else ("start", "end")
        return {"op": "replace", keys[0]: first, keys[1]: last}

    def prompt(self, text, kind="user", surface="append"):
        if kind == "user":
            self.turn += 1
            self.event("turn/start", {"turn": self.turn})
        message = {"role": "user", "source": {"kind": kind}, "content": blocks(text)}
        return self.event("user/message", message, surfaceOp=surface)

    def reply(self, content="Done.", usage=(100, 10, 5), **data):
        source = {"kind": "model", "model": "deepseek-v4-flash"}
        data["message"] = {"role": "assistant", "source": source, "content": blocks(content)}
        if usage:
            names = ("cacheReadTokens", "inputTokens", "outputTokens")
            data["usage"] = dict(zip(names, usage, strict=True))
        return self.event("assistant/message", {"turn": self.turn, **data}, surfaceOp="append")

    def result(self, call_id, content, failed=False, surface="append", **data):
        body = {"toolCallId": call_id, "isError": failed, "content": blocks(content)}
        if self.version < 4:
            body = {"content": [{"type": "tool-result", **body}]}
        data["message"] = {"source": {"kind": "tool", "callId": call_id}, **body}
        return self.event("tool/result", {"turn": self.turn, **data}, surfaceOp=surface)

    def call(self, tool, arguments, call_id=None, thought="", **reply):
        """A request that makes one call. Returns the call's id."""
        call_id = call_id or f"call-{self.id}-{len(self.rows)}"
        call = {"name": tool, "arguments": json.dumps(arguments, ensure_ascii=False)}
        content = [{"type": "reasoning", "text": thought}] if thought else []
        self.reply([*content, {"type": "tool-call", "id": call_id, **call}], **reply)
        self.event("tool/call", {"turn": self.turn, "callId": call_id, **call})
        return call_id

    def step(self, content, tool="bash", call_id=None, failed=False, **arguments):
        """A call and its result. Returns the result's `seq`."""
        return self.result(self.call(tool, arguments, call_id), content, failed)

    def encoded(self, compressed=True):
        if not compressed:
            return as_lines(self.rows)
        groups = [self.rows[:1], *(self.rows[i : i + 2] for i in range(1, len(self.rows), 2))]
        return b"".join(frame(as_lines(group)) for group in groups)

    def save(self, home, compressed=True, root="sessions"):
        name = f"session.v{self.version}.jsonl" if self.version else "session.jsonl"
        path = home / root / "--srv-shop--" / self.id / (name + ".zstd" * compressed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encoded(compressed))
        return path
