"""The few operations on files that differ between Linux, macOS and Windows."""

import contextlib
import os
import stat
import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _GENERIC_READ, _GENERIC_WRITE, _SHARE_ALL = 0x80000000, 0x40000000, 7
    _CREATE_NEW, _OPEN_EXISTING, _ORDINARY = 1, 3, 0x80
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.restype = wintypes.HANDLE

    def open_descriptor(path: str, flags: int) -> int:
        """Unlike `os.open`, this lets the file be removed while it is open, as `--rm` and Ctrl-C must."""
        access = wintypes.DWORD(_GENERIC_WRITE if flags & os.O_WRONLY else _GENERIC_READ)
        disposition = _CREATE_NEW if flags & os.O_EXCL else _OPEN_EXISTING
        handle = _kernel.CreateFileW(path, access, _SHARE_ALL, None, disposition, _ORDINARY, None)
        if handle == wintypes.HANDLE(-1).value:
            error = ctypes.WinError(ctypes.get_last_error())
            raise OSError(error.errno, os.strerror(error.errno or 0), path)  # as `os.open` words it
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

    def is_terminal(descriptor: int) -> bool:
        """`os.isatty` would say yes to NUL."""
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
        return bool(_kernel.GetConsoleMode(handle, ctypes.byref(wintypes.DWORD())))

    def allow_removal(path: str) -> None:
        """Windows neither removes nor replaces a read-only file."""
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.lstat(path).st_mode):
                os.chmod(path, stat.S_IWRITE)

    def rename_unless_taken(source: str, target: str) -> None:
        os.rename(source, target)

else:

    def open_descriptor(path: str, flags: int) -> int:
        """A file that this creates is private."""
        return os.open(path, flags, stat.S_IRUSR | stat.S_IWUSR)

    is_terminal = os.isatty

    def allow_removal(path: str) -> None:
        """Only the folder's mode matters."""

    def rename_unless_taken(source: str, target: str) -> None:
        """The old name may remain."""
        with contextlib.suppress(OSError):  # some file systems have no links
            os.link(source, target)  # which, unlike a rename, fails if the name is taken
            return
        if os.path.lexists(target):
            raise FileExistsError(target)
        os.rename(source, target)


def sync(descriptor: int) -> None:
    """Have a file or a folder survive a loss of power."""
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
        import fcntl

        with contextlib.suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def same_file(one: os.stat_result, other: os.stat_result) -> bool:
    """On Windows, pipes and devices all have the number 0."""
    return one.st_ino != 0 and os.path.samestat(one, other)
