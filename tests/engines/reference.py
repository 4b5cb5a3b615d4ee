"""The plugins' rules written as plainly as possible, however slow, to check the fast paths.

Texts are turned into strings of UTF-16 units, so lengths and cuts are Node's.
"""

import json
import re
from math import ceil, floor, inf, log2, sqrt

SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
SPACE += "".join(map(chr, range(0x2000, 0x200B)))
S, NON_S, DOT = f"[{SPACE}]", f"[^{SPACE}]", "[^\n\r\u2028\u2029]"
STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
HUNK = r"@@ -\d+(,\d+)? \+\d+(,\d+)? @@"
UUID = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
WIDE = "[\u2e80-\u4dbf\u4e00-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef]"
BREAK = "[ \t\u3000-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uff60]"
KEY = f'"[^"]+"{S}*:'
FACTORS = {"diff": 1.3, "log": 0.8, "json": 0.9, "table": 0.9, "code": 1.2}


def to_units(text):
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def has(pattern, text):
    return bool(re.search(pattern, text, re.ASCII | re.DOTALL))


def sub(pattern, replacement, text):
    return re.sub(pattern, replacement, text, flags=re.ASCII)


def any_of(words):
    return f"({'|'.join(words.split())})"


def tokens(text):
    wide = len(re.findall(WIDE, text))
    return ceil(wide + (len(text) - wide) / 3.6)


def blank(line):
    return not line.strip(SPACE)


def is_json(text):
    try:
        json.loads(text, parse_constant=int)
    except ValueError:
        return has(f'^.{S}*["\\]}}]', text)
    return True


def content_type(text):
    lines = text.split("\n")
    sample = [line for line in lines[:200] if not blank(line)]

    def share(pattern, least):
        return len(sample) >= least and sum(has(pattern, x) for x in sample) / len(sample)

    hits = [has(r":\d+:", x) and not has(rf"^{S}*\d{{4}}-\d\d-\d\d", x) for x in lines[:5]]
    levels = any_of("INFO DEBUG WARN WARNING ERROR TRACE FATAL")
    openers = any_of(
        "import export from package namespace using #include public private protected internal"
        " static final async def class interface struct enum func fn impl trait if for while"
        " switch try catch return yield await"
    )
    code = rf"[{{}};]{S}*\Z|^{S}*({openers}\b|(function|const|let|var|type){S}+\w)"
    if has(f"(^|[\n\r\u2028\u2029])({HUNK}|diff --git )", text[:4000]):
        return "diff"
    if share(rf"^{S}*(\[?{STAMP}|\[?{levels}\b|\d\d:\d\d:\d\d\b)", 5) >= 0.5:
        return "log"
    if hits[0] and has(r":\d+:.", lines[0]) and sum(hits) >= 2:
        return "search"
    if text.strip(SPACE).startswith(("{", "[")) and is_json(text.strip(SPACE)):
        return "json"
    if max(share(r"\|.*\|", 4), share(r"\t.*\t", 4)) >= 0.6:
        return "table"
    return "code" if share(code, 3) >= 0.35 else "text"


def is_error(line):
    words = any_of(
        "error err fatal critical panic emergency exception traceback stack_*trace fail failed"
        " failure failing denied forbidden unauthori[sz]ed not_+permitted timeout timed_+out"
        " deadline_+exceeded refused unreachable unavailable abort aborted deprecated"
        " breaking_+change incompatible"
    ).replace("_", S)
    return has(rf"(?i:\b{words}\b|\bexpected\b{DOT}*\bbut\b)|^{S}*WARN(ING)?\b", line)


def outliers(lines):
    number = r"([+-]?\d+(?:\.\d+)?)[A-Za-z%]{0,4}"
    columns, found = {}, set()
    for index, line in enumerate(lines):
        bare = 0
        for piece in re.split(f"{S}+", line):
            piece = sub(r"[^\w%.+-]+\Z", "", sub(r"^[^\w=:+-]+", "", piece))
            if match := re.fullmatch(rf"(?:([A-Za-z_][\w.-]*)[=:])?{number}", piece, re.ASCII):
                bare += not match[1]
                if abs(value := float(match[2])) == inf:
                    found.add(index)
                else:
                    label = match[1].lower() if match[1] else bare
                    columns.setdefault(label, []).append((index, value))
    for column in columns.values():
        total = squares = 0.0
        for _, value in column:
            total += value
        mean = total / len(column)
        for _, value in column:
            squares += (value - mean) * (value - mean)
        deviation = sqrt(squares / len(column))
        far = {index for index, value in column if abs(value - mean) > 2 * deviation}
        if len(column) >= 8 and deviation > 0 and len(far) <= len(column) / 8:
            found |= far
    return found


STRUCTURAL = (
    rf"^(diff --git |{HUNK}|[+-]{{3,}}{S}|(===+|---+){S}*\Z|\[?{STAMP})"
    rf'|^{S}*([>#]{{1,3}}{S}+{NON_S}|at{S}+{NON_S}+\(|File{S}+"[^"]+",{S}+line{S}+\d|{KEY}|'
    + any_of(
        "class def function interface type export import package namespace public private"
        " protected static async const let var func"
    )
    + f"{S})"
)
DECLARATION = any_of(
    "class def function interface type export public private protected static func fn impl"
    " struct enum"
)
BOOSTS = {
    "diff": {f"^{HUNK}": 3000, r"^(diff --git|\+\+\+|---) ": 2500, "^[+-](?![+-])": 400},
    "search": {rf"^[^{SPACE}:].*:\d+:": 600},
    "json": {
        f"^{S}*{KEY}": 300,
        f'(?i)"[^"]*(error|message|detail|reason|status)[^"]*"{S}*:': 2000,
    },
    "log": {rf"^{S}*\[?{STAMP}": 100},
    "table": {rf"^{S}*\|?{S}*[A-Za-z_ ]+{S}*\|": 500},
    "code": {
        f"^{S}*{DECLARATION}{S}": 600,
        rf"^{S}*(async{S}+)?(function|def|fn){S}+\w+{S}*[(:]": 500,
        rf"^{S}*(//|#|/\*|\*|--|;)": 150,
    },
    "text": {},
}


def judge(lines, kind, as_read):
    """Each line's score, and the protected lines."""
    errors = {index for index, line in enumerate(lines) if is_error(line)}
    far = outliers(lines)
    rules = {STRUCTURAL: 600, **BOOSTS[kind], f"^{NON_S}": 150 * as_read}
    seen, scores = set(), []
    for index, line in enumerate(lines):
        trimmed = line.strip(SPACE)
        score = 10000 * (index in errors) + 5000 * (index in far)
        score += sum(points for pattern, points in rules.items() if has(pattern, line))
        score += min(200, floor(20 * log2(len(trimmed) + 1) + 0.5))
        for pattern in (rf"(?i)\b{UUID}\b", r"(?i)\b[0-9a-f]{12,}\b", r"\d+"):
            trimmed = sub(pattern, "\0", trimmed)
        paired = trimmed.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        if words := set(re.findall(r"(?:[^\W_]|\0)+", paired.lower())):
            new = len(words - seen)
            score += floor(400 * new / len(words) + 0.5) - 200 * (new == 0)
            seen |= words
        scores.append(0 if blank(line) else score)
    near = {index + step for index in errors | far for step in range(-2, 3)}
    return scores, near & set(range(len(lines)))


def template(line):
    line = sub(rf"{STAMP}(\.\d+)?(Z|[+-]\d{{4}}|[+-]\d\d:\d\d)?", "<ts>", line)
    line = sub(r"(?i)\b[0-9a-f]{16,}\b", "<hex>", sub(f"(?i){UUID}", "<uuid>", line))
    return sub(r"\d+", "<n>", line)


def run_length(lines, key):
    return next((n for n, line in enumerate(lines) if key(line) != key(lines[0])), len(lines))


def fold(lines, options):
    while lines:
        line = lines[0].rstrip(SPACE)
        equal = run_length(lines, lambda x: x.rstrip(SPACE))
        alike = run_length(lines, lambda x: template(x.rstrip(SPACE)))
        repeats = len(line) >= options["repeatedLineMinChars"] and has("[A-Za-z0-9]", line)
        varies = len(line) >= 8 and line != template(line)
        if options["foldRepeatedLines"] and repeats and equal >= options["repeatedLineMinRun"]:
            yield from (line, f"⟪×{equal} identical lines⟫")
            lines = lines[equal:]
        elif options["foldTemplatedLines"] and varies and alike >= options["templatedLineMinRun"]:
            yield from (line, f"⟪×{alike} identical-pattern lines⟫")
            lines = lines[alike:]
        else:
            yield lines[0]
            lines = lines[1:]


def merge_blanks(lines, most):
    while lines:
        run = run_length(lines, blank)
        if blank(lines[0]):
            yield from [""] * min(run, most) + [f"⟪+{run - most} blank lines⟫"] * (run > most)
        else:
            yield from lines[:run]
        lines = lines[run:]


class Block:
    def __init__(self, text, tool, alone, options, note, stats):
        self.kind, self.note, self.options, self.stats = content_type(text), note, options, stats
        envelope = r"(<path>.*?</path>\n<type>file</type>\n<content>\n)((?:.*\n)?\d+:[^\n]*)(.*)"
        parts = re.fullmatch(envelope, text, re.ASCII | re.DOTALL)
        self.numbered = bool(tool == "read" and parts and text.endswith("</content>"))
        self.prefix, body, self.suffix = parts.groups() if self.numbered else ("", text, "")
        self.lines = self.reduce(body, alone and tool != "read" and self.kind == "log")
        judged = self.lines if alone else body.split("\n")
        as_read = self.numbered if alone else tool == "read"
        self.scores, self.chosen = judge(judged, self.kind, as_read)
        self.costs = [tokens(line) + 1 for line in judged]
        self.scored = [index for index, line in enumerate(judged) if not blank(line)]

    def reduce(self, text, log_mode):
        options = self.options
        if log_mode and options["stripCarriageReturns"]:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if log_mode and options["stripTrailingWhitespace"]:
            text = sub(r"[ \t]+(?=\n|\Z)", "", text)
        lines = text.split("\n")
        if options["foldTemplatedLines"] or (log_mode and options["foldRepeatedLines"]):
            lines = list(fold(lines, options))
        if log_mode:
            lines = merge_blanks(lines, options["maxConsecutiveBlankLines"])
        return [self.cut(line) for line in lines]

    def cut(self, line):
        ceiling = self.options["readMaxLineChars" if self.numbered else "genericMaxLineChars"]
        if not 0 < ceiling < len(line):
            return line
        if len(re.sub(BREAK, "", line)) / len(line) >= 0.9:
            self.stats["payloadLinesPreserved"] += 1
            return line
        head = min(self.options["truncatedLineHeadChars"], ceiling)
        end = len(line) - (ceiling - head) // 4
        note = f" — {self.note}" if self.note else ""
        return f"{line[:head]}⋮⟪[... {end - head} chars omitted{note} (slimmed v1)]⟫{line[end:]}"

    def spent(self):
        return sum(self.costs[index] for index in self.chosen)

    def take_edge(self, step, share, room):
        spent = 0
        for index in range(len(self.costs))[::step]:
            if index not in self.chosen:
                if spent >= share or spent + self.costs[index] > room:
                    break
                self.chosen.add(index)
                spent += self.costs[index]

    def name(self, index):
        if not self.numbered:
            return index + 1
        number = re.match(rf"{S}*([0-9]+)", self.lines[index])
        return number[1] if number else "?"

    def hint(self, index):
        if self.numbered:
            return self.note or f"re-read with offset={self.name(index)} to restore"
        return (
            self.note or "the rest was not saved; re-run the command only if it is safe to repeat"
        )

    def write(self):
        output, index, described = [], 0, False
        while index < len(self.lines):
            run = run_length(range(index, len(self.lines)), self.chosen.__contains__)
            lines = self.lines[index : index + run]
            where = f"lines {self.name(index)}-{self.name(index + run - 1)}"
            where = where if self.numbered else f"source {where}"
            words = f"{where} omitted" if run == 1 else f"{run} lines omitted, {where}"
            if index not in self.chosen and run > 1 and not described:
                described, size = True, sum(map(tokens, lines))
                words = f"{run} lines, {size} tokens omitted — {where}. {self.hint(index)}"
            output += lines if index in self.chosen else [f"⟪[... {words} (slimmed v1)]⟫"]
            index += run
        return "\n".join(output)

    def settle(self, budget, by_score=(), over=False):
        whole = "\n".join(self.lines)
        if len(self.chosen) >= len(self.lines):
            return whole
        self.stats["budgetExceeded"] |= over or not self.chosen
        if not self.chosen:
            self.stats["omittedLines"] += len(self.lines)
            marker = f"all {len(self.lines)} lines, {tokens(whole)} tokens omitted — {self.hint(0)}"
            marker = f"⟪[... {marker} (slimmed v1)]⟫"
            return marker if tokens(marker) <= budget else "⟪⋯⟫"
        left_out = [line for index, line in enumerate(self.lines) if index not in self.chosen]
        if 0 < self.options["payloadLineGuardChars"] < max(map(len, left_out)):
            return whole
        spare = sorted(by_score, key=lambda index: (self.scores[index], index))
        for turn in range(9):
            text = self.write()
            excess = tokens(text) - budget if budget else 0
            self.stats["budgetExceeded"] |= excess > 0 and not spare
            while excess > 0 and spare and turn < 8:
                self.chosen.remove(spare[0])
                excess -= self.costs[spare.pop(0)] + 6
        self.stats["omittedLines"] += len(set(range(len(self.lines))) - self.chosen)
        return text


def bound(blocks, budget, ratio):
    def room():
        return budget - sum(block.spent() for block in blocks)

    first = blocks[0]
    if len(blocks) == 1 and budget and tokens(whole := "\n".join(first.lines)) <= budget:
        return [whole]
    over = room() < 0
    shares = floor(budget * ratio * 0.45) - first.spent(), floor(budget * ratio * 0.25)
    if len(blocks) > 1:
        shares = [floor(floor(room() * ratio * 0.6) / len(blocks)) / 2] * 2
    for block in blocks:
        block.take_edge(1, shares[0], room())
        block.take_edge(-1, shares[1], room())
    by_score = []
    turns = [(-b.scores[line], n, line) for n, b in enumerate(blocks) for line in b.scored]
    for _, n, line in sorted(turns):
        if line not in blocks[n].chosen and blocks[n].costs[line] <= room():
            blocks[n].chosen.add(line)
            by_score.append(line)
    if len(blocks) == 1:
        return [first.settle(budget, by_score, over)]
    return [block.settle(0) for block in blocks]


def token_slimmer(texts, tool, options, intent, note):
    """The served blocks, as strings of units, and the counters."""
    texts = [to_units(text) for text in texts]
    stats = {"omittedLines": 0, "budgetExceeded": False, "payloadLinesPreserved": 0}
    base = options["readMaxResultTokens" if tool == "read" else "maxResultTokens"]
    if not base:
        return texts, stats
    blocks = [Block(text, tool, len(texts) == 1, options, note, stats) for text in texts]
    allowance = max(floor(base * FACTORS.get(block.kind, 1)) for block in blocks) * (1 + intent)
    budget = max(0, floor(base * (allowance / base)) - 60 * len(blocks))
    bodies = bound(blocks, budget, options["headBudgetRatio"])
    served = [b.prefix + body + b.suffix for b, body in zip(blocks, bodies, strict=True)]
    if sum(map(len, served)) >= sum(map(len, texts)):
        return texts, stats | {"omittedLines": 0}
    if bare := sum(body == "⟪⋯⟫" and not b.chosen for b, body in zip(blocks, bodies, strict=True)):
        served[-1] += (
            f"\n⟪⋯⟫ marks {bare} block(s) whose share of this result's token budget could not"
            " afford a description: their lines were omitted, not emptied. The original holds them."
        )
    return served, stats


KEEP = (
    r"(?i:\b(fail|failed|failure|error|warn|warning|exception|assertionerror|expected|received)\b"
    rf"|\bpanic:\w)|\w✗\w|:\d+:\d+\b|^{S}*((Test Suites|Test Files|Tests|Caused by):"
    rf"|\d+ (passed|failed|skipped|todo)|ok{S}+{NON_S}+{S}+[\d.]+s{S}*\Z|at{S}+{NON_S}+{S}*\()"
)
NOISE = (
    rf"^{S}*([✓✔]{S}|(?i:PASS(ED)?){S}|--- PASS:|=== RUN{S}|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]|([.-]+|[▹▸]+|[━─]+)\Z"
    rf"|(?i:test{S}+{DOT}+\.\.\.{S}+ok{S}*\Z))"
)


def noise_filter(text, options):
    text = to_units(text)
    plain = sub(r"\x1b\][^\x07]*(\x07|\x1b\\)", "", sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text))
    lines = plain.split("\n")
    rest = [line for line in lines if not has(KEEP, line) and not has(NOISE, line)]
    if len(rest) > options["headLines"] + options["tailLines"]:
        rest = rest[: options["headLines"]] + rest[-options["tailLines"] :]
    taken = [line for line in lines if has(KEEP, line)] + rest
    output = "\n".join(x for n, x in enumerate(taken) if not (n and blank(x + taken[n - 1])))
    if len(lines) == len(taken) or len(plain) - len(output) < options["minSavingsChars"]:
        return text
    marker = options["marker"].replace("{suppressed}", str(len(lines) - len(taken)), 1)
    marker = marker.replace("{total}", str(len(lines)), 1).replace("{before}", str(len(plain)), 1)
    return f"{output}\n{marker.replace('{after}', str(len(output)), 1)}"
