"""Imports point one way, as docs/architecture.md says."""

import ast
import subprocess
import sys
from pathlib import Path

import askalign

PACKAGE = Path(askalign.__file__).parent
VALUES = {"alignment", "arrays", "errors", "hiding", "progress", "questions", "schema", "words"}
STAGES = {"inference", "matchers", "models", "readers", "verifiers", "writers"}
# `Alignment` imports the writers only when one of its methods is called.
EXCEPTIONS = {("matchers", "models"), ("verifiers", "models"), ("alignment", "writers")}


def layer(part):
    return 0 if part in VALUES else 1 if part in STAGES else 3 if part in ("cli", "__main__") else 2


def imports():
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom | ast.Import):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in node.names:
                    package, other, *_ = f"{prefix}{name.name}.".split(".")
                    if package == "askalign" and other != part:
                        yield part, other


def test_imports_point_one_way():
    backward = {(a, b) for a, b in imports() if layer(b) > layer(a) or layer(a) == layer(b) == 1}
    assert backward == EXCEPTIONS


def test_help_imports_nothing_heavy():
    code = (
        "import sys, askalign.cli; print(sorted({'numpy', 'polars', 'openai'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
