import re
import subprocess
import sys
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/integrations.md"


def test_the_examples_run_in_order(cluster, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    ending = f"compress_on({cluster.address!r}, 'table.csv.ctw', 'twice.ctw')"
    subprocess.run([sys.executable, "-c", "\n".join([*examples, ending])], cwd=tmp_path, check=True)
    written = sorted(tmp_path.glob("*.ctw"))
    assert len(written) == 6
    subprocess.run([sys.executable, "-m", "ctwzip", "test", *written], check=True)
