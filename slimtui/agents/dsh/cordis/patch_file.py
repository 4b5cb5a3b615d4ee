"""A patch file as `on` and `off` edit it: the keys are a row's id, and then its own."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from slimtui.agents.dsh.cordis.layers import LIVE_ID, Address, Layer, rows_of
from slimtui.agents.installing.settings_file import Keys, SettingsFile, WrittenValue, nested
lazy from slimtui.agents.dsh.cordis.document import Script
lazy from slimtui.agents.dsh.cordis.render import Renderer
lazy from slimtui.agents.dsh.cordis.splice import Editor, replaced

INSERT = "insert"
"""With a plugin's id, the keys of the URL that dsh loads it from."""

_Rows = list[dict[str, Any]]


class PatchFile(SettingsFile):
    new_text = "[]\n"

    def parse(self, text: str) -> dict[str, Any]:
        """By id, what the file's rows set. As in dsh, a later `config` replaces an earlier one."""
        merged: dict[str, Any] = {INSERT: {}}
        for row in self.rows(text):
            if "insert" not in row:
                merged.setdefault(str(row.get("id")), {}).update(row)
            for entry in _inserted(row).values():
                merged[INSERT][str(entry.get("id"))] = entry.get("name")
        return merged

    def with_value(self, text: str, keys: Keys, value: Any) -> str:
        rows, editor = self.rows(text), self._editor(text)
        if keys[0] == INSERT or (index := _last_row(rows, keys)) is None:
            return editor.with_value((len(rows),), _new_row(keys, value))
        return editor.with_value((index, keys[1]), replaced(rows[index][keys[1]], keys[2:], value))

    def without_value(self, text: str, keys: Keys) -> str:
        rows, editor = self.rows(text), self._editor(text)
        if keys[0] == INSERT or (index := _last_row(rows, keys)) is None:
            return editor.without(next(_entries(rows, keys[1])))
        is_all = len(keys) == 2 and rows[index].keys() == {"id", keys[1]}
        return editor.without((index,) if is_all else (index, *keys[1:]))

    def take_back(self, text: str, values: Sequence[WrittenValue]) -> str:
        """slimtui's own entry goes in any case, since the shim does."""
        text = super().take_back(text, values)
        while LIVE_ID in text and (address := next(_live_parts(self.rows(text)), None)):
            text = self._editor(text).without(address)
        return text

    def rows(self, text: str) -> _Rows:
        return list(rows_of(Layer(self.path, text)).node.data)

    def _editor(self, text: str) -> Editor:
        return Editor(text, self, Renderer(ascii_only=True))


def _new_row(keys: Keys, value: Any) -> dict[str, Any]:
    if keys[0] != INSERT:
        return {"id": keys[0], **nested(keys[1:], value)}
    # A URL loads on every system and version. A missing file would stop dsh 0.1 from starting.
    file = json.dumps(str(Path.from_uri(value)))
    is_missing = f"!process.getBuiltinModule?.('node:fs').existsSync({file})"
    return {INSERT: [{"id": keys[1], "name": value, "disabled": Script(is_missing)}]}


def _last_row(rows: _Rows, keys: Keys) -> int | None:
    """The index of the row that decides the value."""
    setting = [i for i, row in enumerate(rows) if row.get("id") == keys[0] and keys[1] in row]
    return max(setting, default=None)


def _inserted(row: dict[str, Any]) -> dict[int, dict[str, Any]]:
    entries = row["insert"] if isinstance(row.get("insert"), list) else []
    return {index: entry for index, entry in enumerate(entries) if isinstance(entry, dict)}


def _entries(rows: _Rows, plugin: str) -> Iterator[Address]:
    """Those that insert it. One that stands alone is given by its row."""
    for index, row in enumerate(rows):
        for position, entry in _inserted(row).items():
            if entry.get("id") == plugin:
                yield (index,) if len(row[INSERT]) == 1 else (index, INSERT, position)


def _live_parts(rows: _Rows) -> Iterator[Address]:
    yield from ((index,) for index, row in enumerate(rows) if row.get("id") == LIVE_ID)
    yield from _entries(rows, LIVE_ID)
