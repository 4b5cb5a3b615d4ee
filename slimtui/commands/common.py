"""What the commands that read a store share: their flags, opening it, and printing."""

import json
import re
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
lazy import csv

lazy from rich.console import Console
lazy from rich.progress import Progress as Bar

from slimtui.agents import agent_names, get_agent
from slimtui.agents.homes import DEMO, find_homes
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.settings import CONTENT_TYPES
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE, Scope, day_start
from slimtui.ledger.workspace import (
    Choices,
    Workspace,
    assign,
    configure,
    own_assignments,
    parse_assignments,
)
from slimtui.report.table import Section, Table
from slimtui.report.words import plain, plain_lines
from slimtui.stores.model import Home, Progress, Store
lazy from slimtui.agents.opening import UsageListener, open_store
lazy from slimtui.commands.printing import least_height, print_report, report_text

TOP_ROWS = 10
PIPED_WIDTH = 160
PROGRESS_DELAY = 0.4
# json.dumps leaves these raw: controls would reach the terminal, and surrogates cannot be encoded.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\ud800-\udfff]")

Report = tuple[Sequence[Section], dict[str, Any]]
"""The same figures for a person and for a script."""


def add_home_arguments(parser: ArgumentParser) -> None:
    """Gives `args.homes`, which is empty for all of the user's."""
    add = parser.add_argument
    add(
        "--home",
        dest="homes",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help=_("an agent's home, or one log; repeatable (default: all your agents' homes)"),
    )
    add("--agent", choices=agent_names(), help=_("only this agent"))
    add("--profile", metavar="NAME", help=_("the dsh profile whose config gives the settings"))
    add("--json", action="store_true", help=_("print only JSON"))


def add_scope_flags(parser: ArgumentParser) -> None:
    """For `scope_named`."""
    add = parser.add_argument
    add("--project", metavar="TEXT", help=_("only sessions whose folder has this in its path"))
    add("--since", metavar="DATE", help=_("only from this day: 2026-12-31, or 7d for 7 days ago"))
    add("--until", metavar="DATE", help=_("only up to and including this day"))


def add_store_arguments(parser: ArgumentParser) -> None:
    add_home_arguments(parser)
    add_scope_flags(parser)
    add = parser.add_argument
    add(
        "--demo",
        action="append_const",
        dest="homes",
        const=DEMO,
        help=_("use the bundled demo store"),
    )
    add(
        "--engine",
        choices=ENGINE_NAMES,
        help=_("the way to slim (default: the one that is on, else the agent's usual one)"),
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=_("override an option, under its name in cordis.patch.yml; repeatable"),
    )
    add("--encoding", metavar="NAME", help=_("the encoding of files that are not UTF-8"))


def add_scope_arguments(parser: ArgumentParser) -> None:
    """For a command that adds up figures, which may be of one session."""
    add_store_arguments(parser)
    add_reading_arguments(parser)
    only = _("only the session whose id starts so")
    parser.add_argument("--session", dest="only_session", metavar="ID", help=only)


def add_reading_arguments(parser: ArgumentParser) -> None:
    """The two settings that are not plugin options."""
    parser.add_argument("--intent", action="store_true", help=_("assume analysis intent"))
    parser.add_argument("--type", choices=CONTENT_TYPES, help=_("override the content type"))


def add_full_argument(parser: ArgumentParser) -> None:
    """Gives `args.most`, for `print_tables`."""
    parser.add_argument(
        "--full",
        action="store_const",
        dest="most",
        const=None,
        default=TOP_ROWS,
        help=_("print every table, with all its rows"),
    )


def add_prices_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--prices", type=Path, metavar="FILE", help=_("a price table in TOML"))


def scope_named(args: Namespace) -> Scope:
    since = day_start(args.since) if args.since else None
    until = day_start(args.until, days_later=1) if args.until else None
    return Scope(args.project or "", getattr(args, "only_session", None) or "", since, until)


def open_workspace(
    args: Namespace, store: Store | None = None, on_usage: UsageListener | None = None
) -> Workspace:
    """Open what the flags name, and warn of the logs that were skipped."""
    assignments, scope = parse_assignments(args.set), scope_named(args)
    if store is None:
        with progress_bar(_("Reading sessions")) as progress:
            store = open_store(args.homes, progress, args.agent, on_usage)
    for problem in store.problems:
        warn(problem)
    if store.is_demo and not args.homes:
        warn(_("no session store found, so this is demo data; name yours with --home"))
    if store.is_plain_text:
        scope = WHOLE_STORE
    elif (scope.project or scope.session) and not any(map(scope.has_session, store.sessions)):
        raise SlimtuiError(_("no session fits; slimtui context --all lists them"))
    choices = Choices(
        args.profile,
        args.engine,
        getattr(args, "intent", False),
        getattr(args, "type", None),
        args.agent,
    )
    configs, settings = {}, {}
    for home in store.homes:
        source = _home_for_text(args) if store.is_plain_text else home
        try:
            configs[home], settings[home] = configure(source, choices)
        except SlimtuiError as error:
            if len(store.homes) == 1 or args.profile:
                raise
            warn(_("{problem}; its defaults are used").format(problem=error))
            configs[home], settings[home] = configure(source, choices, lenient=True)
    own = {home: own_assignments(each, assignments) for home, each in settings.items()}
    # What no home's engine has is for `assign` to pass over or to refuse.
    rest = {k: v for k, v in assignments.items() if not any(k in each for each in own.values())}
    settings = {home: assign(each, own[home] | rest) for home, each in settings.items()}
    workspace = Workspace(store, configs, settings, assignments, bool(args.homes), scope, choices)
    meant = (h for h in store.homes if own[h] or (args.profile and configs[h].profile))
    return workspace.led_by(next(meant, workspace.home))


def _home_for_text(args: Namespace) -> Home:
    """A text that no agent logged is slimmed as the named agent, or else the first, would."""
    agent = get_agent(args.agent or "")
    if args.homes:
        return next(iter(find_homes(args.homes, args.agent)), Home(agent.name))
    return Home(agent.name, agent.usual_home() if agent.usual_home().is_dir() else None)


def warn(message: str) -> None:
    print(plain_lines(f"slimtui: {message}"), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Progress on a terminal's stderr, shown only once the work has proved long."""
    due = time.monotonic() + PROGRESS_DELAY if sys.stderr.isatty() else float("inf")
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > due:
            # What is printed meanwhile to the same terminal must go above the bar.
            above = sys.stdout.isatty()
            bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=above)
            stack.enter_context(bar).add_task(label)
        if bar is not None:
            bar.update(0, completed=done, total=total)

    with ExitStack() as stack:
        yield advance


def print_json(value: Any, workspace: Workspace | None = None) -> None:
    """Print `value`. Demo data is labelled: an object, or each object of a list, gains `demo`."""
    if workspace and workspace.store.is_demo:
        label = {"demo": True}
        value = [label | row for row in value] if isinstance(value, list) else label | value
    # Windows PowerShell decodes a pipe with the console's code page, which only ASCII survives.
    text = json.dumps(value, ensure_ascii=not sys.stdout.isatty(), indent=2)
    print(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def console() -> Console:
    """A console that treats every string as text."""
    width = None if sys.stdout.isatty() else _piped_width()
    return Console(markup=False, emoji=False, highlight=False, width=width)


def print_tables(
    *parts: Section,
    most: int | None = None,
    if_room: Iterable[Section] = (),
    above: Iterable[Section] = (),
) -> None:
    """Print a report, with each table cut to its first `most` rows.

    The parts in `if_room` follow as long as they do not push its start off a terminal's screen,
    nor what was printed `above` it.
    """
    cut = [part.top(most) if isinstance(part, Table) else part for part in parts]
    if sys.stdout.isatty():
        print_report(console(), cut, if_room, above)
    else:
        sys.stdout.write(report_text([*cut, *if_room], _piped_width()))


def fits_screen(sections: Iterable[Section]) -> bool:
    """Whether a report and the next prompt can be seen at once."""
    return not sys.stdout.isatty() or least_height(console(), sections) < console().height


def _piped_width() -> int:
    return max(shutil.get_terminal_size().columns, PIPED_WIDTH)


def print_csv(table: Table[Any]) -> None:
    """Print raw values. Text that a spreadsheet would take for a formula gains an apostrophe."""

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return "unknown" if value is None else value
        text = plain(str(value))
        return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(cell(column.title) for column in table.columns)
    writer.writerows([cell(column.value(row)) for column in table.columns] for row in table.rows)
