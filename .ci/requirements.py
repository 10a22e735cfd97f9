"""Prints requirements from pyproject.toml: the package's own, or with --lowest every lower bound as a pin."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
requirements = project["dependencies"]
if sys.argv[1:] == ["--lowest"]:
    optional = [each for extra in project["optional-dependencies"].values() for each in extra]
    requirements = [each.replace(">=", "==") for each in requirements + optional if ">=" in each]
print("\n".join(requirements))
