"""Replaces a library's functions, and says so clearly when one is missing."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from . import sweep, trial

# The oldest and the newest versions that the tests run against.
TRIED = {
    "optuna": "4.2 to 4.8",
    "ray": "2.52 to 2.54",
    "wandb": "0.19 to 0.25",
    "mlflow": "3.10",
    "tensorboardX": "2.6",
    "torch": "2.10",
}


@contextlib.contextmanager
def relying_on(module: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError) as lack:
        library = module.partition(".")[0]
        version = getattr(sys.modules[library], "__version__", "of unknown version")
        trial.fail(
            f"{library} {version} lacks something that sweeptui's adapter relies on ({lack}); "
            f"{library} {TRIED[library]} is known to work"
        )


def install(adapter: str, library: ModuleType) -> None:
    # A probe can do without an adapter that only reports, and read the script's output instead.
    optional = sweep.PROBING and adapter in ("mlflow", "tensorboard")
    with contextlib.suppress(ImportError, AttributeError) if optional else relying_on(library.__name__):
        importlib.import_module(".for_" + adapter, __package__).install(library)


def replace(owner: object, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement is called with the original function, and then the caller's arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replaced(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    if isinstance(owner, ModuleType):
        replaced.__module__, replaced.__qualname__ = owner.__name__, name  # where pickle is to find it
    setattr(owner, name, replaced)


thread = threading.local()


def tap(owner: object, name: str, listener: Callable[..., object]) -> None:
    """Tells the listener of each call that succeeds, with the arguments that it has names for.

    A tapped call inside another is not told, so that nothing is reported twice.
    """
    signature = inspect.signature(getattr(owner, name))
    wanted = list(inspect.signature(listener).parameters)
    for argument in wanted:
        if argument not in signature.parameters:
            raise AttributeError(f"{name} takes no argument {argument!r}")

    def tapped(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if getattr(thread, "in_tap", False):
            return original(*args, **kwargs)
        thread.in_tap = True
        try:
            result = original(*args, **kwargs)
        finally:
            thread.in_tap = False
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        listener(*(call.arguments[argument] for argument in wanted))
        return result

    replace(owner, name, tapped)
