"""PPMd variant I as a command, which pyppmd lacks: `ppmd.py compress|decompress FILE > OUTPUT`."""

import sys

import pyppmd

if __name__ == "__main__":
    code = getattr(pyppmd, sys.argv[1])
    with open(sys.argv[2], "rb") as file:
        sys.stdout.buffer.write(code(file.read(), max_order=16, mem_size=256 << 20, variant="I"))
