"""`python -m slimtui.live AGENT HOME`: answer a shim's JSON lines until its input ends."""

import os
import signal
import sys

from slimtui.live.server import Server


def main(agent_name: str, home: str) -> None:
    # Ctrl+C in the agent's terminal comes here too.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    # Where a shim cannot leave the agent's variables out, they go here.
    for name in set(os.environ) - {"SYSTEMROOT", "TEMP", "TMP"}:
        del os.environ[name]
    server = Server(agent_name, home)
    for line in sys.stdin.buffer:
        answers.write(server.answer(line).encode())
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
