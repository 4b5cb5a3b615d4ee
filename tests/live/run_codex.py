"""Run the real Codex against a scripted mock model; print what the model was asked for.

    python run_codex.py CLI HOME WORKDIR STEPS.json

STEPS is a list of {"input": SCRIPT, "tokens": N}: a call of its `exec` tool, in a reply that
reports a prompt of N tokens. Prints {"requests": [{"purpose", "results"}], "stderr"}, where the
purpose is step or summary. It runs in a loopback-only namespace.
"""

import json
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from running import isolate

QUIET = (
    *("check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false"),
    *('otel.metrics_exporter="none"', 'web_search="disabled"', "features.apps=false"),
    *("features.plugins=false", "features.remote_plugin=false", "features.daemon_auto_start=false"),
    *("features.daemon_updates=false", "features.api_key_model_discovery=false"),
    "features.unbounded_connection_retries=false",
)


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        is_summary = "CONTEXT CHECKPOINT COMPACTION" in json.dumps(sent[-1])
        self.server.requests.append({"purpose": "summary" if is_summary else "step", "results": []})
        content = [{"type": "output_text", "text": "Done."}]
        item, size = {"type": "message", "role": "assistant", "content": content}, 1000
        if self.server.steps and not is_summary:
            step = self.server.steps.pop(0)
            item = {"type": "custom_tool_call", "name": "exec", "call_id": uuid.uuid4().hex}
            item, size = item | {"input": step["input"]}, step.get("tokens", size)
        usage = {"input_tokens": size, "output_tokens": 10, "total_tokens": size + 10}
        response = {"id": uuid.uuid4().hex, "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main(program, home, folder, steps):
    isolate()
    server = HTTPServer(("127.0.0.1", 0), Model)
    server.steps, server.requests = json.loads(Path(steps).read_bytes()), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    provider = (
        f'model_providers.mock={{name="mock",base_url="http://127.0.0.1:{server.server_port}/v1",'
        'env_key="MOCK_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=0}'
    )
    settings = (*QUIET, provider, 'model_provider="mock"')
    done = subprocess.run(
        [program, "exec", "--skip-git-repo-check", *(f"-c{one}" for one in settings), "go"],
        cwd=folder,
        env={"HOME": home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "MOCK_KEY": "dummy"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    print(json.dumps({"requests": server.requests, "stderr": done.stderr.decode(errors="replace")}))
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
