"""Imports point one way."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ctwzip

PACKAGE = Path(ctwzip.__file__).parent
BASE = {"buffers", "dictionary", "errors", "sizes", "tables", "version"}
PAGE = Path(__file__).parents[1] / "docs" / "architecture.md"


def documented():
    """Read the manual's table of packages, from the top layer to the bottom one."""
    table = PAGE.read_text(encoding="utf-8").partition("## The packages")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table.replace("`ctwzip`", "`__init__`"), re.MULTILINE)
    return {name: set(re.findall(r"`(\w+)`", imports)) for name, imports in rows}


MAY_IMPORT = (
    {"__main__": {"cli"}, "build": {"kernels", "native"}}
    | documented()
    | {name: set() for name in sorted(BASE)}
)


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


def test_reading_an_archive_does_not_import_the_encoder(tmp_path):
    (tmp_path / "a.ctw").write_bytes(ctwzip.compress(b"words " * 99))
    hidden = "{'ctwzip.pipeline.encoder': None, 'ctwzip.policy.plan': None}"
    script = f"import sys; sys.modules.update({hidden}); import ctwzip.cli; ctwzip.cli.main()"
    command = [sys.executable, "-c", script, "-dc", tmp_path / "a.ctw"]
    assert subprocess.check_output(command) == b"words " * 99


def test_the_table_names_no_import_that_is_not_made():
    found = {layer: set() for layer in MAY_IMPORT}
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        found[layer] |= set(layers_imported(path)) - BASE - {layer}
    assert found == MAY_IMPORT


def test_the_table_points_downwards():
    layers = list(MAY_IMPORT)
    assert all(MAY_IMPORT[layer] <= set(layers[number + 1 :]) for number, layer in enumerate(layers))
