"""Stands in for W&B's sweep server: fills wandb.config, and reports what is logged."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import wandb
from wandb.sdk.lib.disabled import SummaryDisabled
from wandb.sdk.wandb_run import Run
from wandb.sdk.wandb_summary import Summary

from . import for_tensorboard, trial, watcher
from .patching import relying_on, replace, tap
from .plan import Plan
from .space import label

reports = trial.Reports("wandb")
plan = Plan("wandb")


def install(_: object) -> None:
    replace(wandb, "login", login)
    replace(wandb, "init", init)
    replace(wandb, "sweep", sweep)
    replace(wandb, "agent", agent)
    tap(Run, "log", report)
    # A W&B sweep ranks runs by their summary, which a script may also set by hand.
    tap(Summary, "update", lambda d: reports.send(d))
    if trial.PROBING:
        os.environ["WANDB_MODE"] = "disabled"  # a probe is no run to keep
        replace(wandb.Config, "__getitem__", read_config)
        replace(wandb.Config, "get", read_config)


def report(data: Mapping[str, object], step: int | None) -> None:
    reports.send({"step": step, **data})


def lacks_account(error: Exception) -> bool:
    return "api key" in str(error).lower().replace("_", " ") and "configured" in str(error)


def login(original: Callable[..., bool], /, *args: Any, **kwargs: Any) -> bool:
    try:
        return original(*args, **kwargs)
    except wandb.UsageError as error:
        if not lacks_account(error):
            raise
        return False


def init(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    reports.begin()
    try:
        run = original(*args, **kwargs)
    except wandb.UsageError as error:
        if not lacks_account(error):
            raise
        trial.say("nobody is logged in to W&B, so this run is kept offline")
        run = original(*args, **{**kwargs, "mode": "offline"})
    with relying_on("wandb"):
        # Locked, as in a W&B sweep: the script's later defaults cannot replace them.
        run.config.merge_locked(trial.params(), user="sweep", _allow_val_change=True)
        if isinstance(run.summary, SummaryDisabled):
            listen_to_disabled(run)
        if kwargs.get("sync_tensorboard") or wandb.patched["tensorboard"]:
            # W&B takes such a run's metrics from its TensorBoard files.
            for_tensorboard.reports = reports
            watcher.enable("tensorboard")
    return run


class ReportingSummary(SummaryDisabled):  # type: ignore[misc]
    def update(self, values: Mapping[str, object]) -> None:
        reports.send(values)
        super().update(values)

    def __setitem__(self, key: str, value: object) -> None:
        self.update({key: value})

    __setattr__ = __setitem__


def listen_to_disabled(run: Any) -> None:
    """A disabled run has a log and a summary of its own, which bypass the tapped classes."""

    def log(data: Mapping[str, object], step: int | None = None, commit: bool | None = None) -> None:
        report(data, step)
        dict.update(run.summary, data)

    run.log = wandb.log = log
    run.summary = wandb.summary = ReportingSummary()


def read_config(original: Callable[..., Any], /, config: Any, key: str, *default: object) -> Any:
    """Notes the numbers that the script reads. Those that it only stores there could not be swept."""
    value = original(config, key, *default)
    caller = next(
        frame
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_code.co_name not in ("replaced", "read_config", "__getattr__")
    )
    by_wandb = caller.f_globals.get("__name__", "").partition(".")[0] == "wandb"
    if not by_wandb and key not in plan.defaults and type(label(value)) in (int, float):
        plan.defaults[key] = value
        plan.save()
    return value


def sweep(_: object, sweep: Any, entity: str | None = None, project: str | None = None, prior_runs: object = None) -> str:
    config = dict(sweep() if callable(sweep) else sweep)
    for key, given in (("entity", entity), ("project", project)):
        if given or config.get(key):
            config[key] = os.environ.setdefault("WANDB_" + key.upper(), given or config[key])
    if trial.PROBING:
        reports.begin()
        plan.wandb_sweep = label(config)
        if prior_runs:
            plan.note("prior_runs is not carried over")
        plan.save()
    return "sweeptui"


def agent(
    _: object,
    sweep_id: str,
    function: Callable[[], object] | None = None,
    entity: str | None = None,
    project: str | None = None,
    count: int | None = None,
    **__: object,
) -> None:
    if not trial.claim():
        return
    if project:
        os.environ.setdefault("WANDB_PROJECT", project)
    if entity:
        os.environ.setdefault("WANDB_ENTITY", entity)
    if trial.PROBING and plan.wandb_sweep is not None:
        plan.trials, plan.runs_function = count, function is not None
        plan.save()
    elif trial.PROBING:
        trial.fail(f'the sweep {sweep_id} is defined on the server; save it as YAML, and give that to "sweeptui import"')
    elif function is None:
        trial.fail("wandb.agent was given no function to run; make the sweep's program the command in the sweep file")
    else:
        function()
        wandb.finish()
    trial.finish()
