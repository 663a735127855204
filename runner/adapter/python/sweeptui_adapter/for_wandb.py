"""Stands in for W&B's sweep server: fills wandb.config, and reports what is logged."""

from __future__ import annotations

import atexit
import contextlib
import fnmatch
import multiprocessing
import os
import statistics
import types
from collections.abc import Callable, Mapping
from typing import Any

import wandb
from wandb.sdk.lib.disabled import SummaryDisabled
from wandb.sdk.wandb_run import Run
from wandb.sdk.wandb_summary import Summary

from . import for_tensorboard, sweep, trial, wandb_probe, wandb_results, watcher, worker
from .patching import relying_on, replace, tap
from .wandb_results import SWEEP_ID, lacks_account

reports = trial.Reports("wandb")

SUMMARIES: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max, "mean": statistics.fmean, "first": lambda v: v[0]}


def install(_: object) -> None:
    replace(wandb, "login", login)
    replace(wandb, "init", init)
    replace(wandb, "sweep", create_sweep)
    replace(wandb, "agent", agent)
    if sweep.CLOSING:
        wandb_results.install()
        return
    replace(Run, "log", log)
    replace(Run, "finish", finish)
    tap(Run, "define_metric", define_metric)
    # A W&B sweep ranks runs by their summary, which a script may also set by hand.
    tap(Summary, "update", lambda d: curve.set_summary(d))
    # W&B's own setting would make its server look for the sweep.
    Run.sweep_id = property(lambda _: SWEEP_ID if not sweep.PROBING or wandb_probe.found.wandb_sweep else None)
    atexit.register(lambda: curve.report_summary())
    if sweep.PROBING:
        wandb_probe.install()


class Curve:
    """What the present run has logged."""

    def __init__(self) -> None:
        self.summary: dict[str, float] = {}
        self.values: list[float] = []
        self.step = 0.0
        # How define_metric has the metric summed up, if not by its last value.
        self.sum_up: Callable[[list[float]], float] | None = None
        # The latest value of the field that the sweep takes for the step, which may be logged by itself.
        self.axis: dict[str, float] = {}

    def log(self, data: Mapping[str, object], step: int | None) -> None:
        numbers, axis = trial.numbers_in({"step": step, **data}), sweep.settings.step
        self.summary.update(numbers)
        if axis in numbers:
            self.axis = {axis: numbers[axis]}
        before, name = self.step, next((name for name in numbers if is_metric(name)), None)
        if name:
            self.values.append(numbers[name])
            self.step = self.axis.get(axis, len(self.values))
        with worker.awaiting_verdict(before, self.step):
            reports.send({**self.axis, **numbers})
        if sweep.PROBING:
            wandb_probe.heard(numbers)

    def set_summary(self, values: Mapping[str, object]) -> None:
        numbers = trial.numbers_in(values)
        self.summary.update(numbers)
        if any(map(is_metric, numbers)):
            self.sum_up = None
        reports.send({**self.axis, **numbers})

    def report_summary(self) -> None:
        """Ends the curve on the value that W&B ranks by, unless the sweep file has a rule that finds it."""
        sum_up, self.sum_up = self.sum_up, None
        if sum_up and self.values:
            self.summary[sweep.settings.metric] = summary = sum_up(self.values)
            if sweep.settings.score in ("", "last") and summary != self.values[-1]:
                reports.send({**self.axis, sweep.settings.metric: summary})


curve = Curve()


def is_metric(name: str) -> bool:
    """W&B puts a dot between the parts of a nested name."""
    return name.replace("/", ".") == sweep.settings.metric.replace("/", ".")


def log(original: Callable[..., None], /, run: Any, data: Mapping[str, object], step: int | None = None, *args: Any, **kwargs: Any) -> None:
    original(run, data, step, *args, **kwargs)
    curve.log(data, step)


def finish(original: Callable[..., None], /, run: Any, *args: Any, **kwargs: Any) -> None:
    curve.report_summary()
    original(run, *args, **kwargs)


def define_metric(name: str, step_metric: Any, summary: str | None, goal: str | None) -> None:
    summary = {"minimize": "min", "maximize": "max"}.get(goal or "", summary) if summary == "best" else summary
    if sweep.PROBING:
        wandb_probe.defined(name, getattr(step_metric, "name", step_metric), summary)
    elif summary in SUMMARIES and fnmatch.fnmatchcase(sweep.settings.metric, name):
        curve.sum_up = SUMMARIES[summary]


def login(original: Callable[..., bool], /, *args: Any, **kwargs: Any) -> bool:
    try:
        return original(*args, **kwargs)
    except wandb.UsageError as error:
        if not lacks_account(error):
            raise
        return False


def init(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if not sweep.CLOSING:
        reports.begin()
    try:
        run = original(*args, **kwargs)
    except wandb.UsageError as error:
        if not lacks_account(error):
            raise
        trial.say("nobody is logged in to W&B, so this run is kept offline")
        run = original(*args, **{**kwargs, "mode": "offline"})
    if sweep.CLOSING:
        return run
    with relying_on("wandb"):
        # Locked, as in a W&B sweep: the script's later defaults cannot replace them.
        run.config.merge_locked(wandb_probe.first_point() if sweep.PROBING else trial.params(), user="sweep", _allow_val_change=True)
        if not isinstance(run.summary, SummaryDisabled):
            link_to(run)
        elif not is_other_rank(kwargs):
            listen_to_disabled(run)
        wandb_results.record_run(run)
        if kwargs.get("sync_tensorboard") or wandb.patched["tensorboard"]:
            # W&B takes such a run's metrics from its TensorBoard files.
            for_tensorboard.reports = reports
            watcher.enable("tensorboard")
    return run


def link_to(run: Any) -> None:
    """W&B keeps each run in a folder of a random name, and run.dir is in that."""
    with contextlib.suppress(FileExistsError):
        link = os.path.join(trial.folder(), "wandb")
        if os.path.islink(link) and multiprocessing.parent_process() is None:
            os.remove(link)  # an earlier attempt's
        os.symlink(os.path.dirname(os.path.abspath(run.dir)), link)


def is_other_rank(options: Mapping[str, Any]) -> bool:
    """A script that trains in several processes disables the run of all but one, so that W&B drops what they log."""
    has_rank = any(os.environ.get(name, "0") != "0" for name in ("RANK", "LOCAL_RANK"))
    return has_rank or options.get("mode") == "disabled" and multiprocessing.parent_process() is not None


class ReportingSummary(SummaryDisabled):  # type: ignore[misc]
    def update(self, values: Mapping[str, object]) -> None:
        curve.set_summary(values)
        super().update(values)

    def __setitem__(self, key: str, value: object) -> None:
        self.update({key: value})

    __setattr__ = __setitem__


def listen_to_disabled(run: Any) -> None:
    """A disabled run has methods and a summary of its own, which bypass the replaced ones."""

    def log(data: Mapping[str, object], step: int | None = None, commit: bool | None = None) -> None:
        dict.update(run.summary, data)
        curve.log(data, step)

    def define(original: Callable[..., Any], /, name: str, step_metric: Any = None, **options: Any) -> Any:
        define_metric(name, step_metric, options.get("summary"), options.get("goal"))
        return types.SimpleNamespace(name=name)

    replace(run, "define_metric", define)
    run.log = wandb.log = log
    run.summary = wandb.summary = ReportingSummary()
    wandb.define_metric = run.define_metric


def create_sweep(_: object, sweep: Any, entity: str | None = None, project: str | None = None, prior_runs: object = None) -> str:
    config = wandb_results.config = dict(sweep() if callable(sweep) else sweep)
    for key, given in (("entity", entity), ("project", project)):
        if given or config.get(key):
            config[key] = os.environ.setdefault("WANDB_" + key.upper(), given or config[key])
    wandb_probe.created(config, prior_runs)
    return SWEEP_ID


def agent(
    _: object,
    sweep_id: str,
    function: Callable[[], object] | None = None,
    entity: str | None = None,
    project: str | None = None,
    count: int | None = None,
    **__: object,
) -> None:
    if sweep.CLOSING or not trial.claim():
        return
    if project:
        os.environ.setdefault("WANDB_PROJECT", project)
    if entity:
        os.environ.setdefault("WANDB_ENTITY", entity)
    if sweep.PROBING:
        wandb_probe.explore(sweep_id, function, count)
        trial.leave()
    elif function is None:
        trial.fail("wandb.agent was given no function to run; make the sweep's program the command in the sweep file")
    else:
        worker.serve(lambda: run_trial(function))


def run_trial(function: Callable[[], object]) -> None:
    global curve
    curve, code = Curve(), 0
    trial.Record(trial.folder()).clear()
    try:
        function()
    except Exception:
        code = 1
        raise
    finally:
        curve.report_summary()
        wandb_results.record_summary(curve.summary)
        wandb.finish(code)
        wandb.teardown()  # as W&B's own agent does
