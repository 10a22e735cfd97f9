"""The command line."""

import gc
import sys
from typing import NoReturn


def main() -> NoReturn:
    """Run `ctwzip`, and exit with 0 when done, 1 on failure, and 2 on wrong usage."""
    from ctwzip.cli import signals

    signals.restore_defaults()
    # Importing makes no garbage, and a process about to end needs no collection: both would only cost time.
    gc.disable()
    from ctwzip.cli.root import run

    gc.freeze()
    gc.enable()
    status = run()
    gc.freeze()
    sys.exit(status)
