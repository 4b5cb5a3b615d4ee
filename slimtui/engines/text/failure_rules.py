"""The words in which toolchains report a failure.

Patterns stay strings, and one is compiled only when a text holds one of its rule's phrases.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    kind: str
    phrases: str
    """A line must hold one of these, as `LineFinder.holding` reads them…"""
    pattern: str = ""
    """…and match this, if given."""


# The first rule that holds names the failure's kind.
RULES = (
    Rule(
        "exit",
        "exit code|exit status|exited with|exit value|return code|returned code|non-zero|nonzero",
        r"(?i)(?:exit(?:ed with)?|return(?:ed)?|non-?zero)[ a-z]{0,12}[:= (]+-?[1-9]\d*\b",
    ),
    Rule("exit", "退出码|退出代码|返回码", r"码[:：为 =]*-?[1-9]"),
    Rule("exit", ": *** ", r"(?:^|\s)(?:\S*make\S*|scons|\S+:\d+): \*\*\* "),
    Rule("exit", "[killed by signal|[timed out|rake aborted|build stopped"),
    Rule(
        "summary",
        " failed| failing| failure| error| problem| vulnerabilit| offense",
        r"[1-9](?<![\w.:/#=-].)\d* (?:(?:tests?|specs?|examples?) )?"
        r"(?:fail(?:ed|ing|ures?)|errors?|problems?|vulnerabilit\w+|offenses?)"
        r"(?:$|[,.;:)]| (?:in|of|gen|found|occ|det|and|\(|\|))",
    ),
    Rule(
        "summary",
        "failures: |errors: |failed: |failures=",
        r"[:=](?<=(?i:ilures|errors|failed).) *[1-9]\d*(?:$|[,)])",
    ),
    Rule("traceback", "Traceback (most|Traceback (inner|\nstack traceback:|\nstack backtrace:"),
    Rule("traceback", "(most recent call first):"),
    Rule(
        "crash",
        "segmentation fault|core dumped|panicked at|\npanic: |Sanitizer: |Exception in thread"
        "|unhandled exception|uncaught exception|terminate called|stack smashing detected"
        "|double free or|out of memory|OOMKilled|\nKilled\n|\nAborted\n|Abort trap|Bus error"
        "|Illegal instruction|Floating point exception|kernel panic|CrashLoopBackOff"
        "|WARNING: DATA RACE|fatal python error|has overflowed its stack|Invalid read of"
        "|Invalid write of|Invalid free()|depends on uninitialised|are definitely lost in"
        "|UnhandledPromiseRejection|段错误|核心已转储|已杀死",
    ),
    Rule("crash", "\n** (", r"^\*\* \((?:[A-Z][a-z][\w.]*|exit|EXIT[^)]*)\) "),
    Rule("crash", " Killed ", r"\d Killed  "),
    Rule(
        "crash",
        "SIG",
        r"(?:[Ss]ignal|[Rr]eceived|by|with)\b.{0,20}SIG(?:SEGV|ABRT|BUS|KILL|ILL|FPE)",
    ),
    Rule("test", "FAIL", r"FAIL(?<![\w./$-]....)(?<!::....)(?:ED|URES?)?(?![\w/=-]|\.\w|\W+0\b)"),
    Rule("test", "not ok ", r"^ *not ok \d(?!.*# (?:TODO|SKIP))"),
    Rule(
        "test",
        "✗|✘|✕|✖|❌|× |● ",
        r"^[ \t]*(?:[✗✘✕✖❌×] ?\w|  ● (?!Console)(?!\S+\.(?:service|mount)\b)\w)",
    ),
    Rule(
        "test",
        "failure:|failures:|failure/error|failed test|failed example|..failed|[fail|failed]"
        "|error:\n",
        r"(?i)^[ #]*(?:\d+\) )?(?:(?:failures?|error):$|failure/error:|failed (?:test|example))"
        r"|\.\.failed|\[(?:\w+ )?fail(?:ed)?\]",
    ),
    Rule(
        "test",
        "\n___|\n---- |\nrspec ./|= ERRORS =",
        r"^_{3,} [^\s_].* _{3,}$|^---- \S+ stdout ----|^rspec \./|^=+ ERRORS =+$",
    ),
    Rule(
        "test",
        "[-] |***Failed|***Timeout|***Exception|*failed*|: Failure\n|\nFailure: "
        "|- Failure (|- Error (|─ Failure (|─ Error (|\nFailure →|\nError →"
        "|\nFailure -> |\nError -> ",
        r"^ *\[-\] .*(?:\d ?m?s\b| failed)|Test +#\d+: .*\*\*\*|\.\*failed\*|^\S+:\d+: Failure$"
        r"|^Failure: \S|^(?:──|--) (?:Failure|Error) \(|^(?:Failure|Error) (?:→|->) ",
    ),
    Rule("test", ") test ", r"^ +\d+\) test .* \([\w.]+\)$"),
    Rule(
        "assertion",
        "\nE  |assertion failed|assertion `|Assertion '|Error Trace:|Failed asserting",
        r"^E {2,}\S|(?i:assertion (?:.* )?failed)|Error Trace:|Failed asserting",
    ),
    Rule(
        "assertion",
        "expected",
        r"(?:^[ \t]*|[:,] |\.\.\.)[Ee]xpected:? ?.*(?:but (?:got|was|found|rec)|, (?:got|found) )"
        r"|> expected but was",
    ),
    Rule("assertion", "_test.go:", r"_test\.go:\d+: .*(?:, |; |got \S+ )(?:want|expected)\b"),
    Rule(
        "exception",
        "Error:|Exception:|Failure:|Assertion:|Error [",
        r"(?:^[ \t]*+|[:\]|>)-] ++|Uncaught )[\w.$:\\]*[\w:.](?:Error|Exception|Failure|Assertion)"
        r"(?: \[\w+\])?:(?: ?[^\s:]|$)",
    ),
    Rule(
        "exception",
        "Error\n|Exception\n",
        r"(?:^|by: |\d: |^\s+(?:[a-z]+\.){2}|\) \[[\w-]*\], )[\w.$]*[a-z](?:Error|Exception)$",
    ),
    Rule("exception", "    Message ", r"^ +Message +: \S"),
    Rule("exception", "\nCaused by:|\nKeyboardInterrupt|FullyQualifiedErrorId|+ CategoryInfo "),
    Rule(
        "error",
        "ERROR|FATAL|CRITICAL|SEVERE|ERR!|ERR_|PANIC|EMERG",
        r"(?:^|(?<=[\s\[|<])|(?<=\d[:,]))(?:ERROR|FATAL|CRITICAL|SEVERE|ERR!|PANIC|EMERG)"
        r"(?:$|[\]:|>!]|\s(?!\s*[=0]\s))|^ *ERR_[A-Z_]+\s+\w",
    ),
    Rule(
        "error",
        "error:|error[|error [|error TS|error C|error LNK|error MSB|error NU|fatal:",
        r"(?i)(?:^(?:\w+ ){0,2}|^\s++(?=.*\w \w+ \S)|[:\]|>!] +(?:\w+ )?|\d )(?:error|fatal)"
        r"(?: ?[a-z]+\d+| ?\[[\w-]+\])?:(?: |$)(?! *(?:0|none|null|nil|false|<nil>)\W*$)",
    ),
    Rule(
        "error",
        "[error]|[fatal]|[crit]|[emerg]|\n::error|:error]",
        r"(?<!\w)\[(?:\w+:)?\w{4,5}\]|^::error",
    ),
    Rule(
        "error",
        'level=error|level=fatal|lvl=error|"error"|"fatal"',
        r'(?i)\b(?:level|lvl|severity|status)"?[=:] ?"?(?:error|fatal)\b',
    ),
    Rule(
        "error",
        "\nerror |: Error |\nnpm error |  error  | - error |syntax error|server error",
        r"^(?:npm )?error \S|\d:\d+ +(?:- )?error |: syntax error"
        r"|(?:^|: )Error (?:in|on|at|from|while|during|response|\d+|(?!handling)[a-z]+ing)\b"
        r"|\b5\d\d:? (?:Internal )?Server Error",
    ),
    Rule(
        "error",
        ": E0|: E1|: E9|: F0|: F6|: F7|: F8|: E: |: F: |(error):|\n! ",
        r"^\S+:\d+:(?:\d+:)? (?:E[09]\d\d|E[01]\d{3}|F\d{3}|[EF]: )|\(error\): |^! [A-Z]\w+ \w",
    ),
    Rule(
        "error",
        "\nGet-|\nSet-|-Item|\nNew-|\nInvoke-|\nImport-|Write-Error|\nInvalid"
        "|\nException: |\nException calling",
        r"^(?:[A-Z][A-Za-z]+-[A-Z]\w+ ?|Invalid(?:Operation|Argument|Data)|Exception): \S"
        r"|^Exception calling \"",
    ),
    Rule(
        "error",
        "エラー:|오류:|Fehler:|erreur|errore:| erro:|ошибка:",
        r"\d: (?:\w+ ?)?(?:エラー|오류|Fehler|erreur|errore?|erro|ошибка)(?: fatale)?\s?: ",
    ),
    Rule("error", ".java:[|.kt:[|.scala:[", r"^\S+:\[\d+,\d+\] (?!warning|\[)"),
    Rule("error", "\ne: |\nE0|\nE1", r"^[Ee]: \S+ \S|^E\d{4} \d\d:"),
    Rule(
        "failed",
        "failed to|failed with|failed building|failed while|failed:|Failed ",
        r"(?:^[ \t>]*|[:\]] +)[Ff]ailed (?:to|with|building|while) |^\W*Failed(?::| \S+ \[)",
    ),
    Rule(
        "failed",
        " failed",
        r"\b(?i:build|command|compilation|job|task|tests?|step|execution|process|install\w*"
        r"|connection|authentication|verification|login|request|check|deploy\w*) (?:\S+ )?failed"
        r"(?:$|[.:!,]| with| for| in| on| after| due| while)"
        r"|\w failed(?:: \S|!| with (?:error|exit|status|code))",
    ),
    Rule(
        "refusal",
        "no such file or directory|permission denied|command not found|: not found"
        "|connection refused|connection timed out|connection reset by|no space left on"
        "|operation not permitted|address already in use|undefined reference to"
        "|is not recognized as|cannot find module|could not resolve|no module named"
        "|access is denied|read-only file system|deadline exceeded|too many open files"
        "|cannot allocate memory|Undefined symbols for|\nCONFLICT (|ECONNREFUSED |ETIMEDOUT "
        "|read ECONNRESET|EADDRINUSE:|EACCES:|ENOENT:|: undefined: |cannot find symbol"
        "|because it does not exist|(HTTP 4|(HTTP 5|不是内部或外部命令|没有那个文件或目录"
        "|拒绝访问|权限不够|未找到命令|系统找不到|拒绝连接|连接被拒绝|项识别为",
    ),
    Rule(
        "refusal",
        ": cannot |: can't |: could not |: couldn't |: unable to |\nUnable to |\nCould not ",
        r"^(?:[\w./-]+(?::\d+)*: (?i:can't|cannot|could not|couldn't|unable to)"
        r"|Unable to|Could not) \w",
    ),
    Rule(
        "error",
        "错误|錯誤|失败|失敗|异常|異常|出错|报错|超时|崩溃|无法",
        r"(?<![无無零何])(?<!没有)(?<![未有]发现|未出现|未发生|未检出)(?<!未检测到)"
        r"(?<!\b0个)(?<!\b0 个)(?<!\b0 )"
        r"(?:错误|錯誤|失败|失敗|异常|異常|出错|报错|(?:连接|请求|操作|读取|响应|执行)超时|崩溃)"
        r"(?: ?[A-Z]+\d+)?(?!\W*(?:0|无)(?:$|\W|[个条次]))(?:[:：\]】!！，,。(（ ]|$)"
        r"|(?:^|[:：\]】] *)无法\w|致命错误",
    ),
)

PASSING = (
    r"PASSED\b(?![:=] *\d)|SKIPPED\b(?![:=] *\d)|XFAIL\b|\.\.\. ?(?:ok|ignored|skipped)\b"
    r"|(?: -|\w:) (?:PASS|passed)(?:$| \(\d)"
)
"""Searched for in a line: the report of a test that did not fail, whatever its name."""

_DEBUG_LEVEL = r"^(?:(?![a-z]: ).){0,48}(?<![^\s\[])(?:DEBUG|TRACE)[\s\]:]"
_ONLY_WARNINGS = r"problems? \(0 errors"
_IN_A_SENTENCE = (
    r" (?=[ECF][RA])(?:(?<=\b[Tt]he )|(?<=\b[Aa] )|(?<=\b[Aa][nt] )|(?<=ould )|(?<=will )"
    r"|(?<=must )|(?<=^Expected: ))(?:ERROR|FATAL|CRITICAL|FAIL|FAILURE)\b"
)
ROUTINE = {
    "exit": r"^\| .* \|$|^[ A-Z]*(?:[a-z]++,? ){8}.*\. [A-Z]"
    r"|(?i:\b(?:if|when|or|means|is) exit|exit (?:code )?\d+ (?:is|means|and|blocks)\b)",
    "error": rf" SUMMARY: 0 err| WARN(?:ING)?, ERROR|{_IN_A_SENTENCE}",
    "refusal": _DEBUG_LEVEL + r"|^Unable to find image .* locally$",
    "failed": _DEBUG_LEVEL,
    "summary": _ONLY_WARNINGS,
    "test": f"{_ONLY_WARNINGS}|{_IN_A_SENTENCE}",
}
"""By kind of rule, searched for in a line: trouble that the program itself takes for routine."""

PASSING_START = (
    r"[ \t]*+(?:[✓✔√✅]|\[(?:PASS|通过)\]|\(pass\)|\[\+\] .*\dm?s\b|ok\b|(?:--- )?(?:PASS|SKIP)\b"
    r"|=== [A-Z]+ +[^=]|\[ +(?:OK|RUN) +\]|checking )"
)
"""The same, at the start of a line."""

SOURCE = (
    r"[^\s:]+\.(?:mdx?|markdown|rst|adoc)(?::(?!\d+:\d+[: ])|-\d+-)|"
    r"(?:(?:[\w./\\-]+[:-])?\d+[:-]|[+-](?!-))?[ \t]*+"
    r"(?:(?:raise|throw|except|catch|rescue|return|class"
    r"|def|if|elif|import|from|const|let|var|case|echo|assert|public|private|print)[ (]"
    r"|(?:it|test|describe)[ (]['\"]|//|/\*|\*\*? [^(F]|#(?:define|:| (?! *Failed))"
    r"|#{2,4} \S(?!.*##$)|(?:- |\d+\. )?\*\*\w[^*]*\*\*"
    r"|:(?:return|raise|param)|[rfb]?(?:'.*'|\".*\")[,)]*$|\(r?['\"]"
    r"|[\w.\[\]]+(?:: [\w.\[\]]+)? [+:]?= |[\w.:!]+\((?![\d,]+\) ?:).*[),(]$)"
)
"""Matched at the start of a line: program text or Markdown, perhaps in a diff or a search."""

FRAME = (
    r"[ \t]+(?:at \S.*(?:[\d)>]$|\) (?:~?\[|\{))|File \".*\", line \d|from \S+:\d"
    r"|\.\.\. \d+ (?:more|common)|\d+: +\S+$|# \S+:\d|\(\w+ [\d.]+\) \S+:\d)"
    r"|[ \t]*(?:/\S+:\d+(?:$|:in | \+0x)|#\d+ +\S)|goroutine \d+ \["
    r"|==\d+== +(?:at|by|Address) 0x| ❯ \S+:\d|at <ScriptBlock>"
)
"""A line of a stack trace."""

DETAIL = (
    r"[ \t]*+(?:\d* *\| |\|$|--> |= (?:note|help)|[~^]+ *$|> +\d+ \|"
    r"|(?i:expected|received|actual)\b"
    r"|(?:left|right|got|want|but|symbol|location|Error|Messages|Test) *:|At \S+ char:|所在位置"
    r"|\+ +~|E(?:  |$)|#  +\S|# \(in |[+-] (?i:expected|received|actual))"
)
"""A line that explains the failure above it, though it may not be indented under it."""

POWERSHELL_PLACE = r"(?:At \S.*:\d+ char:\d+|所在位置 .*字符: ?\d+|Line \|)\s*$"
"""The second part of a PowerShell error record, under its message or its title."""

TEST_EVENT = (
    r"[ \t]*(?:(?P<starts>=== (?:RUN|CONT|NAME)|\[ RUN +\])"
    r"|(?P<passes>--- (?:PASS|SKIP):|\[ +OK \])|--- FAIL:|\[  FAILED  \]) +(?P<name>[^\s,]+)"
)
"""Where Go and GoogleTest say whose output follows, or how a test ended."""

TEST_CLASS_EVENT = (
    r"(?:\[\w+\] +)*(?:(?P<starts>Running [\w.$]+$)"
    r"|Tests run: \d+, (?P<passes>Failures: 0, Errors: 0,)?)"
)
"""The same for Maven's and Ant's test classes."""

PLACE = r"\.[A-Za-z]{1,5}(?::\[?|\(|\", line )\d|^\s*\d+:\d+\s"
"""Searched for in a line: a place in a file."""

FRAMEWORK = (
    r"[ /](?:javax?|jdk|sun|kotlinx?|scala|groovy|junit|System|Microsoft|Xunit|NUnit|worker\.org"
    r"|org\.(?:junit|testng|gradle|apache|springframework|mockito|codehaus|eclipse))\."
    r"|node_modules|node:|/gems/|/vendor/"
)
"""Searched for in a stack frame: code that is not the project's own."""

DOCUMENT_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")

MARKDOWN = r" *(?:#{1,6} \S|[-*>] |\d+\. |\|.*\||```)|.*(?:\*\*\w|`\w[^`']*`|。$)"
"""Matched at the start of a line: typical of a document."""

CHINESE_PROSE = (
    r"^ *(?:[-*>|]|\d+[.、]) ?[*\u4e00-\u9fff].*[，。；|]|^#+ "
    r"|^[^\d\[:：]*(?:如果|假如|若|一旦|避免|防止|可能|应当|应该|例如|否则|时，|则|就会).*[。；]$"
)
"""Searched for in a line: a list item, a table's row, or a sentence about what may happen."""
