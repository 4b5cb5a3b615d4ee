"""Makes a dsh store of a usual size, or a multiple of it, from the outputs in ../shared.

Run as `python -m tests.benchmarks.make_store FOLDER [TIMES]`. The usual store has 30 sessions and
4,000 results, about one in twenty of them over budget. No two texts are the same.
"""

import random
import re
import sys
from pathlib import Path

from slimtui.agents.opening import open_store
from slimtui.engines.text.measure import tokens
from slimtui.engines.text.plain import without_line_numbers
from tests.conftest import SHARED
from tests.stores.dsh_log import DshLog, envelope

SESSIONS, RESULTS = 30, 4000
LARGE_SHARE = 0.05
COMPACT_AT_TOKENS = 160_000
PATCH = "- insert:\n    - id: token-slimmer\n      name: '@local/dsh-token-slimmer'\n"


class Maker:
    def __init__(self):
        self.chance = random.Random(1)
        self.serial = 0
        self.outputs, self.files = [], []
        for result in open_store(SHARED / "data/dsh/v4").results:
            text = result.text.load()[0]
            if result.text_stats.tokens > 5500 and result.call.tool == "read":
                lines = without_line_numbers(text).split("\n")[3:-3]
                self.files.append((Path(result.call.path).suffix, lines))
            elif result.text_stats.tokens > 2500 and result.call.tool in ("bash", "pwsh", "grep"):
                self.outputs.append((result.call.tool, result.call.subject, text.split("\n")))
        source = "\n".join(line for _suffix, lines in self.files for line in lines)
        self.words = sorted(set(re.findall(r"\b[a-z]{3,10}\b", source)))

    def varied(self, lines):
        """All of them now and then, else a few; with other digits and a line of their own."""
        if self.chance.random() >= LARGE_SHARE:
            count = min(int(self.chance.lognormvariate(2.7, 0.9)) + 1, 70)
            start = self.chance.randrange(max(1, len(lines) - count))
            lines = [line[:200] for line in lines[start : start + count]]
        self.serial += 1
        digits = str.maketrans("123456789", "".join(self.chance.sample("123456789", 9)))
        return [*"\n".join(lines).translate(digits).split("\n"), f"# run {self.serial}"]

    def prose(self, words):
        parts = [" ".join(self.chance.choices(self.words, k=40)) for _ in range(words // 40 + 1)]
        return ".\n\n".join(parts) + "."

    def action(self, last_read):
        """A tool, its arguments, its output, and the lines that it read."""
        draw = self.chance.random()
        if draw < 0.15 and last_read:
            path, lines = last_read
            start = self.chance.randrange(len(lines))
            old = "\n".join(lines[start : start + 3])
            self.serial += 1
            arguments = {"file_path": path, "old_string": old, "new_string": f"{old} # changed"}
            return "edit", arguments, f"The file {path} has been updated ({self.serial}).", None
        if draw < 0.42:
            suffix, lines = self.chance.choice(self.files)
            lines = self.varied(lines)
            path = f"/srv/shop/{self.chance.choice(self.words)}_{self.serial}{suffix}"
            return "read", {"file_path": path}, envelope(path, lines), (path, lines)
        tool, subject, lines = self.chance.choice(self.outputs)
        text = "\n".join(self.varied(lines))
        key = "pattern" if tool == "grep" else "command"
        return tool, {key: f"{subject} # {self.serial}"}, text, None

    def session(self, number, results):
        created = 1_790_000_000_000 + number * 7_200_000
        log = DshLog(f"session-{number:04}", createdAt=created, cwd=f"/srv/shop{number % 4}")
        tools = [{"name": word, "description": self.prose(300)} for word in self.words[:20]]
        log.event("request/header", {"header": {"config": {}, "tools": tools}})
        log.event("request/context", {"contextWindow": 1_000_000})
        first, last_read, sent, fresh = None, None, 0, 12_000
        for step in range(results):
            if step % 25 == 0:
                seq = log.prompt(self.prose(10))
                first = seq if first is None else first
            log.event("step/start", {"turn": log.turn, "step": step})
            tool, arguments, text, read = self.action(last_read)
            last_read = read or last_read
            thought = self.prose(int(self.chance.lognormvariate(4.2, 1.0)))
            usage = (sent, fresh, tokens(thought) + 40)
            stream = [{"type": "reasoning-chunks", "texts": re.findall(r"(?s).{1,24}", thought)}]
            call_id = log.call(tool, arguments, thought=thought, usage=usage, stream=stream)
            shown = [{"number": n, "text": x} for n, x in enumerate(read[1], 1)] if read else []
            last = log.result(call_id, text, meta={"lines": shown})
            log.event("step/end", {"turn": log.turn, "step": step})
            sent, fresh = sent + fresh, usage[2] + tokens(text)
            if sent > COMPACT_AT_TOKENS:
                span = log.replacing(first, last)
                first = log.prompt(self.prose(400), "compact-checkpoint", span)
                sent, fresh = 0, 13_000
        log.reply(self.prose(60), (sent, fresh, 150))
        return log


def make_store(home, times=1):
    maker, sessions = Maker(), SESSIONS * times
    cuts = sorted(maker.chance.sample(range(1, RESULTS * times), sessions - 1))
    for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, RESULTS * times], strict=True)):
        maker.session(number, stop - start).save(home)
    patch = home / "profiles/web/cordis.patch.yml"
    patch.parent.mkdir(parents=True, exist_ok=True)
    patch.write_text(PATCH, encoding="utf-8")
    return home


if __name__ == "__main__":
    make_store(Path(sys.argv[1]), *map(int, sys.argv[2:]))
