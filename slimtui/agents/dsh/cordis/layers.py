"""The patch files of a profile, and the entries that dsh composes from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.json_file import JsonFile
from slimtui.engines import all_engines
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.dsh.cordis.document import Node, fault, parse

PATCH_FILE = "cordis.patch.yml"
SESSION_STORE = "session-persistence-jsonl"
LIVE_ID = "slimtui"
SLIMMER_PACKAGE = "dsh-token-slimmer"
SUITE_PACKAGE = "dsh-token-slim"
PLUGINS = {
    "token-slimmer": f"@local/{SLIMMER_PACKAGE}",
    **{
        plugin: f"{SUITE_PACKAGE}/{plugin}"
        for plugin in ("noise-filter", "context-audit", "selective-context")
    },
}
"""The usual id and name of each plugin that slimtui knows."""

Address = tuple[str | int, ...]
"""The keys and indexes that lead from a file's root to a node."""


class Layer(NamedTuple):
    path: Path
    text: str | None
    """None for a file that does not exist, or a bundle that is not in the home."""
    bundle: str = ""
    """The package, if this is a bundle's layer and so not the user's to edit."""


class Located(NamedTuple):
    """A row, or an inserted entry, in a layer."""

    layer: Layer
    address: Address
    node: "Node"

    def child(self, label: str | int) -> Located:
        return Located(self.layer, (*self.address, label), self.node.children[label])


@dataclass(slots=True, eq=False)
class Entry:
    """A plugin or a group, with its insert and then every override that reached it."""

    id: str
    name: str
    group: Entry | None = None
    insert: Located | None = None
    """None for an entry of a bundle that could not be read."""
    overrides: list[Located] = field(default_factory=list)
    members: list[Entry] = field(default_factory=list)

    @property
    def rows(self) -> list[Located]:
        return [self.insert, *self.overrides] if self.insert else self.overrides

    def winner(self, key: str) -> Located | None:
        """The last row that gives `key`: a later one replaces it whole."""
        return next((row for row in reversed(self.rows) if key in row.node.data), None)

    def is_named(self, name: str) -> bool:
        if self.insert:
            return name == self.name
        return self.id not in PLUGINS or plugin_named(name) == self.id

    def get(self, key: str) -> Any:
        row = self.winner(key)
        return row.node.data[key] if row else None

    @property
    def disabled(self) -> bool:
        # JavaScript's truth: `disabled: no` is a string, and disables. A script is unknown.
        value = self.get("disabled")
        off = isinstance(value, bool | int | float | str) and bool(value)
        return off or bool(self.group and self.group.disabled)


def read_layers(home: Path, profile: str | None, seen: SeenFiles) -> list[Layer]:
    """In dsh's order, the later winning: bundles, the profile's file, the home file."""
    at_home = Layer(home / PATCH_FILE, seen.text(home / PATCH_FILE))
    if profile is None:
        return [at_home]
    folder = home / "profiles" / profile
    bundles = _declared(folder, "profile", "bundles", seen)
    layers = [one for package in bundles for one in _bundle(folder, package, seen)]
    return [*layers, Layer(folder / PATCH_FILE, seen.text(folder / PATCH_FILE)), at_home]


def _bundle(profile: Path, package: str, seen: SeenFiles) -> list[Layer]:
    for parent in (profile, *profile.parents[:2]):
        folder = parent / "node_modules" / package
        if names := _declared(folder, "bundle", "patch", seen):
            layers = [Layer(folder / name, seen.text(folder / name), package) for name in names]
            return [layer for layer in layers if layer.text is not None] or layers[:1]
    return [Layer(profile / "package.json", None, package)]


def _declared(package: Path, section: str, key: str, seen: SeenFiles) -> list[str]:
    value = JsonFile(package / "package.json").get(seen, "dsh", section, key) or []
    return [str(one) for one in (value if isinstance(value, list) else [value])]


def plugin_named(name: str) -> str | None:
    """The known plugin that an entry's `name`, a package or a path, loads."""
    parts = name.replace("\\", "/").split("/")
    if SLIMMER_PACKAGE in parts:
        return "token-slimmer"
    if SUITE_PACKAGE in parts:
        stems = (part.partition(".")[0] for part in parts)
        return next((stem for stem in stems if stem in PLUGINS), None)
    return None


def is_slimming_plugin(plugin: str | None) -> bool:
    return plugin is not None and any(engine.plugin_row == plugin for engine in all_engines())


def rows_of(layer: Layer) -> Located:
    """The layer's list of rows. Raises for a file that would stop dsh from starting."""
    root = parse(layer.text or "", str(layer.path))
    if root is None:
        problem = _("{file} has no rows, and dsh will not start on that: write [] in it")
        raise SlimtuiError(problem.format(file=layer.path))
    if not isinstance(root.data, list):
        raise fault(layer.path, root.line, _("the file must be a YAML list of rows"))
    for row in root.children.values():
        if not isinstance(row.data, dict):
            raise fault(layer.path, row.line, _("a row must be a mapping, such as `- id: NAME`"))
    return Located(layer, (), root)


class Composition:
    """The entries that the layers give."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self.warnings: list[str] = []
        """Rows that are meant for a known plugin but do not reach it, and ids inserted twice."""
        self._top = Entry("", "")
        self.by_id: dict[str, Entry] = {}
        """The entry that a further row with that id would reach."""
        self._has_unseen_bundle = False
        self._add(Entry(SESSION_STORE, "", self._top))
        for layer in layers:
            if layer.text is not None:
                for row in _mappings_in(rows_of(layer)):
                    self._apply(row)
            elif layer.bundle:
                self._assume(layer.bundle)

    def find(self, plugin: str) -> Entry | None:
        """The last running entry of a plugin, under whatever id; else the last disabled one."""
        found = [e for e in _walk(self._top) if (plugin_named(e.name) or e.id) == plugin]
        return max(reversed(found), key=lambda entry: not entry.disabled, default=None)

    def running_slimmers(self) -> list[Entry]:
        running = (entry for entry in _walk(self._top) if not entry.disabled)
        return [e for e in running if is_slimming_plugin(plugin_named(e.name) or e.id)]

    def _assume(self, package: str) -> None:
        """A bundle that lives with dsh itself cannot be read, but ours are known to insert this."""
        self._has_unseen_bundle = True
        for plugin, name in PLUGINS.items():
            if package.rpartition("/")[2] in name.split("/"):
                self._add(Entry(plugin, "", self._top))

    def _apply(self, row: Located) -> None:
        data = row.node.data
        wanted = str(data.get("id") or "")
        target = self.by_id.get(wanted) if wanted else self._top
        if isinstance(data.get("insert"), list):
            if target is None and self._has_unseen_bundle:
                target = self._top
            if target and (target is self._top or target.get("group")):
                self._insert(row.child("insert"), target)
        elif target is None:
            if wanted in PLUGINS:
                self._warn(row, _("dsh skips this row: nothing before it inserts {id}"))
        elif data.get("name") and not target.is_named(str(data["name"])):
            if wanted in PLUGINS:
                self._warn(row, _("dsh skips this row: {id} was inserted under another name"))
        elif wanted:
            target.overrides.append(row)
            if target.members and "config" in data:
                # dsh does not index these new members, so later rows cannot reach them.
                reachable, target.members = dict(self.by_id), []
                self._insert(row.child("config"), target)
                self.by_id = reachable

    def _insert(self, entries: Located, group: Entry) -> None:
        for item in _mappings_in(entries):
            data = item.node.data
            entry = Entry(str(data.get("id") or ""), str(data.get("name") or ""), group, item)
            if self._is_inserted(entry.id):
                twice = _(
                    "{id} is inserted twice. An older dsh will not start on that, and a newer one "
                    "runs it twice: change this entry to a plain `- id: {id}` row"
                )
                self._warn(item, twice)
            self._add(entry)
            if data.get("group") and "config" in data:
                self._insert(item.child("config"), entry)

    def _is_inserted(self, entry_id: str) -> bool:
        """Members that a later row took out of their group do not count."""
        known = self.by_id.get(entry_id) if entry_id else None
        return known is not None and known in _walk(self._top)

    def _add(self, entry: Entry) -> None:
        (entry.group or self._top).members.append(entry)
        self.by_id[entry.id] = entry

    def _warn(self, row: Located, reason: str) -> None:
        problem = reason.format(id=row.node.data["id"])
        self.warnings.append(str(fault(row.layer.path, row.node.line, problem)))


def _mappings_in(items: Located) -> list[Located]:
    values = items.node.data if isinstance(items.node.data, list) else []
    return [items.child(index) for index, value in enumerate(values) if isinstance(value, dict)]


def _walk(group: Entry) -> Iterator[Entry]:
    for entry in group.members:
        yield entry
        yield from _walk(entry)
