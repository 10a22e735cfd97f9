"""Sizes as people read them."""

_UNITS = ("KiB", "MiB", "GiB", "TiB", "PiB", "EiB")


def format_size(size: int) -> str:
    if size < 1024:
        return f"{size} B"
    power = min((size.bit_length() - 1) // 10, len(_UNITS))
    return f"{size / 1024**power:.1f}".removesuffix(".0") + " " + _UNITS[power - 1]


def format_need(size: int) -> str:
    """Round up, so that a limit of the amount shown is enough."""
    return f"{-(-size >> 20)} MiB"
