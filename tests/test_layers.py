import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "slimtui"
LAYERS = ["engines", "recovery", "stores", "agents", "ledger", "report", "ui", "commands"]


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    own = {name[1] for name in imports_of(layer) if name[0] == "slimtui" and len(name) > 1}
    assert own.isdisjoint(LAYERS[LAYERS.index(layer) + 1 :])


@pytest.mark.parametrize("layer", LAYERS[:-2])
def test_only_the_faces_draw(layer):
    assert {name[0] for name in imports_of(layer)}.isdisjoint({"rich", "textual"})


def test_nothing_reaches_for_the_network():
    used = {name[0] for layer in LAYERS for name in imports_of(layer)}
    assert used.isdisjoint({"socket", "urllib", "http", "requests", "httpx"})


def test_the_library_loads_no_interface():
    code = "import sys, slimtui; slimtui.slim('x ' * 9000); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rich", "textual"}.intersection(loaded)
