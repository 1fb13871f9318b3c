"""The environment in which a local Ray talks to this machine only."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@contextmanager
def on_loopback() -> Iterator[None]:
    """Import and start Ray in this block. Its processes keep the settings, and ours drops them.

    Ray asks three clouds' metadata services where it runs, even with usage statistics off, and has
    no switch for that. It asks over plain HTTP, so it is given a proxy that refuses everything.
    """
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too: listen on loopback only
        "RAY_USAGE_STATS_ENABLED": "0",
        "http_proxy": f"http://127.0.0.1:{_refusing_socket().getsockname()[1]}",
        "no_proxy": "localhost,127.0.0.1,::1",
    }
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(before)


@cache
def _refusing_socket() -> socket.socket:
    """Bound for as long as we run, so that no other program gets the port, but never listening."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held
