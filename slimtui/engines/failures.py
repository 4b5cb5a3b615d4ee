"""Find the lines that a reader would call a failure, in the words of any common toolchain.

A failure is a head line, found by `_RULES`, and the trace or assertion block that goes with it.
The findings accuse an engine with these lines, so a rule that is in doubt says no.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.plain import LineFinder, line_number, plain_text, without_line_numbers

_JUDGED_CHARS = 400
_LONGEST_MESSAGE = 30


class Failure(NamedTuple):
    kind: str
    head: int
    stop: int
    """The line after its trace or message."""


# A kind, the phrases (see `LineFinder.holding`) of which a line needs one, and a pattern that it
# must then match, if any. The first rule that holds names the kind.
_RULES: tuple[tuple[str, str, str], ...] = (
    (
        "exit",
        "exit code|exit status|exited with|exit value|return code|returned code|non-zero|nonzero",
        r"(?i)(?:exit(?:ed with)?|return(?:ed)?|non-?zero)[ a-z]{0,12}[:= (]+-?[1-9]\d*\b(?! ?[=<>])",
    ),
    ("exit", "退出码|退出代码|返回码", r"码[:：为 =]*-?[1-9]"),
    ("exit", "*** [|*** No rule|[killed by signal|[timed out|rake aborted|build stopped", ""),
    (
        "summary",
        " fail| error| problem| vulnerabilit| offense",
        r"(?:^|[ (])[1-9]\d* (?:(?:tests?|specs?|examples?) )?(?:fail(?:ed|ing|ures?)|errors?"
        r"|problems?|vulnerabilit\w+|offenses?)(?:$|[,.;:)]| (?:in|of|gen|found|occ|det|and|\(|\|))",
    ),
    (
        "summary",
        "failures:|errors:|failed:|failures=",
        r"(?i)\b(?:failures|errors|failed)[:=] *[1-9]\d*(?:$|[,)])",
    ),
    ("traceback", "Traceback (most|Traceback (inner|\nstack traceback:|\nstack backtrace:", ""),
    (
        "crash",
        "segmentation fault|core dumped|panicked at|\npanic: |Sanitizer: |Exception in thread"
        "|unhandled exception|uncaught exception|terminate called|stack smashing detected"
        "|double free or|out of memory|OOMKilled|\nKilled\n|\nAborted\n|Abort trap|Bus error"
        "|Illegal instruction|Floating point exception|kernel panic|CrashLoopBackOff"
        "|WARNING: DATA RACE|fatal python error|has overflowed its stack|Invalid read of"
        "|Invalid write of|UnhandledPromiseRejection|段错误|核心已转储|已杀死",
        "",
    ),
    (
        "crash",
        "SIGSEGV|SIGABRT|SIGBUS|SIGKILL|SIGILL|SIGFPE",
        r"(?i)(?:signal|received|by|with)\b.{0,20}SIG",
    ),
    ("crash", "\n** (", r"^\*\* \((?:[A-Z][a-z][\w.]*|exit|EXIT[^)]*)\) "),
    ("crash", " Killed ", r"\d+ Killed  "),
    (
        "test",
        "FAIL",
        r"(?<![\w./$-])(?<!::)FAIL(?:ED|URES?)?(?![\w/=-]|\.\w|\W{1,4}0\b)",
    ),
    ("test", "\nnot ok | not ok ", r"^ *not ok \d(?!.*# (?:TODO|SKIP))"),
    (
        "test",
        "✗|✘|✕|✖|❌|× |● ",
        r"^[ \t]*(?:[✗✘✕✖❌×] ?\w|  ● (?!Console)(?!\S+\.(?:service|mount)\b)\w)",
    ),
    (
        "test",
        "failure:|failures:|failure/error|failed test|failed example|..failed|[fail|) error:",
        r"(?i)^[ #]*(?:\d+\) )?(?:(?:failures?|error):$|failure/error:|failed (?:test|example))"
        r"|\.\.failed|\[fail(?:ed)?\]",
    ),
    ("test", "\n___|\n---- |\nrspec ./", r"^_{3,} \S.* _{3,}$|^---- \S+ stdout ----|^rspec \./"),
    (
        "assertion",
        "\nE  |assertion failed|assertion `|Assertion '",
        r"^E {2,}\S|(?i:assertion (?:.* )?failed)",
    ),
    (
        "assertion",
        "expected",
        r"(?i)(?:^[ \t]*|: )expected:? .* (?:but (?:got|was|found|rec)|, got )",
    ),
    ("assertion", " want", r"_test\.go:\d+: .*\bwant"),
    (
        "exception",
        "Error|Exception",
        r"(?:^[ \t]*|[:\]|>-] +|Uncaught )[\w.$:\\]*\w(?:Error|Exception)(?: \[\w+\])?: ?[^\s:]"
        r"|(?:^|by: |\d: )[\w.$]*[a-z](?:Error|Exception):?$|^\s+(?:[a-z]+\.){2,}\w+(?:Error|Exception)$",
    ),
    ("exception", "\nCaused by:|\nKeyboardInterrupt|FullyQualifiedErrorId|+ CategoryInfo ", ""),
    (
        "error",
        "ERROR|FATAL|CRITICAL|SEVERE|ERR!|ERR_|PANIC|EMERG",
        r"(?:^|(?<=[\s\[|<])|(?<=\d[:,]))(?:ERROR|FATAL|CRITICAL|SEVERE|ERR!|PANIC|EMERG)"
        r"(?:$|[\]:|>]|\s(?!\s*[=0]\s))|^ *ERR_[A-Z_]+\s+\w",
    ),
    (
        "error",
        "error:|error[|error [|error ts|error cs|error c|error lnk|error msb|error nu|fatal:",
        r"(?i)(?:^(?:\w+ ){0,2}|^\s+(?=.*\w \w+ \S)|[:\]|>!] +(?:\w+ )?|\d )(?:error|fatal)"
        r"(?: ?[a-z]+\d+| ?\[[\w-]+\])?:(?: |$)(?! *(?:0|none|null|nil|false|<nil>)\W*$)",
    ),
    (
        "error",
        "[error]|[fatal]|[crit]|[emerg]|::error|:error]",
        r"(?<!\w)\[(?:\w+:)?\w{4,5}\]|^::error",
    ),
    (
        "error",
        '=error|=fatal|"error"|"fatal"',
        r'(?i)\b(?:level|lvl|severity|status)"?[=:] ?"?(?:error|fatal)\b',
    ),
    (
        "error",
        "\nerror |\nnpm error |  error  | - error |syntax error|server error|\nE: |\ne: |\nE0|\nE1",
        r"^(?:npm )?error \S|^Error (?:in|on|at|from|while|during|response|\d|[a-z]+ing\b(?<!handling))"
        r"|\d:\d+ +(?:- )?error |: syntax error|\b5\d\d:? (?:Internal )?Server Error|^[Ee]: \S+ \S|^E\d{4} \d\d:",
    ),
    (
        "failed",
        "failed|\nfailure|build failure",
        r"(?:^[ \t>]*|[:\]] +)[Ff]ailed (?:to|with|building|while) |^\W*[Ff]ailed(?::| \S+ \[)"
        r"|\b(?i:build|command|compilation|job|task|tests?|step|execution|process|install\w*|"
        r"connection|authentication|verification|login|request|check|deploy\w*) (?:\S+ )?failed"
        r"(?:$|[.:!,]| with| for| in| on| after| due)|\w failed(?:: \S|!| with (?:error|exit|status|code))",
    ),
    (
        "refusal",
        "no such file or directory|permission denied|command not found|: not found"
        "|connection refused|connection timed out|connection reset by|no space left on"
        "|operation not permitted|address already in use|undefined reference to|is not recognized as"
        "|cannot find module|could not resolve|no module named|access is denied|read-only file system"
        "|deadline exceeded|too many open files|cannot allocate memory|Undefined symbols for"
        "|\nCONFLICT (|ECONNREFUSED|ETIMEDOUT|ECONNRESET|EADDRINUSE|EACCES:|ENOENT:|: undefined: "
        "|cannot find symbol|because it does not exist|不是内部或外部命令|没有那个文件或目录|拒绝访问"
        "|权限不够|未找到命令|系统找不到|拒绝连接|连接被拒绝|项识别为",
        "",
    ),
    (
        "refusal",
        ": cannot |: can't |: could not |: couldn't |: unable to |\nUnable to |\nCould not ",
        r"^(?:[\w./-]+(?::\d+)*: (?i:can't|cannot|could not|couldn't|unable to)|Unable to|Could not) \w",
    ),
    (
        "chinese",
        "错误|錯誤|失败|失敗|异常|異常|出错|报错|超时|崩溃|无法|致命",
        r"(?<![无無零没有])(?:错误|錯誤|失败|失敗|异常|異常|出错|报错|超时|崩溃)"
        r"(?: ?[A-Z]+\d+)?(?:[:：](?! *(?:0|无)(?:$|\W|[个条次]))|[\]】!！]|[，,。]|$| *[(（]| \S\D)"
        r"(?<!0 个错误)(?<!0个错误)(?<!0 个失败)(?<!0个失败)|(?:^|[:：\]】] *)无法\w|致命错误",
    ),
)

_PASSING = (
    r"\b(?:PASSED|SKIPPED|XFAIL)\b(?![:=] *\d)|\.\.\. ?(?:ok|ignored|skipped)\b"
    r"|^[ \t]*(?:[✓✔√]|ok\b|PASS\b|--- (?:PASS|SKIP)|=== [A-Z]|\[ +(?:OK|RUN) +\]|checking )"
)
_SOURCE = (
    r"(?:[\w./\\-]+[:-]\d+[:-]|[+-](?!-))?[ \t]*(?:(?:raise|throw|except|catch|rescue|return|class"
    r"|def|if|elif|import|from|const|let|var|case|echo|assert|public|private|print|it|test|describe)"
    r"[ (](?!\S+ \.\.\. |result:)|//|/\*|\*\*? [^(F]|#(?:define|:| (?! *Failed))|:(?:return|raise|param)"
    r"|[rfb]?(?:'.*'|\".*\")[,)]*$|\(r?['\"]|[\w.\[\]]+(?:: [\w.\[\]]+)? [+:]?= "
    r"|[\w.:!]+\((?![\d,]+\) ?:).*[),(]$)"
)
_FRAME = (
    r"[ \t]+(?:at \S.*(?:\d|\))$|at .*\) (?:~?\[|\{)|File \".*\", line \d|from \S+:\d|\.\.\. \d+ (?:more|common)"
    r"|\d+: +\S+$|/\S+:\d+|# \S+:\d+|\(\w+ [\d.]+\) \S+:\d)| *#\d+ +\S|Caused by|goroutine \d+ \["
)
_DETAIL = (
    r"[ \t]*(?:\d* *\| |\|$|--> |= (?:note|help)|[~^]+ *$|> +\d+ \||(?i:expected|received|actual)\b"
    r"|(?:left|right|got|want|but|symbol|location) *:|At \S+ char:|所在位置|\+ +~)"
)


def failure_lines(lines: Sequence[str]) -> list[int]:
    """The positions of the failures among `lines`, with the rest of each trace or assertion."""
    text = plain_text("\n".join(lines))
    if sum(line_number(line) is not None for line in lines[:20]) > len(lines[:20]) / 2:
        text = without_line_numbers(text)
    finder = LineFinder(text)
    return [
        line
        for failure in find_failures(finder)
        for line in range(failure.head, failure.stop)
        if finder.lines[line].strip()
    ]


def find_failures(finder: LineFinder) -> list[Failure]:
    """The failures of a plain text, in order and without overlap."""
    lines = finder.lines
    kinds = _heads(finder)
    for head in _heads_of_traces(finder):
        kinds.setdefault(head, "traceback")
    heads = sorted(kinds)
    return [
        Failure(kinds[head], head, _end_of_block(lines, head, following))
        for head, following in zip(heads, [*heads[1:], len(lines)], strict=False)
    ]


def _heads(finder: LineFinder) -> dict[int, str]:
    lines = finder.lines
    kinds: dict[int, str] = {}
    for kind, phrases, pattern in _RULES:
        search = None
        for phrase in phrases.split("|"):
            for index in finder.holding(phrase):
                if index in kinds:
                    continue
                line = lines[index][:_JUDGED_CHARS].rstrip()
                if pattern:
                    search = search or re.compile(pattern).search
                    match = search(line)
                    at = match.end() - 1 if match else -1
                else:
                    at = line.lower().find(phrase.strip("\n").lower())
                if at >= 0 and not _only_mentions(line, at) and not _is_documentation(lines, index):
                    kinds[index] = kind
    return kinds


def _only_mentions(line: str, at: int) -> bool:
    """Whether the alarming words at `at` are a passing test's name, or part of a program."""
    if re.search(_PASSING, line):
        return True
    if line.lstrip().startswith('{"'):
        return False
    in_string = line.count('"', 0, at) % 2 == 1
    if line[0] in " \t+-}" and (in_string or line.endswith((";", ",", " {", " \\"))):
        return True
    return line.endswith("*/") or bool(re.match(_SOURCE, line))


def _is_documentation(lines: Sequence[str], index: int) -> bool:
    """Whether an indented line belongs to a docstring's list of exceptions or to its example."""
    if not lines[index].startswith("    "):
        return False
    above = lines[max(0, index - 5) : index]
    return any(line[:80].lstrip().startswith(("Raises", ">>> ")) for line in above)


def _heads_of_traces(finder: LineFinder) -> Iterator[int]:
    """The line above each stack trace, whatever its words."""
    lines = finder.lines
    frames = sorted(
        {*finder.holding("\tat "), *finder.holding("  at "), *finder.holding("\tfrom ")}
    )
    known = set(frames)
    for index in frames:
        first_of_several = index - 1 not in known and index + 1 in known
        if index and first_of_several and _is_frame(lines[index]) and _is_frame(lines[index + 1]):
            yield index - 1 if lines[index - 1].strip() else index


def _is_frame(line: str) -> bool:
    return bool(re.match(_FRAME, line[:_JUDGED_CHARS]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end_of_block(lines: Sequence[str], head: int, limit: int) -> int:
    """Where the trace or message under `head` ends; `limit` at the latest."""
    depth = _indent(lines[head])
    python = "Traceback (" in lines[head][:_JUDGED_CHARS]
    go = lines[head].startswith(("panic: ", "fatal error: "))
    stop = head + 1
    message_lines = 0
    for index in range(head + 1, limit):
        line = lines[index][:_JUDGED_CHARS]
        if not line.strip():
            if index > stop:
                break
            continue
        deeper = _indent(line) > depth
        if python and not deeper:
            return index + (index == stop > head + 1)
        calls = go and index + 1 < limit and lines[index + 1].startswith("\t")
        if not (python or calls or _is_frame(line)):
            message_lines += 1
            belongs = (deeper and (index == stop or depth > 0)) or re.match(_DETAIL, line)
            if not belongs or message_lines > _LONGEST_MESSAGE or re.search(_PASSING, line):
                break
        stop = index + 1
    return stop
