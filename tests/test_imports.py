"""Imports point one way."""

import ast
import re
from pathlib import Path

import pytest

import ctwzip

PACKAGE = Path(ctwzip.__file__).parent
BASE = {"buffers", "errors", "tables", "version"}
MAY_IMPORT = {
    "buffers": set(),
    "errors": set(),
    "version": set(),
    "tables": set(),
    "sequences": {"__init__", "streams", "theory"},
    "native": set(),
    "coding": {"native"},
    "modelling": {"native"},
    "transforms": {"native", "coding", "modelling"},
    "methods": {"native", "coding", "modelling", "transforms"},
    "container": {"coding"},
    "streams": {"native", "coding", "container", "methods", "transforms"},
    "theory": {"native", "coding"},
    "__init__": {"streams", "methods"},
    "integrations": {"__init__", "streams"},
    "files": set(),
    "archive": {"files", "streams", "container"},
    "cli": {
        "__init__",
        "archive",
        "sequences",
        "files",
        "streams",
        "container",
        "methods",
        "theory",
        "integrations",
    },
    "__main__": {"cli"},
}


def layers_imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, layer, *_ = f"{prefix}{alias.name}.".split(".")
                if top == "ctwzip":
                    yield layer if layer in MAY_IMPORT else "__init__"


@pytest.mark.parametrize(
    "path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: str(path.relative_to(PACKAGE))
)
def test_a_module_imports_only_the_layers_below_it(path):
    layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    assert set(layers_imported(path)) <= MAY_IMPORT[layer] | BASE | {layer}


def test_only_the_command_line_imports_click():
    users = [
        path for path in PACKAGE.rglob("*.py") if re.search(r"(import|from) click", path.read_text("utf-8"))
    ]
    assert {path.relative_to(PACKAGE).parts[0] for path in users} == {"cli"}
