import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from slimtui.engines import ENGINE_NAMES

PACKAGE = Path(__file__).parents[1] / "slimtui"
LAYERS = [
    *("engines", "tokens", "recovery", "runtime", "stores", "agents"),
    *("bill", "levers", "ledger", "report", "export", "live", "ui", "commands"),
]


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


TREES = {module_name(path): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    """Wherever they stand: those for types only, and those inside functions, count too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def is_within(module, package):
    return f"{module}.".startswith(f"{package}.")


def imports_between(layers, packages):
    return [
        (module, imported)
        for module in TREES
        if any(is_within(module, f"slimtui.{layer}") for layer in layers)
        for imported in imports_of(module)
        if any(is_within(imported, package) for package in packages)
    ]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    later = [f"slimtui.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]]
    assert imports_between([layer], later) == []


def test_there_is_no_import_circle():
    graph = {module: set(imports_of(module)) - {module} for module in TREES}
    assert set(TopologicalSorter(graph).static_order()) >= set(TREES)


def test_only_the_app_and_the_commands_draw():
    assert imports_between(LAYERS[:-2], ["rich", "textual"]) == []


def test_nothing_reaches_for_the_network():
    network = ["socket", "urllib.request", "http", "requests", "httpx"]
    assert imports_between(LAYERS, network) == []


def test_no_engine_is_told_apart_by_name_outside_its_folder():
    compared = [
        (module, node.value)
        for module, tree in TREES.items()
        for test in ast.walk(tree)
        if isinstance(test, ast.Compare | ast.MatchValue)
        for node in ast.walk(test)
        if isinstance(node, ast.Constant) and node.value in ENGINE_NAMES
        if not is_within(module, f"slimtui.engines.{node.value.replace('-', '_')}")
    ]
    assert compared == []


def test_reports_touch_no_file():
    calls = r"\b(open|read_text|read_bytes|write_text|write_bytes|stat|exists|iterdir)\("
    sources = {path: path.read_text(encoding="utf-8") for path in PACKAGE.glob("report/**/*.py")}
    assert [name for name, source in sources.items() if re.search(calls, source)] == []


def test_the_library_loads_no_interface():
    code = "import sys, slimtui; slimtui.slim('x ' * 9000); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rich", "textual"}.intersection(loaded)
