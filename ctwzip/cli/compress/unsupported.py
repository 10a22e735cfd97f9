"""The flags of gzip and xz whose effect ctwzip cannot give, with the reasons."""

_REASONS = {
    "--rsyncable": "blocks are cut by size, so an insertion changes every later one",
    "-F --format": "ctwzip reads and writes only its own format",
    "-C --check --ignore-check": "every block has a CRC-32, which is always checked",
    "-a --ascii": "ctwzip never converts line ends",
    "-Q --no-warn": "a file that is skipped always counts as a failure",
    "--robot": "the listing for programs is -l --json",
    "--single-stream": "whatever follows a stream must be another, or zeros",
    "--files --files0": "names come only as arguments, as from xargs",
    "--flush-timeout --block-list": "only --block-size decides where a block ends",
    "--memlimit-compress --memlimit-decompress --memlimit-mt-decompress": "--memlimit serves both directions",
    "--filters --lzma1 --lzma2 --delta --x86 --arm --armthumb --arm64 --powerpc --ia64 --sparc --riscv": (
        "ctwzip chooses its own transforms and models"
    ),
}
UNSUPPORTED = {name: reason for names, reason in _REASONS.items() for name in names.split()}
