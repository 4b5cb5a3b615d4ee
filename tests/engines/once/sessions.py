"""A session to slim results in, texts in each agent's form, and the check that nothing is lost."""

import json
import random
import re

from slimtui.engines import get_engine
from slimtui.engines.context import CallDetails, Context, Exchange, FileChange, Origin
from slimtui.engines.host import Host
from slimtui.engines.once.inverse import rebuild
from slimtui.engines.once.result import OnceSlimmed
from slimtui.engines.result import Fate
from slimtui.runtime import slim_result

ONCE = get_engine("once")
BETWEEN = "between the lines above and below"
REMINDER = (
    "\n\n<system-reminder>\n" + "Mind what you read, and say so. " * 9 + "\n</system-reminder>\n"
)
NUMBERED = re.compile(r"(?:> | *)(?:(.+)[:-])?(\d+)(?:→|\t|: ?|-|  )")
WORDS = ["cart", "stock", "price", "ledger", "tenant", "refund", "coupon", "库存", "region"]


def program(count, seed=0):
    """Lines that are all different, in paragraphs."""
    pick = random.Random(seed).choice
    return [
        f"def {pick(WORDS)}_{seed}_{n}(order):"
        if n % 9 == 0
        else ""
        if n % 9 == 8
        else f"    {pick(WORDS)}_{n} = order.{pick(WORDS)}({n}, seed={seed})"
        for n in range(count)
    ]


def arrows(lines, first=1):
    return "\n".join(f"{n:>6}→{line}" for n, line in enumerate(lines, first)) + REMINDER


def tabs(lines, first=1):
    return "\n".join(f"{n}\t{line}" for n, line in enumerate(lines, first))


def nl(lines, first=1):
    return "".join(f"{n:>6}\t{line}\n" for n, line in enumerate(lines, first))


def dsh(lines, first=1):
    body = "\n".join(f"{n}: {line}" for n, line in enumerate(lines, first))
    footer = f"(End of file - total {len(lines)} lines)"
    return f"<path>/w/a.py</path>\n<type>file</type>\n<content>\n{body}\n\n{footer}\n</content>"


def editor(lines, first=1):
    body = "\n".join(f"{n:>6}  {line}" for n, line in enumerate(lines, first))
    return f"Here's the content of /w/a.py with line numbers:\n{body}\n"


def codex(output, code=0):
    header = f"Chunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code {code}"
    return f"{header}\nOriginal token count: 9\nOutput:\n{output}"


def code_mode(output, code=0):
    fields = {"chunk_id": "1f", "exit_code": code, "original_token_count": 9, "output": output}
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def grep(path, lines, matches, around=0):
    shown = {n for m in matches for n in range(m - around, m + around + 1)}
    rows = []
    for n in (n for n in sorted(shown) if 1 <= n <= len(lines)):
        if around and rows and n - 1 not in shown:
            rows.append("--")
        role = ":" if n in matches else "-"
        rows.append(f"{path}{role * bool(path)}{n}{role}{lines[n - 1]}")
    return "\n".join(rows)


def markers_in(text):
    return [line for line in text.split("\n") if line.startswith("«")]


def references_in(slimmed):
    return [span for span in slimmed.spans if span.target and span.target.call_id]


class Session:
    """Checks every promise on each result that it slims."""

    def __init__(self, host=None, **options):
        self.host, self.time, self.prompt_tokens = host or Host(), 0, 0
        self.settings = ONCE.defaults().with_values(options)
        self.earlier = []
        self.originals = {}

    def call(self, text, tool="bash", command="", path=None, changes=(), **more):
        blocks = [text] if isinstance(text, str) else text
        origin = Origin(tool, command, more.get("is_error", False))
        signature = repr((tool, command, path, more.get("arguments")))
        call = CallDetails(f"c{len(self.originals)}", signature, command, path, changes, self.time)
        context = Context(call, self.earlier, self.host, self.prompt_tokens)
        if note := more.get("note"):
            analysis = ONCE.analyse(blocks, origin, context)
            slimmed = analysis.select(self.settings, [note] * len(blocks))
        else:
            slimmed = slim_result(blocks, origin, self.settings, context).slimmed
        self.originals[call.id] = (blocks, call)
        check_spans(slimmed)
        check_rebuilding(blocks, slimmed, context)
        self._check_targets(slimmed, call)
        self.earlier.append(Exchange(origin, call, slimmed.blocks))
        return slimmed

    def read(self, text, path="/w/a.py", **more):
        return self.call(text, "read", path=path, **more)

    def edit(self, old, new, path="/w/a.py", text="The file has been updated."):
        return self.call(text, "edit" if old else "write", changes=[FileChange(path, old, new)])

    def _check_targets(self, slimmed, call):
        standing = {call.id, *(exchange.call.id for exchange in self.earlier)}
        for span in slimmed.spans:
            assert (span.fate is Fate.REFERENCED) == (span.target is not None)
            if not span.target or slimmed.lines[span.start].startswith('{"'):
                continue
            assert (span.target.call_id or call.id) in standing
            blocks, source = self.originals[span.target.call_id or call.id]
            texts = [each.new_text for each in source.changes] if span.target.is_written else blocks
            lines = "\n".join(texts).split("\n")[span.target.start : span.target.stop]
            if not lines[0].startswith('{"'):
                own = slimmed.lines[span.start : span.stop]
                assert len(lines) in (1, len(own))
                assert _words(lines[-1]) == _words(own[-1])


def _words(line):
    """The end of a line, whatever number or path stands before it."""
    return re.sub(r"(?s).*(?:\d[→\t:-]|\d  )", "", _plain(line)).strip().split("\r")[-1]


def _plain(line):
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", line)


def check_spans(slimmed):
    """The spans cover the original once, and give the served text."""
    served, done = [], 0
    for span in slimmed.spans:
        assert (span.start, span.at) == (done, len(served))
        served += span.output or slimmed.lines[span.start : span.stop]
        done = span.stop
    assert done == len(slimmed.lines)
    assert "\n".join(served) == slimmed.text
    saved = slimmed.stats["tokensIn"] - slimmed.stats["tokensOut"]
    if slimmed.is_lossless:
        assert sum(slimmed.saved_by_step.values()) == saved


def check_rebuilding(blocks, slimmed, context):
    if not isinstance(slimmed, OnceSlimmed):
        return
    for block, lines in zip(blocks, rebuild(slimmed.blocks, context), strict=True):
        if block.startswith('{"') and "\n" not in block and lines[0].text != block:
            block = json.loads(block)["output"]
        for original, line in zip(block.split("\n"), lines, strict=True):
            assert _is_rebuilt(original, line) or (line.text is None and not slimmed.is_lossless)


def _is_rebuilt(original, line):
    if line.text is None or line == (original, None, ""):
        return line.text is not None
    if line.number is None:
        frames = _plain(original).rstrip("\r").split("\r")
        is_redrawn = len(frames) > 1 and line.text.rstrip("\r").endswith(frames[-1])
        return line.text == _plain(original) or is_redrawn
    form = original if original.endswith(line.text) else _plain(original)
    before = NUMBERED.fullmatch(form.removesuffix(line.text))
    if not before or not form.endswith(line.text):
        return False
    paths = sorted((before[1] or "", line.path), key=len)
    return (
        int(before[2]) == line.number and paths[1].endswith(paths[0]) and all(paths) == any(paths)
    )
