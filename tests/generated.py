"""The files that are made from the code. `python -m tests.generated` writes them again."""

import ast
import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from slimtui.engines import ENGINE_NAMES, get_engine
from slimtui.engines.options import spell
from slimtui.levers import lever_options, plugin_defaults
from slimtui.ui.dialogs.help import help_parts
from slimtui.ui.keymap import Keymap

ROOT = Path(__file__).parents[1]
CATALOGUE = ROOT / "slimtui/locale/zh_CN/LC_MESSAGES/slimtui.po"
NOTICE = "<!-- Made by `python -m tests.generated`; change the code, not this page. -->"
KEYS_INTRODUCTION = """\
`?` shows these in the app, and `Ctrl+P` offers each by name, which helps when an input method takes
the letters. Tabs, counters, hints, column titles, curves and the minimap can be clicked.

To remap keys, put `keys.toml` in the [config folder](themes.md#the-config-folder). Each line names
an id and gives its keys, separated by spaces and spelled as on this page, in any case. A key that
you assign is taken from the others. One that no terminal sends is named and passed over.

```toml
budget_up = "ctrl+right +"
search = "Ctrl+G"
```"""
OPTIONS_INTRODUCTION = """\
These are the names that `cordis.patch.yml`, `--set KEY=VALUE`, the options panel and
`slimtui.slim(options=…)` use. Nested keys are dotted. For the last two plugins, put the plugin's
name first: `--set context-audit.topOffenders=20`."""
LEVERS_INTRODUCTION = """\
These are the agent's own settings, which only `--set` takes. One that you leave out stays as the
agent has it. See [Levers](levers.md)."""


class BareCatalog(Catalog):
    """Without the date and the placeholders for people that Babel would put in the header."""

    mime_headers = (("Language", "zh_CN"), ("Content-Type", "text/plain; charset=utf-8"))


def messages():
    """Every text that the source passes to `_` or `N_`, in the order of the files."""
    calls = (
        node
        for path in sorted((ROOT / "slimtui").rglob("*.py"), key=Path.as_posix)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "N_")
    )
    return [*dict.fromkeys(c.args[0].value for c in calls if isinstance(c.args[0], ast.Constant))]


def catalogue():
    """The source's messages, with the translations that they have so far."""
    known = read_po(io.BytesIO(CATALOGUE.read_bytes()))
    merged = BareCatalog("zh_CN", header_comment="# Simplified Chinese for slimtui.", fuzzy=False)
    for text in messages():
        merged.add(text, known[text].string if text in known else "").flags.clear()
    return merged


def table(titles, rows):
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in r)} |" for r in lines)


def code(text):
    return f"`{text}`" if text.strip() else ""


def keys_page():
    parts = ["# Keys", NOTICE, KEYS_INTRODUCTION]
    for part in help_parts(Keymap()):
        rows = [[column.cell(row) for column in part.columns] for row in part.rows]
        rows = [[" ".join(map(code, first.split())), *rest] for first, *rest in rows]
        parts += [f"## {part.title}", table([c.title.capitalize() for c in part.columns], rows)]
    return parts


def options_page():
    levers = [[code(k), o.expected(), o.help] for k, o in lever_options().items() if "." not in k]
    parts = ["# Options", NOTICE, OPTIONS_INTRODUCTION, "## Levers", LEVERS_INTRODUCTION]
    parts.append(table(["Option", "Takes", "Effect"], levers))
    engines = [get_engine(name).defaults() for name in ENGINE_NAMES]
    for settings in (*engines, *plugin_defaults().values()):
        rows = [
            [code(option.key), code(spell(option.default)), option.expected(), option.help]
            for option in settings.options.values()
        ]
        parts += [f"## {settings.engine}", table(["Option", "Default", "Takes", "Effect"], rows)]
    return parts


def generated():
    po, mo = io.BytesIO(), io.BytesIO()
    write_po(po, catalogue(), width=0, no_location=True)
    write_mo(mo, catalogue())
    pages = {"keys": keys_page(), "options": options_page()}
    return {CATALOGUE: po.getvalue(), CATALOGUE.with_suffix(".mo"): mo.getvalue()} | {
        ROOT / f"docs/{name}.md": ("\n\n".join(parts) + "\n").encode()
        for name, parts in pages.items()
    }


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_bytes(content)
