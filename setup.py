"""What pyproject.toml cannot say: a build compiles the kernels, and that ties a wheel to a platform."""

import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        shutil.rmtree(Path(self.build_lib, "ctwzip"), ignore_errors=True)  # what an earlier build left
        super().run()
        if not self.editable_mode:
            command = [sys.executable, "-B", "-m", "ctwzip.build", "--into-package"]
            subprocess.run(command, cwd=self.build_lib, check=True)


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class WithMachineCode(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(distclass=WithMachineCode, cmdclass={"build_py": BuildWithKernels, "bdist_wheel": WheelForAnyPython})
