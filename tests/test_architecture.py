"""Imports point one way, as docs/architecture.md says. Lazy ones count too."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import askalign

PACKAGE = Path(askalign.__file__).parent
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def imported(module):
    """The package's modules that this one imports."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            inner = (f"{node.module}.{name.name}" for name in node.names)
            yield from (name if name in MODULES else node.module for name in inner)


IMPORTS = {module: set(imported(module)) for module in MODULES}


def layers():
    """Each top-level name's row in the table of docs/architecture.md."""
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page.split("## Layers")[1].split("\n## ")[0], re.M)
    return {name: row for row, names in enumerate(rows) for name in re.findall(r"`(\w+)", names)}


def test_each_part_imports_only_from_rows_below_its_own():
    rows = layers()
    parts = {
        (module.split(".")[1], other.split(".")[1])
        for module, others in IMPORTS.items()
        if "." in module and "__main__" not in module
        for other in others
    }
    assert {part for edge in parts for part in edge} == rows.keys()
    assert {(a, b) for a, b in parts if a != b and rows[b] <= rows[a]} == set()


def test_no_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)


def test_the_root_holds_at_most_ten_modules():
    assert len(list(PACKAGE.glob("*.py"))) <= 10


def test_help_imports_nothing_heavy():
    code = (
        "import sys, askalign.cli; "
        "print(sorted({'numpy', 'polars', 'openai', 'duckdb', 'mcp'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
