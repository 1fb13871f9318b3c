"""Keeping freed memory for the next batch."""

import ctypes
import os
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # their numbers in glibc's malloc.h
_MOST_KEPT, _LARGEST_BLOCK = 2**30, 2**25  # bytes; glibc allows no larger block


@cache
def keep_freed_memory() -> None:
    """glibc hands a batch's tensors back to the system, which must then zero them for the next.

    That took up to a quarter of the time. A user's own settings of malloc are left alone.
    """
    is_set = any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ)
    if platform.libc_ver()[0] == "glibc" and not is_set:
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, _LARGEST_BLOCK)
        mallopt(_TRIM_THRESHOLD, _MOST_KEPT)
