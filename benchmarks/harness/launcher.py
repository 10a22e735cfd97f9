"""Runs a command and reports its status, times and peak memory: `launcher.py FD COMMAND...`.

A child's peak memory starts at its parent's, so the parent must be this bare interpreter and not the
benchmark. That leaves a floor of about 5 MiB.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    child = os.fork()
    if child == 0:
        os.execv(sys.argv[2], sys.argv[2:])
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    busy = usage.ru_utime + usage.ru_stime
    os.write(int(sys.argv[1]), f"{os.waitstatus_to_exitcode(status)} {seconds} {peak} {busy}".encode())
