"""The rows that `slimtui on` adds to a patch file, and taking them out again."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from slimtui.agents.dsh.cordis.document import Script
from slimtui.agents.dsh.cordis.layers import LIVE_ID, Address, Layer, rows_of
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.dsh.cordis.rewrite import EMPTY_FILE
from slimtui.agents.dsh.cordis.splice import Editor, SharedNodeError, same
from slimtui.errors import SlimtuiError
from slimtui.i18n import _


def live_row(shim: Path) -> dict[str, Any]:
    """A URL loads on every system and version. A missing shim would stop dsh 0.1 from starting."""
    is_missing = f"!process.getBuiltinModule?.('node:fs').existsSync({json.dumps(str(shim))})"
    return {"insert": [{"id": LIVE_ID, "name": shim.as_uri(), "disabled": Script(is_missing)}]}


def disabling_row(entry_id: str) -> dict[str, Any]:
    return {"id": entry_id, "disabled": True}


def with_row(path: Path, text: str | None, row: dict[str, Any]) -> str:
    text = EMPTY_FILE if text is None else text
    editor = _editor(path, text)
    editor.append_row(row)
    if not same(_rows(path, editor.text), [*_rows(path, text), row]):
        raise _not_editable(path)
    return editor.text


def without_rows(path: Path, text: str, disabled_ids: Collection[str]) -> str:
    """Without slimtui's entry and the rows that disabled others. What was added to them stays."""
    if LIVE_ID not in text and not disabled_ids:
        return text
    editor = _editor(path, text)
    try:
        while address := next(_live_parts(_rows(path, editor.text)), None):
            editor.remove(address)
        for entry_id in disabled_ids:
            rows = _rows(path, editor.text)
            setting = [i for i, r in enumerate(rows) if r.get("id") == entry_id and "disabled" in r]
            if setting and (row := rows[setting[-1]])["disabled"] is True:
                is_bare = row == disabling_row(entry_id)
                editor.remove((setting[-1],) if is_bare else (setting[-1], "disabled"))
    except SharedNodeError:
        raise _not_editable(path) from None
    return editor.text


def _live_parts(rows: list[dict[str, Any]]) -> Iterator[Address]:
    for index, row in enumerate(rows):
        if row.get("id") == LIVE_ID:
            yield (index,)
        entries = row["insert"] if isinstance(row.get("insert"), list) else []
        for position, entry in enumerate(entries):
            if isinstance(entry, dict) and entry.get("id") == LIVE_ID:
                yield (index,) if len(entries) == 1 else (index, "insert", position)


def _rows(path: Path, text: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = rows_of(Layer(path, text)).node.data
    return rows


def _editor(path: Path, text: str) -> Editor:
    _rows(path, text)
    return Editor(text, str(path), Renderer(ascii_only=True))


def _not_editable(path: Path) -> SlimtuiError:
    problem = _("{file} cannot be edited without changing something else; edit it by hand")
    return SlimtuiError(problem.format(file=path))
