"""Keeping transformers from fetching compiled kernels from the hub, which would run their code."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from threading import RLock
from typing import Any
from unittest.mock import patch

# Some architectures ask for kernels as they are imported or built, whatever `USE_HUB_KERNELS` says.
_ASKED_IN = ("transformers.utils.import_utils", "transformers.integrations.hub_kernels")
_ONE_THREAD = RLock()


@contextmanager
def without_hub_kernels() -> Iterator[None]:
    """Import, build or unpickle a model in this block, where the `kernels` package seems absent."""
    modules = [import_module(name) for name in _ASKED_IN]  # all first, so that none copies a patch
    import_module("transformers.modeling_utils")
    with _ONE_THREAD, ExitStack() as patches:
        for module in modules:
            patches.enter_context(patch.object(module, "is_kernels_available", _no))
        yield


def _no(*unused: Any, **unused_options: Any) -> bool:
    return False
