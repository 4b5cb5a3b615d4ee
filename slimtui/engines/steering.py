"""The options with which users steer an engine that cuts to a budget."""

import re
from collections.abc import Sequence
lazy from fnmatch import fnmatchcase

lazy import regex

from slimtui.engines.base import budget_key
from slimtui.engines.context import Origin
from slimtui.engines.options import Option
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
lazy from slimtui.engines.text.plain import plain_text, without_line_numbers
lazy from slimtui.engines.text.shell import commands_in, main_commands

KEEP_LINES = "keepLines"
TOOL_BUDGETS = "toolBudgets"
COMMAND_BUDGETS = "commandBudgets"
PATH_BUDGETS = "pathBudgets"

_SECONDS_FOR_A_LINE = 1.0
_LONGEST_SUGGESTION = 80
_RULE = r"(?is)\s*(\S.*?)\s*=\s*([0-9]{1,15}|none)\s*"


def _check_pattern(pattern: str) -> None:
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise SlimtuiError(
            _("{pattern} is not a regular expression: {cause}").format(
                pattern=repr(pattern)[:80], cause=error
            )
        ) from None


def _parse_rule(rule: str) -> tuple[str, int]:
    match = re.fullmatch(_RULE, rule)
    if not match:
        raise SlimtuiError(
            _("write a budget as NAME=TOKENS or NAME=none, not {rule}").format(rule=repr(rule)[:80])
        )
    return match[1], int(match[2]) if match[2].isdigit() else 0


STEERING_OPTIONS = (
    Option(
        KEEP_LINES,
        (),
        N_("Regular expressions. A line that matches one is kept before any other."),
        verify=_check_pattern,
    ),
    Option(
        TOOL_BUDGETS,
        (),
        N_("Budgets for single tools, such as grep=4000. With 0 or none, a result stays whole."),
        verify=_parse_rule,
    ),
    Option(
        COMMAND_BUDGETS,
        (),
        N_("Budgets for commands that start with these words, such as git diff=none."),
        verify=_parse_rule,
    ),
    Option(
        PATH_BUDGETS,
        (),
        N_("Budgets for files that a call reads or names, such as *.csv=none or docs/*=8000."),
        verify=_parse_rule,
    ),
)


def budget_for(origin: Origin, settings: Settings, path: str | None = None) -> int:
    """The budget of a result, or 0 for none: its own or the general one."""
    own = own_budget(origin, settings, path)
    general: int = settings[budget_key(origin)]
    return general if own is None else own


def may_cut(origin: Origin, settings: Settings, tokens: int) -> bool:
    """Whether a result of that size can be over its budget, whichever file it shows."""
    by_path = (budget for _pattern, budget in map(_parse_rule, settings[PATH_BUDGETS]))
    return any(0 < budget < tokens for budget in (budget_for(origin, settings), *by_path))


def own_budget(origin: Origin, settings: Settings, path: str | None = None) -> int | None:
    """What a rule for its path, else its command, else its tool gives a result. 0 exempts it.

    Of several files or commands in one call, the most generous wins.
    """
    if budgets := _path_budgets(origin, settings, path) or _command_budgets(origin, settings):
        return max(budgets) if all(budgets) else 0
    by_tool = {name.lower(): budget for name, budget in map(_parse_rule, settings[TOOL_BUDGETS])}
    return by_tool.get(origin.tool.lower())


def _path_budgets(origin: Origin, settings: Settings, path: str | None) -> list[int]:
    """A pattern matches the end of a path, from any folder, whatever the case and the slashes."""
    if not settings[PATH_BUDGETS]:
        return []
    named = [word for words in commands_in(origin.command) for word in words[1:]]
    paths = [_path_form(each) for each in (path, *named) if each]
    return [
        budget
        for pattern, budget in map(_parse_rule, settings[PATH_BUDGETS])
        if any(fnmatchcase(each, f"*{_path_form(pattern)}") for each in paths)
    ]


def _path_form(path: str) -> str:
    return "/" + path.replace("\\", "/").casefold().removeprefix("./").lstrip("/")


def _command_budgets(origin: Origin, settings: Settings) -> list[int]:
    """For each command, the rule with the most words wins."""
    rules = {
        tuple(words): budget
        for name, budget in map(_parse_rule, settings[COMMAND_BUDGETS])
        for words in commands_in(name.lower())
    }
    return [
        rules[max(matching, key=len)]
        for words in (commands_in(origin.command.lower()) if rules else ())
        if (matching := [rule for rule in rules if tuple(words[: len(rule)]) == rule])
    ]


def matching_lines(patterns: Sequence[str], lines: Sequence[str]) -> list[int]:
    found: set[int] = set()
    for pattern in patterns:
        search = regex.compile(pattern).search
        try:
            found.update(
                index
                for index, line in enumerate(lines)
                if search(line, timeout=_SECONDS_FOR_A_LINE)
            )
        except TimeoutError:
            raise SlimtuiError(
                _("the pattern {pattern} takes too long; simplify it").format(
                    pattern=repr(pattern)[:80]
                )
            ) from None
    return sorted(found)


def can_steer(settings: Settings) -> bool:
    return KEEP_LINES in settings.options


def pattern_for(line: str) -> str:
    """A pattern for lines like `line`, whatever their numbers and ids. Empty for a blank line."""
    text = " ".join(plain_text(without_line_numbers(line)).split())
    text = re.sub(r"^\[?\d[\d:.,/TZ+ -]{7,}\]? (?=\S)", "", text)[:_LONGEST_SUGGESTION].rstrip()
    return re.sub(r"(\b(?=[a-f]*\d)[0-9a-f]{7,}\b)|(\d+)|( )|[\\.^$*+?{}\[\]|()]", _general, text)


def _general(match: re.Match[str]) -> str:
    return {1: "[0-9a-f]+", 2: r"\d+", 3: r"\s+"}.get(match.lastindex or 0, rf"\{match[0]}")


def with_kept_pattern(settings: Settings, pattern: str) -> Settings:
    patterns = dict.fromkeys([*settings[KEEP_LINES], pattern])
    return settings.with_values({KEEP_LINES: tuple(patterns)})


def budget_name(origin: Origin) -> str:
    """What `with_own_budget` sets a budget for: a command such as `git diff`, or else the tool."""
    return _main_command(origin.command) or origin.tool


def with_own_budget(settings: Settings, origin: Origin, budget: int | None) -> Settings:
    """Give calls like `origin` a budget: 0 for no limit, None to use the general one again."""
    key = COMMAND_BUDGETS if _main_command(origin.command) else TOOL_BUDGETS
    name = budget_name(origin)
    rules = [rule for rule in settings[key] if _parse_rule(rule)[0].lower() != name.lower()]
    if budget is not None:
        rules.append(f"{name}={budget or 'none'}")
    return settings.with_values({key: rules})


def _main_command(command: str) -> str:
    """The program, with its subcommand if it seems to have one."""
    words = next(iter(main_commands(command.lower())), [])
    has_subcommand = len(words) > 1 and re.fullmatch(r"[a-z][a-z-]*", words[1])
    return " ".join(words[: 2 if has_subcommand else 1])
