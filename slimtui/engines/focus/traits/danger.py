"""Lines that report no failure, but that a reader must not miss."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.text.failures import is_passing
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled

_LOSS_PHRASES = (
    " be destroyed| be replaced| be deleted| be removed| be dropped| be recreated| be lost"
    "| be permanently| be downgraded| be undone|to destroy|Destroying|Downgrading "
    '|forces replacement|requires replacement|Replacement: |Replacement"|[-] aws:'
    "|drop table|drop column|drop database|drop schema|drop index|drop constraint"
    "|truncate table|DELETE FROM|data loss|irreversib|forced update"
    "|将被删除|将会删除|将被卸载|将被销毁|不可恢复|不可逆|数据丢失"
)
_LOSS = (
    r"(?i:\b(?:will|must|would|to) be (?:\w+ly )?(?:destroyed|replaced|deleted|removed|dropped"
    r"|recreated|lost|downgraded)(?! in\b)|forces replacement|requires replacement"
    r"|[1-9]\d* to destroy"
    r"|\bdrop (?:table|column|database|schema|index|constraint)\b|\btruncate table\b|data loss"
    r"|irreversibl|cannot be undone|forced update|\[-\] aws:|replacement\W+true)"
    r"|DELETE FROM|Destroying\.\.\.|Downgrading |[一-鿿]"
)
_BREAK_PHRASES = "breaking|incompatible|no longer |!: |不兼容|破坏性|重大变更"
_BREAK = (
    r"BREAKING|(?i:(?<!no )(?<!non-)\bbreaking(?:[ -]\w+)?[ -]changes?|[\[(*]breaking\W|\bbreaking:"
    r"|^\W*breaking\W*$|backwards?[ -]incompatible|incompatible (?:api )?change"
    r"|no longer (?:support|accept|work|avail|compat))|\b[a-z]+(?:\([\w./ -]+\))?!: "
    r"|不兼容|破坏性|重大变更"
)
_REMOVAL_PHRASES = "delet|remov|replace|destroy|prune|purg|overwrit|uninstall|terminat|删除|替换"
_REMOVAL = (
    r"(?i)(?<![\w./-])(?:delet(?:e|ed|ing)|remov(?:e|ed|ing)|replace[d]?|destroy(?:ed|ing)?|pruned?"
    r"|purg(?:e|ed|ing)?|overwrit\w+|uninstall\w*|terminat\w+)(?![\w/(-]|\.\w)|删除|替换"
)
# A plan or a status may mark its steps with a sign or a letter alone.
_STEP_SIGN = r" *(?:\[?([+~-])\]? |([MAD])(?:\t| +(?=\S+$)))"
_HIGH_SCORE = r"(?<![\w.-])(?:(9\.\d|10\.0)|[78]\.\d)(?![\w.-])"
# From the worst down.
_SEVERITIES = (
    "critical|blocker|severe|严重|危急|超危",
    "high|major|important|高危|高风险",
    "medium|moderate|minor|中危|中风险",
    "low|negligible|低危|低风险",
)
_SECRET_PHRASES = (
    "secret|passw|pwd|token|key|credential|bearer |://|AKIA|ghp_|github_pat_|xox|sk-|sk_live|glpat-"
    "|AIza|eyJ|密码|密钥"
)
_SECRET = (
    r"(?i:(?:secret|passw(?:or)?d|pwd|token|(?:api|access|private|signing|auth|account|license"
    r"|encryption|master)[_.-]?key|credentials?|密码|密钥)(?:[_-]?(?:key|value|base))?[\"']?\]? *"
    r"(?:: *\w+ *)?(?::=|=>|[:=：]) *(?:[\"'][^\"'\s${<]{6,}[\"']"
    r"|(?=[\w/+!@#-]*[\d!@#])[\w/+=!@#-]{6,}(?:$|[;\"'])))"
    r"|PRIVATE KEY-----|://[^\s/:@]+:[^\s/@${<]{3,}@|Bearer [\w.-]{16}|\bAKIA[0-9A-Z]{12}"
    r"|\b(?:ghp_|github_pat_|xox[abp]-|sk-|sk_live_|glpat-|AIza|eyJ)[\w-]{16}"
)
_LONGEST_NOTE = 12
_FEWEST_RATED = 3


def dangers(finder: LineFinder) -> list[int]:
    """Losses that a plan announces, then notes of a breaking change with what they list."""
    losses = _matching(finder, _LOSS_PHRASES, _LOSS)
    notes = _matching(finder, _BREAK_PHRASES, _BREAK)
    found = losses + notes
    listed = [line for note in found[:20] for line in _listed_under(finder.lines, note)]
    return _different_first(finder.lines, found) + listed


def removals(finder: LineFinder) -> list[int]:
    """Steps that remove or replace something, in a text whose other steps do not."""
    lines, sign_of = finder.lines, compiled(_STEP_SIGN).match
    sample = sample_of(lines)
    signs = [sign[1] or sign[2] for sign in map(sign_of, sample) if sign]
    if 2 * sum(sign in "+~MA" for sign in signs) > len(sample):
        steps = enumerate(map(sign_of, lines))
        signed = [line for line, sign in steps if sign and (sign[1] or sign[2]) in "-D"]
    else:
        signed = []
    if 3 * len(finder.holding(_REMOVAL_PHRASES)) > len(lines):
        return signed
    return list(dict.fromkeys(_matching(finder, _REMOVAL_PHRASES, _REMOVAL) + signed))


def by_severity(finder: LineFinder) -> list[list[int]]:
    """In a scan's report, the lines of each severity but the mildest one, the worst first."""
    lines = finder.lines
    rating = (
        rf"(?i)(?<![\w/.-])(?:{'|'.join(_SEVERITIES)})(?![\w/-]|\.\w| [a-z]+ [a-z]+ )|[高中低]危"
    )
    sample = sample_of(lines)
    words = "\n".join(sample).lower()
    is_rated = 4 * sum(map(words.count, "|".join(_SEVERITIES).split("|"))) >= len(sample)
    if not (is_rated or finder.has("severity|CVE-|GHSA-|漏洞|风险")):
        return []
    levels = defaultdict(list)
    for line in finder.holding("|".join(_SEVERITIES)):
        if match := compiled(rating).search(lines[line]):
            word = match[0].lower()
            levels[next(n for n, level in enumerate(_SEVERITIES) if word in level)].append(line)
    if sum(map(len, levels.values())) < _FEWEST_RATED:
        return _by_score(finder) if finder.has("cvss") else []
    return [levels[level] for level in sorted(levels)[: max(len(levels) - 1, 0 in levels)]]


def _by_score(finder: LineFinder) -> list[list[int]]:
    """The lines with a critical CVSS score, then those with a high one."""
    critical: list[int] = []
    high: list[int] = []
    for line in finder.holding("cvss|CVE-|GHSA-"):
        if scores := compiled(_HIGH_SCORE).findall(finder.lines[line]):
            (critical if any(scores) else high).append(line)
    return [level for level in (critical, high) if level]


def added_secrets(finder: LineFinder) -> list[int]:
    """The lines of a diff that add what looks like a credential."""
    lines, search = finder.lines, compiled(_SECRET).search
    added = [line for line in finder.holding(_SECRET_PHRASES) if lines[line][0] == "+"]
    return _different_first(lines, sorted(line for line in added if search(lines[line].rstrip())))


def _matching(finder: LineFinder, phrases: str, pattern: str) -> list[int]:
    lines = finder.lines
    holding = finder.holding(phrases)
    return [i for i in holding if compiled(pattern).search(lines[i]) and not is_passing(lines[i])]


def _different_first(lines: Sequence[str], found: Iterable[int]) -> list[int]:
    seen: set[str] = set()
    first: list[int] = []
    again: list[int] = []
    for line in found:
        wording = compiled(r"\d+").sub("", lines[line]).strip()
        (again if wording in seen else first).append(line)
        seen.add(wording)
    return first + again


def _listed_under(lines: Sequence[str], heading: int) -> Iterator[int]:
    """The items under a line that only announces them, such as `### Breaking changes`."""
    if re.search(r"^ *#{2,4} |[:：*]$|^\W*\w+ \w+$", lines[heading].rstrip()):
        has_begun = False
        for line in range(heading + 1, min(heading + _LONGEST_NOTE, len(lines))):
            text = lines[line].strip()
            if text.startswith("#") or (has_begun and not text):
                return
            if text:
                has_begun = True
                yield line
