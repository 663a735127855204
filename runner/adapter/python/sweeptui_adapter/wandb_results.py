"""Answers wandb.Api().sweep in the closing run, since W&B's server knows nothing of the sweep."""

from __future__ import annotations

import math
import types
from collections.abc import Callable
from typing import Any

import wandb

from . import sweep, trial
from .patching import replace
from .space import label

SWEEP_ID = "sweeptui"
# What the script has given to wandb.sweep.
config: dict[str, Any] = {}


def record_run(run: Any) -> None:
    trial.Record(trial.folder()).add({"id": run.id, "name": run.name or run.id, "dir": run.dir, "config": label(dict(run.config))})


def record_summary(summary: dict[str, float]) -> None:
    trial.Record(trial.folder()).add({"summary": summary, "summary_metrics": summary})


def lacks_account(error: Exception) -> bool:
    return "api key" in str(error).lower().replace("_", " ") and "configured" in str(error)


def install() -> None:
    replace(wandb.Api, "__init__", create_api)
    replace(wandb.Api, "sweep", lambda original, api, path="": Sweep() if path.endswith(SWEEP_ID) else original(api, path))


def create_api(original: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
    """Reading this sweep needs no account."""
    try:
        original(*args, **kwargs)
    except wandb.UsageError as error:
        if not lacks_account(error):
            raise


class Sweep:
    id = name = SWEEP_ID
    state = "FINISHED"

    def __init__(self) -> None:
        self.config = config
        self.runs = [ended_run(number, status) for number, status in sorted(sweep.journal.ended().items())]

    def best_run(self, order: str | None = None) -> Any:
        """An order such as "+summary_metrics.loss" puts the least first."""
        if order is None:
            return next(run for run in self.runs if run.number == trial.number())  # the closing run stands for the winner
        name, sign = order.lstrip("+-").removeprefix("summary_metrics."), 1 if order.startswith("+") else -1
        return min(self.runs, key=lambda run: sign * run.summary[name] if name in run.summary else math.inf)


def ended_run(number: int, status: str) -> types.SimpleNamespace:
    fields: dict[str, Any] = {"number": number, "config": {}, "summary": {}, "summary_metrics": {}}
    for (entry,) in trial.Record(sweep.trial_folder(number)).entries():
        fields.update(entry)
    return types.SimpleNamespace(state={"completed": "finished", "failed": "failed"}.get(status, "killed"), **fields)
