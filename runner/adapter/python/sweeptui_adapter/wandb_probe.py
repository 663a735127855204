"""Learns for init what a W&B script searches, which numbers it reads from its config, and how it defines its metric."""

from __future__ import annotations

import contextlib
import fnmatch
import math
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import wandb

from . import sweep, trial, worker
from .findings import Findings
from .patching import replace
from .space import label

found = Findings("wandb")


def install() -> None:
    os.environ["WANDB_MODE"] = "disabled"  # a probe is no run to keep
    replace(wandb.Config, "__getitem__", read_config)
    replace(wandb.Config, "get", read_config)


def read_config(original: Callable[..., Any], /, config: Any, key: str, *default: object) -> Any:
    """Notes the numbers that the script reads. Those that it only stores there could not be swept."""
    value = original(config, key, *default)
    caller = next(
        frame
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_code.co_name not in ("replaced", "read_config", "__getattr__")
    )
    by_script = caller.f_globals.get("__name__", "").partition(".")[0] not in ("wandb", __package__)
    if by_script and key not in found.defaults and type(label(value)) in (int, float):
        found.defaults[key] = value
        found.save()
    return value


def created(config: dict[str, Any], prior_runs: object) -> None:
    if sweep.PROBING:
        trial.Reports("wandb").begin()
        found.wandb_sweep = label(config)
        if prior_runs:
            found.note("prior_runs do not guide the search")
        found.save()


def explore(sweep_id: str, function: Callable[[], object] | None, count: int | None) -> None:
    """Runs the function until it logs the metric, by when it has said how that counts."""
    if found.wandb_sweep is None:
        trial.fail(f'the sweep {sweep_id} is defined on the server; save it as YAML, and give that to "sweeptui import"')
    found.trials, found.runs_function = count, function is not None
    found.save()
    if function and metric().get("name"):
        with contextlib.suppress(worker.Stopped, Exception):  # a fault of the function will show in its trials
            function()


def metric() -> dict[str, Any]:
    return dict((found.wandb_sweep or {}).get("metric") or {})


def heard(numbers: Mapping[str, float]) -> None:
    if found.runs_function and metric().get("name") in numbers:
        raise worker.Stopped


def defined(name: str, step_metric: str | None, summary: str | None) -> None:
    if not found.wandb_sweep or not fnmatch.fnmatchcase(str(metric().get("name")), name):
        return
    # W&B's early_terminate counts how often the metric was logged, whatever it is plotted against.
    if step_metric and "early_terminate" not in found.wandb_sweep:
        found.metric["step"] = step_metric
    if summary == str(metric().get("goal", "minimize"))[:3]:
        found.metric.update(score="best", window=1)
    found.save()


def first_point(group: Mapping[str, Any] | None = None) -> dict[str, Any]:
    parameters = (found.wandb_sweep or {} if group is None else group).get("parameters") or {}
    return {name: first_value(spec) for name, spec in parameters.items() if isinstance(spec, Mapping)}


def first_value(spec: Mapping[str, Any]) -> Any:
    if "parameters" in spec:
        return first_point(spec)
    if "value" in spec or spec.get("values"):
        return spec["value"] if "value" in spec else spec["values"][0]
    value, kind = spec.get("min", spec.get("mu", 0)), str(spec.get("distribution"))
    return math.exp(value) if "log" in kind and not kind.endswith("values") else value
