"""Run the real Claude Code against a scripted mock model; print what the model received.

    python run_claude.py CLI HOME WORKDIR STEPS.json [--approve] [-- CLI FLAGS]

Hooks and permissions go in HOME/.claude/settings.json. STEPS is a list of:
    {"name": "Bash", "input": {...}}   a tool call; "tokens": N fakes that reply's prompt size,
                                       and "before": ARGV is run before the reply is sent
    {"name": "Agent", "input": {...}, "steps": [...]}   a subagent and its own calls;
                                       in a Workflow's script, PROMPT stands for its prompt
    [call, call]                       parallel calls
    "text"                             end the turn and send this prompt, such as "/compact"; in a
                                       subagent, only end the turn
In an input, {{REGEX}} becomes its last match (or group) in the tool results so far.
Prints {"requests": [{"agent", "time", "results", "notes", "tools"}], "prompts", "logs", "exit",
"stderr"}.
Permission prompts are listed and denied, unless --approve. It runs in a loopback-only namespace.
Keep WORKDIR away from any real .claude or CLAUDE.md: the CLI searches its parents.
A background command that never ends holds the CLI until --timeout.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from running import fill, isolate

QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
)


def blocks(message):
    content = message.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(result):
    return "".join(block.get("text", "") for block in blocks(result))


class Model(BaseHTTPRequestHandler):
    queues, requests, numbers = {"main": []}, [], itertools.count(1)

    def log_message(self, *args):
        pass

    def do_POST(self):
        arrived = time.time()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header(
            "Content-Type", "text/event-stream" if body.get("stream") else "application/json"
        )
        self.end_headers()
        if "count_tokens" in self.path:
            self.wfile.write(json.dumps({"input_tokens": len(json.dumps(body)) // 4}).encode())
            return
        content, size = self.reply(body, arrived)
        stop = "tool_use" if content[0]["type"] == "tool_use" else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "usage": {"input_tokens": size, "output_tokens": 10},
        }
        if not body.get("stream"):
            self.wfile.write(
                json.dumps({**message, "content": content, "stop_reason": stop}).encode()
            )
            return
        self.event("message_start", message={**message, "content": []})
        for index, block in enumerate(content):
            if block["type"] == "text":
                start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                start = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            self.event("content_block_start", index=index, content_block=start)
            self.event("content_block_delta", index=index, delta=delta)
            self.event("content_block_stop", index=index)
        self.event("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 10})
        self.event("message_stop")
        self.requests[-1]["answered"] = time.time()

    def event(self, kind, **fields):
        self.wfile.write(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
        )

    def reply(self, body, arrived):
        sent = [
            block
            for message in body["messages"]
            if message["role"] != "assistant"
            for block in blocks(message)
        ]
        results = [block for block in sent if block["type"] == "tool_result"]
        last = max(
            (i for i, m in enumerate(body["messages"]) if m["role"] == "assistant"), default=-1
        )
        notes = [
            b["text"]
            for m in body["messages"][last + 1 :]
            for b in blocks(m)
            if b["type"] == "text"
        ]
        named = re.search(r"subagent-\d+", text_of(body["messages"][0]))
        agent = named[0] if named else "main"
        if not body.get("tools") or any("detailed summary" in note for note in notes):
            agent = "side"  # A title, a fetched page's digest or a compaction.
        received = [
            {
                "id": r["tool_use_id"],
                "text": text_of(r),
                "is_error": r.get("is_error", False),
                "types": [b["type"] for b in blocks(r)],
            }
            for r in results
        ]
        tools = [tool["name"] for tool in body.get("tools", []) if not tool.get("defer_loading")]
        self.requests.append(
            {"agent": agent, "time": arrived, "results": received, "notes": notes, "tools": tools}
        )
        size, queue = len(json.dumps(body)) // 4, self.queues.get(agent)
        if not queue or isinstance(queue[0], str):
            if queue and agent != "main":
                del queue[0]
            return [{"type": "text", "text": f"done ({agent})"}], size
        step, content = queue.pop(0), []
        previous = "\n".join(map(text_of, results))
        for call in step if isinstance(step, list) else [step]:
            if "before" in call:
                subprocess.run(call["before"], stdout=sys.stderr, check=True)
            number, given = next(self.numbers), fill(call["input"], previous)
            if "steps" in call:
                self.queues[name := f"subagent-{number}"] = call["steps"]
                key = "script" if "script" in given else "prompt"
                given[key] = given[key].replace("PROMPT", name) if key == "script" else name
            content.append(
                {
                    "type": "tool_use",
                    "id": f"toolu_{number:03}_{uuid.uuid4().hex[:8]}",
                    "name": call["name"],
                    "input": given,
                }
            )
            size = call.get("tokens", size)
        return content, size


def converse(child, steps, approve):
    def send(**row):
        print(json.dumps(row), file=child.stdin, flush=True)

    prompts, logs = [], []
    send(type="user", message={"role": "user", "content": "go"})
    for row in map(json.loads, child.stdout):
        if row["type"] == "control_request":
            prompts.append(row["request"])
            answer = (
                {"behavior": "allow"}
                if approve
                else {"behavior": "deny", "message": "prompt denied"}
            )
            send(
                type="control_response",
                response={
                    "subtype": "success",
                    "request_id": row["request_id"],
                    "response": answer,
                },
            )
        elif row.get("subtype") == "ui_log":
            logs.append(row["text"])
        elif row["type"] == "result" and steps and isinstance(steps[0], str):
            send(type="user", message={"role": "user", "content": steps.pop(0)})
        elif row["type"] == "result":
            child.stdin.close()
    return {"prompts": prompts, "logs": logs}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("cli", "home", "workdir", "steps"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--approve", action="store_true", help="answer yes to permission prompts")
    parser.add_argument("--timeout", type=float, default=120)
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, flags = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    isolate()
    steps = Model.queues["main"] = json.loads(args.steps.read_text("utf-8"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (args.home / "tmp").mkdir(parents=True, exist_ok=True)
    env = {
        "HOME": str(args.home),
        "TMPDIR": str(args.home / "tmp"),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "PATH": f"{args.home}/bin:/usr/bin:/bin",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        **dict.fromkeys(QUIET, "1"),
    }
    command = [
        args.cli,
        "-p",
        "--verbose",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--permission-prompt-tool",
        "stdio",
        "--permission-mode",
        "default",
        *flags,
    ]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command,
            cwd=args.workdir,
            env=env,
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as child,
    ):
        timer = threading.Timer(args.timeout, child.terminate)
        timer.daemon = True
        timer.start()
        shown, status = converse(child, steps, args.approve), child.wait()
        errors.seek(0)
        print(
            json.dumps(
                {
                    "requests": Model.requests,
                    **shown,
                    "exit": status,
                    "stderr": errors.read(),
                }
            )
        )
    return 1 if status or steps else 0


if __name__ == "__main__":
    sys.exit(main())
