"""Sessions of seeded random steps, which give every kind of predicted finding."""

from tests.ledger.predictors import chatter, compact, edit, prune, read, source
from tests.stores.dsh_log import DshLog

PADDING = " " * 400


class RandomSession:
    def __init__(self, chance, log=None):
        self.chance, self.log = chance, log or DshLog()
        self.files = {name: source(name, 150) for name in ("cart", "bill")}
        self.orders = []
        self.first = self.log.prompt("Go.")
        self.whole_results = []

    def grow(self, steps):
        kinds = [self.read, self.edit, self.run, self.look_up, self.both, self.prune, self.compact]
        for step in self.chance.choices(kinds, [5, 5, 3, 3, 1, 2, 0.5], k=steps):
            step()
        return self.log

    def read(self):
        name = self.chance.choice(list(self.files))
        self.whole_results.append(read(self.log, f"{name}.py", self.files[name]))

    def edit(self):
        name = self.chance.choice(list(self.files))
        lines, at = self.files[name], self.chance.randrange(148)
        old, lines[at] = "\n".join(lines[at : at + 2]), f"changed_{len(self.log.rows)} = 0"
        edit(self.log, f"{name}.py", old, "\n".join(lines[at : at + 2]))

    def output(self):
        self.orders.append(f"ord_{self.chance.randrange(10**6, 10**7)}")
        lines = chatter(self.chance.choice([120, 300]))
        lines[50] = f"opened {self.orders[-1]}{PADDING}"
        lines[70] = f"Segmentation fault (core dumped){PADDING}"
        lines[90:93] = ["@@ -1 +1 @@", f"-old{PADDING}", f"+new {self.orders[-1][-2:]}{PADDING}"]
        return "\n".join(lines)

    def run(self):
        command = f"import {self.chance.randrange(3)}"
        self.whole_results.append(self.log.step(self.output(), command=command))

    def look_up(self):
        self.log.step("ok", command=f"show {self.chance.choice(self.orders or ['nothing'])}")

    def both(self):
        """Two calls of one request."""
        ids = [f"call-{self.log.id}-{len(self.log.rows)}-{n}" for n in range(2)]
        calls = [{"type": "tool-call", "id": i, "name": "bash", "arguments": "{}"} for i in ids]
        self.log.reply(calls)
        for call_id in ids:
            self.log.event("tool/call", {"callId": call_id, "name": "bash", "arguments": "{}"})
        for call_id in ids:
            self.whole_results.append(self.log.result(call_id, self.output()))

    def prune(self):
        if self.whole_results:
            prune(self.log, self.whole_results.pop(0))

    def compact(self):
        self.log.event("compaction/start", {"sourceCommandId": "compact"})
        self.first = compact(self.log, self.first, self.log.prompt("Go on."))
        self.whole_results = []
