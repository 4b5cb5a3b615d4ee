"""The new text of the one file that gives a plugin the config that is wanted."""

from collections.abc import Callable
from typing import Any

from slimtui.agents.dsh.cordis.config import Config
from slimtui.agents.dsh.cordis.layers import Composition, Entry, Layer, Place, rows_of
from slimtui.agents.dsh.cordis.patch_file import PatchFile
from slimtui.agents.dsh.cordis.render import Renderer
from slimtui.agents.dsh.cordis.splice import Editor, SharedNodeError, replaced, same
from slimtui.errors import SlimtuiError


def target_layer(config: Config, entry: Entry) -> Layer:
    """The user's file whose `config` wins, else the first of theirs that can reach the entry."""
    own = [layer for layer in config.layers if not layer.bundle]
    rows = (entry.winner("config"), entry.insert)
    return next((row.layer for row in rows if row and row.layer in own), own[0])


def rewrite(config: Config, plugin: str, wanted: dict[str, Any], render: Renderer) -> str:
    """Edit the winning row where that changes nothing else; otherwise add an override."""
    entry = config.entries.find(plugin)
    assert entry is not None
    layer = target_layer(config, entry)
    old = layer._replace(text=layer.text or PatchFile.new_text)
    rows = rows_of(old).node.data

    def attempt(edit: Callable[[Editor], None], expected: list[Any]) -> str | None:
        try:
            editor = Editor(old.text or "", str(layer.path), render)
            edit(editor)
            new = layer._replace(text=editor.text)
            layers = [new if other is layer else other for other in config.layers]
            reached = Composition(layers).find(plugin)
            holds = reached and same(reached.get("config"), wanted)
            return editor.text if holds and same(rows_of(new).node.data, expected) else None
        except SharedNodeError, SlimtuiError:
            return None

    text = None
    if place := _row_to_edit(entry, layer):
        address = (*place.address, "config")
        text = attempt(lambda editor: editor.put(address, wanted), replaced(rows, address, wanted))
    if text is None and entry.id:
        override = {"id": entry.id, "config": wanted}
        text = attempt(lambda editor: editor.append_row(override), [*rows, override])
    if text is None:
        raise PatchFile(layer.path).not_editable()
    return text


def _row_to_edit(entry: Entry, layer: Layer) -> Place | None:
    rows = (entry.winner("config"), *reversed(entry.rows))
    return next((row for row in rows if row and row.layer is layer), None)
