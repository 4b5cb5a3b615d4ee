import io
from operator import itemgetter

from rich.cells import cell_len
from rich.console import Console

from slimtui.commands.printing import print_report, report_text
from slimtui.report.charts import Period, TimeChart
from slimtui.report.table import Column, Table

COLUMNS = [
    Column("file", itemgetter(0), keeps_end=lambda row: "/" in row[0]),
    Column("tokens", itemgetter(1), "{:,}".format),
    Column("errors", itemgetter(2), str),
]


def printed(part, width=80, most=None):
    part = part.top(most) if most else part
    lines = report_text([part], width).splitlines()
    console = Console(file=io.StringIO(), width=width)
    print_report(console, [part])
    assert [line.rstrip() for line in console.file.getvalue().splitlines()] == lines
    return lines


def test_a_terminal_gets_only_the_further_parts_that_fit():
    console = Console(file=io.StringIO(), width=10, height=6)
    print_report(console, ["wrapped in two"], if_room=["fits", "too\nlong", "late"])
    assert console.file.getvalue().split() == ["wrapped", "in", "two", "fits"]


def test_a_long_table_is_cut_to_its_top_and_loses_its_zero_columns():
    table = Table("", COLUMNS, [("a", 1, 0), ("b", 20, 0), ("c", 3, 7)])
    assert printed(table, most=2) == [
        "file  tokens",
        "a          1",
        "b         20",
        "1 more; --full lists all.",
    ]
    assert printed(table)[-1] == "c          3       7"


def test_text_gives_way_to_numbers_and_a_path_keeps_its_end():
    rows = [("很长的/文件夹/的名字/cart.py", 1234567, 0), ("a command with many words", 1, 0)]
    _header, path, command = printed(Table("", COLUMNS, rows), width=24)
    assert path == "…名字/cart.py  1,234,567"
    assert command.startswith("a command wi…")
    assert cell_len(command) == 24


def test_a_chart_shows_every_period_that_has_anything():
    periods = [Period(day, amount, "") for day, amount in zip("abc", (24, 0, 0.01), strict=True)]
    assert printed(TimeChart("By day", periods, "$24")) == [
        "By day",
        "██        $24",
        "██",
        "██    ▁▁",
        "a       c",
    ]


def test_an_optional_column_goes_before_a_label_is_cut():
    columns = [*COLUMNS[:2], Column("", lambda _row: "█" * 24, optional=True)]
    rows = [("input that the logs do not explain", 1, 0)]
    assert printed(Table("", columns, rows), width=60)[1].split("  ")[0] == rows[0][0]
