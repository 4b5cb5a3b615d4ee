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

from slimtui.agents import get_agent
from slimtui.agents.homes import DEMO, home_of, named_place
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.settings import CONTENT_TYPES
from slimtui.i18n import _
from slimtui.ledger.workspace import Workspace, assign, parse_assignments
from slimtui.report.table import Section, Table
from slimtui.report.words import plain, plain_lines
from slimtui.stores.model import Progress, Store
lazy from slimtui.agents.opening import open_store
lazy from slimtui.commands.printing import print_report, report_text

TOP_ROWS = 10
PIPED_WIDTH = 160
PROGRESS_DELAY = 0.4
# json.dumps leaves these raw: controls would reach the terminal, and surrogates cannot be encoded.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\ud800-\udfff]")

Report = tuple[Sequence[Section], dict[str, Any]]
"""The same figures for a person and for a script."""


def add_store_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--home",
        type=Path,
        metavar="DIR",
        help=_("a dsh, Claude Code or Codex home, or one log (default: the first found)"),
    )
    add(
        "--demo",
        action="store_const",
        dest="home",
        const=DEMO,
        help=_("use the bundled demo store"),
    )
    add("--profile", metavar="NAME", help=_("the dsh profile whose config gives the settings"))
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
    add("--json", action="store_true", help=_("print only JSON"))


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


def open_workspace(args: Namespace, store: Store | None = None) -> Workspace:
    """Open what the flags name, and warn of the logs that were skipped."""
    assignments = parse_assignments(args.set)
    if store is None:
        with progress_bar(_("Reading sessions")) as progress:
            store = open_store(args.home and args.home.expanduser(), progress)
    for problem in store.problems:
        warn(problem)
    if store.is_demo and args.home is None:
        warn(_("no session store found, so this is demo data; name yours with --home"))
    configs, settings = {}, {}
    for home in store.homes:
        agent, folder = get_agent(home.agent), home.folder
        if store.is_plain_text:
            folder = home_of(named_place(args.home) or agent.usual_home())
        config = configs[home] = agent.configuration(folder, args.profile)
        engine = args.engine or config.live_engine or agent.default_engine
        settings[home] = assign(config.settings(engine), assignments).with_intent_and_type(
            getattr(args, "intent", False), getattr(args, "type", None)
        )
    return Workspace(store, configs, settings, assignments, args.home is not None)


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
            bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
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


def print_tables(*parts: Section, most: int | None = None, if_room: Iterable[Section] = ()) -> None:
    """Print a report, with each table cut to its first `most` rows.

    The parts in `if_room` follow as long as they do not push its start off a terminal's screen.
    """
    cut = [part.top(most) if isinstance(part, Table) else part for part in parts]
    if sys.stdout.isatty():
        print_report(console(), cut, if_room)
    else:
        sys.stdout.write(report_text([*cut, *if_room], _piped_width()))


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
