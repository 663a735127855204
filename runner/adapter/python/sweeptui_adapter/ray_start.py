"""Puts off a script's ray.init until something needs Ray. A plain trainable never does."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

import ray

from . import worker
from .patching import replace

# The options of the script's own call, while that is put off.
put_off: dict[str, Any] | None = None
started_in = 0


def install() -> None:
    replace(ray, "init", init)
    # Most of Ray's functions call ray.init themselves when it is needed. These do not.
    for name in ("cluster_resources", "available_resources", "nodes", "timeline"):
        replace(ray, name, needing_ray)


def called_by_ray() -> bool:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).startswith("ray.")


def init(original: Callable[..., Any], /, address: str | None = None, **options: Any) -> Any:
    global put_off
    if not called_by_ray() and not ray.is_initialized():
        put_off = {**options, "address": address}
        # The trainable would have had these in its worker.
        os.environ.update((options.get("runtime_env") or {}).get("env_vars", {}))
        return LaterContext(lambda: start(original, {}))
    return start(original, {**options, "address": address})


def start(original: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Starts a Ray inside the trial, where it is contained, whatever cluster the script names."""
    global started_in
    if not ray.is_initialized():
        started_in = os.getpid() if worker.current else 0
    options = {**(put_off or {}), **{key: value for key, value in options.items() if value is not None}}
    return original(**{**options, "address": "local" if options.get("address") else None, "include_dashboard": False})


def needing_ray(original: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    if put_off is not None and not ray.is_initialized():
        ray.get_runtime_context()
    return original(*args, **options)


def end_trials_ray() -> None:
    """Ends a Ray that the trial has started. One that the script needed before its search serves all trials."""
    if started_in == os.getpid():
        ray.shutdown()


class LaterContext:
    """Stands in for what ray.init returns."""

    def __init__(self, start: Callable[[], Any]) -> None:
        self.start = start
        self.context: Any = None

    def __getattr__(self, name: str) -> Any:
        self.context = self.context or self.start()
        return getattr(self.context, name)

    def __enter__(self) -> object:
        return self

    def __exit__(self, *_: object) -> None:
        ray.shutdown()
